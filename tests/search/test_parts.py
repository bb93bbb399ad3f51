import json

import numpy as np
import pytest
from PIL import Image

import likewise
from likewise import LikewiseError, Part
from likewise.retrieval import snapshot
from tests.support import Tiles, as_file, exported, tiled

RED, PINK = (255, 0, 0), (255, 128, 255)
FIRST, LAST = (0, 0, 0.25, 0.25), (0.75, 0.75, 1, 1)
HAS_RED, HAS_PINK = set(range(6)), {0, 1, 6, 7, 8, 9}
PLAIN_RED = Image.new("RGB", (64, 64), RED)


class Wholes(Tiles):
    """The same encoder, as a release without parts ran it."""

    has_parts = False

    def encode_parts(self, pictures):
        return super().encode_parts(pictures)[0], [None] * len(pictures)


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "tiles").mkdir()
    for n in range(150):
        corners = ({"last": RED} if n in HAS_RED else {}) | (
            {"first": PINK} if n in HAS_PINK else {}
        )
        tiled(n, **corners).save(folder / f"{n}.png")
    return folder


@pytest.fixture
def c(place, folder):
    with likewise.open(place, Tiles()) as collection:
        collection.index(folder)
        yield collection


def numbers(hits):
    return {int(hit.path.stem) for hit in hits}


def finds_red(c):
    return numbers(c.search(like=PLAIN_RED, k=6, record=False).hits) == HAS_RED


@pytest.mark.parametrize("scored_whole", [10_000, 0])
def test_a_corner_is_found_and_pointed_at(c, folder, monkeypatch, scored_whole):
    monkeypatch.setattr(snapshot, "SCORED_WHOLE", scored_whole)
    for depth in ("FIRST_DEPTH", "LATER_DEPTH"):  # too few for the wholes' index to stumble on them
        monkeypatch.setattr(f"likewise.retrieval.shortlists.{depth}", 12)
    search = c.search(like=Part(folder / "2.png", LAST), k=6)
    assert numbers(search.hits) == HAS_RED
    assert np.allclose([hit.box for hit in search.hits], LAST, atol=0.005)
    assert {hit.time for hit in search.hits} == {None}
    explained = search.explain(best := search.hits[0])
    assert explained.signals["look"] > 0
    assert explained.score == pytest.approx(best.score, abs=1e-4)


@pytest.mark.parametrize(("box", "wanted"), [(FIRST, HAS_PINK), (LAST, HAS_RED)])
def test_a_yes_that_points_teaches_that_thing_and_is_kept(c, folder, tmp_path, box, wanted):
    search = c.search(unlike=folder / "99.png", k=4)
    search.mark(yes=[Part(folder / f"{n}.png", box) for n in (0, 1)])
    assert numbers(c.resume(search.id).hits) == wanted - {0, 1}
    assert [hit.box for hit in search.matches(None)] == [box, box]
    with likewise.open(tmp_path / "other", Tiles()) as other:
        other.index(folder)
        other.import_log(as_file(exported(c)))
        assert numbers(other.resume(search.id, k=4).hits) == wanted - {0, 1}
    search.mark(yes=folder / "0.png")
    assert {mark.box for mark in c.resume(search.id).entry.standing} == {None, box}


def test_plain_yeses_teach_the_part_that_they_share(c, folder):
    search = c.search(like=folder / "2.png", k=2)
    search.mark(yes=[folder / f"{n}.png" for n in (3, 4, 5)])
    assert numbers(search.hits) == {0, 1}


def test_an_old_collection_gains_parts_even_if_stopped(place, folder, caplog):
    def stop(stage, done, total):
        if stage == "Adding parts" and done == 70:
            raise KeyboardInterrupt

    with likewise.open(place, Wholes()) as old:
        old.index(folder)
        old.search(like=PLAIN_RED).save("red")
        assert not finds_red(old)
        with likewise.open(place, Tiles()) as c:
            with pytest.raises(KeyboardInterrupt):
                c.index(progress=stop)
            assert "Encoding 150 pictures again" in caplog.text
            assert [c.index().gained_parts for _ in range(2)] == [150 - 64, 0]
            assert (c.check(), c.tags["red"].new()) == ([], [])
        assert finds_red(old)


def test_parts_follow_edits_copies_and_another_encoding(c, folder, tmp_path):
    tiled(5, last=RED, first=PINK).save(folder / "5.png")
    (folder / "149.png").unlink()
    c.index()
    c.purge()
    c.reencode(Tiles())
    c.add_vectors(["bare"], c.encode(PLAIN_RED))
    c.copy_to(tmp_path / "copy")
    with likewise.open(tmp_path / "copy", Tiles()) as copy:
        hits = copy.search(like=PLAIN_RED, k=7).hits
        assert numbers(hit for hit in hits if hit.box) == HAS_RED
        assert [hit.id for hit in hits if not hit.box] == ["bare"]
        assert copy.check() == []


def test_a_tag_sees_inside_pictures_from_outside(c):
    tag = c.search(like=PLAIN_RED).save("red")
    with_red, without = tag.predict([tiled(500, first=RED), tiled(500)])
    members = [hit.relevance for hit in tag.search(k=6).hits]
    assert with_red == pytest.approx(np.mean(members), abs=0.05)
    assert without < with_red / 10


@pytest.mark.parametrize(
    "box", [(0, 0, 640, 480), (0.5, 0, 0.5, 1), (0, 0, 1), "0011", None, (0, 0, 1, np.nan)]
)
def test_a_bad_box_is_refused(box):
    with pytest.raises(LikewiseError, match="from 0 to 1"):
        Part("photo.jpg", box)


def test_the_command_takes_boxes(album, photos, run):
    assert len(run("search", "--like", f"{photos}/0.png@0,0,.5,0.5").splitlines()) == 9
    run("mark", "last", "--yes", "#1@0.1,0.2,0.3,0.4")
    assert json.loads(run("matches", "--json"))["hits"][0]["box"] == [0.1, 0.2, 0.3, 0.4]
    assert "whole image" in run("mark", "last", "--no", "#1@0,0,1,1", status=1)
    assert "from 0 to 1" in run("search", "--like", f"{photos}/0.png@0,0,50,50", status=1)


def test_words_point_at_a_thing_in_a_real_photo(shared, tmp_path):
    boxes = json.loads((shared / "scenes/boxes.json").read_text())
    clocks = [name for name in sorted(boxes) if any(box[0] == "clock" for box in boxes[name])][:6]
    (folder := tmp_path / "scenes").mkdir()
    for name in {*clocks, *sorted(boxes)[:24]}:
        (folder / name).write_bytes((shared / "scenes/images" / name).read_bytes())
    with likewise.open(tmp_path / "collection") as c:
        c.index(folder)
        for hit in c.search("clock", k=2).hits:
            x, y = np.reshape(hit.box, (2, 2)).mean(0)
            theirs = [box for thing, *box in boxes[hit.path.name] if thing == "clock"]
            assert any(x0 <= x <= x1 and y0 <= y <= y1 for x0, y0, x1, y1 in theirs)


@pytest.mark.parametrize("indexed", [True, False])
def test_reranking_lifts_the_small_thing_that_the_early_items_share(tmp_path, folder, indexed):
    order = [0, 20, 1, 21, 22, 2, 3, *range(23, 45), 4, *range(45, 60), 5, *range(60, 70)]
    paths, ranks = [folder / f"{n}.png" for n in order], []
    for encoder in (Wholes(), Tiles()):
        with likewise.open(tmp_path / type(encoder).__name__, encoder) as c:
            if indexed:
                c.index(folder)
            found = [int(hit.path.stem) for hit in c.rerank(paths)]
            ranks.append([found.index(n) for n in HAS_RED])
    assert np.less(ranks[1], ranks[0]).all()
