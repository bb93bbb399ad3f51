"""With the real encoder, on real photos with made-up captions."""

import numpy as np
import pytest
from PIL import Image

import likewise
from likewise.ranking.images.sample import draw
from likewise.retrieval import snapshot
from tests.support import SHARED, exif, save_photos, xmp

TOPICS = "Banana", "Lemon", "Green-Bell-Pepper", "Red-Bell-Pepper", "Kiwi", "Royal-Gala"
CAPTIONS = {
    **dict.fromkeys(["Banana 0", "Banana 1", "Lemon 0", "Kiwi 0"], "Zoë Okonkwo visits the market"),
    **dict.fromkeys(["Lemon 1", "Kiwi 1"], "王小明在公司年会上"),
    **dict.fromkeys(["Kiwi 2", "Banana 2"], "the annual budget meeting"),
    "Kiwi 3": "a lemon",
}
#: By the camera's clock. Only the first has a caption.
OCCASION = {"Lemon 1": "10:00", "Banana 5": "10:20", "Kiwi 5": "09:45"}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    if not SHARED.is_dir():
        pytest.skip("needs the sample data in ../shared/data")
    (root := tmp_path_factory.mktemp("library").resolve() / "Lemon Archive").mkdir()
    (gala := root / "2019 Hartwell Gala").mkdir()
    names = {}
    for topic in TOPICS:
        [folder] = SHARED.glob(f"grocery/*{topic}")
        for n, source in enumerate(sorted(folder.iterdir())[::4][:7]):
            name = f"{topic} {n}"
            path = (
                gala if name in ("Lemon 4", "Banana 4") else root
            ) / f"IMG_{2000 + len(names)}.jpg"
            tags = {0x9003: f"2020:01:01 {OCCASION[name]}:00"} if name in OCCASION else {}
            Image.open(source).save(
                path, exif=exif(tags), xmp=xmp(CAPTIONS.get(name, "")), quality=90
            )
            names[path] = name
    with likewise.open(root.parent / "collection") as c:
        c.index(root)
        yield c, lambda hits: [names[hit.path] for hit in hits]


@pytest.mark.parametrize(
    ("words", "first"),
    [
        ("zoe OKONKWO", {"Banana 0", "Banana 1", "Lemon 0", "Kiwi 0"}),
        ("Zoë Okonkwo with bananas", {"Banana 0", "Banana 1"}),
        ("annual budget meetings", {"Kiwi 2", "Banana 2"}),
        ("hartwell gala", {"Lemon 4", "Banana 4"}),
        ("王小明", {"Lemon 1", "Kiwi 1"}),
    ],
)
def test_what_only_a_description_holds_comes_first(library, words, first):
    c, named = library
    search = c.search(words, record=False)
    assert set(named(search.hits[: len(first)])) == first
    assert not search.nothing_fits
    assert set(named(search.matches())) >= first
    explained = search.explain(search.hits[0])
    assert explained.signals["description"] > 0
    assert explained.score == pytest.approx(search.hits[0].score, abs=1e-4)
    assert explained.quotes[0] == (search.hits[0].caption or "2019 Hartwell Gala")


def test_uncaptioned_photos_of_the_occasion_follow(library, monkeypatch):
    c, named = library
    assert set(named(c.search("王小明", record=False).hits[2:4])) == {"Banana 5", "Kiwi 5"}
    rng = np.random.default_rng(0)  # whichever order the photos were indexed in
    monkeypatch.setattr(snapshot, "draw", lambda *given: rng.permutation(draw(*given)))
    for _ in range(5):
        c._snapshots._prepared = None
        assert set(named(c.search("王小明", record=False).hits[2:4])) == {"Banana 5", "Kiwi 5"}
    c._snapshots._prepared = None


def test_a_wrong_caption_a_serial_number_and_the_folder_of_all_count_for_little(library):
    c, named = library
    assert {name.split()[0] for name in named(c.search("lemon", k=7, record=False).hits)} == {
        "Lemon"
    }
    for words in ("IMG_2003", "archive"):
        search = c.search(words, record=False)
        assert "description" not in search.explain(search.hits[0]).signals


def test_says_keeps_only_what_is_described_so(library):
    c, named = library
    assert named(c.search("a kiwi", says="OKONKWO", k=9).hits)[0] == "Kiwi 0"
    assert (len(c.search(says="market zoe").hits), c.search("kiwi", says="zoe gala").hits) == (
        4,
        [],
    )


def test_without_leaves_a_thing_out_and_its_marks_teach_no_other_search(library):
    c, named = library
    for unwanted, wanted in (("red", "Green"), ("green", "Red")):
        search = c.search("bell peppers", without=unwanted, k=7)
        assert {name.split()[0] for name in named(search.hits)} == {f"{wanted}-Bell-Pepper"}
        search.mark(yes=search.hits)
    assert c.search("bell peppers", without="Red").taught.marks == 7
    assert not c.search("bell peppers").taught


def test_marks_overrule_descriptions(library):
    c, named = library
    search = c.search("Zoë Okonkwo", record=False)
    search.mark(no=search.hits[:3], yes=c.search("a red bell pepper", k=3, record=False).hits)
    assert all("Bell-Pepper" in name for name in named(search.hits[:10]))


@pytest.mark.parametrize("scored_whole", [50_000, 0])
def test_an_edited_sidecar_is_noticed_and_encodes_nothing(place, photos, monkeypatch, scored_whole):
    monkeypatch.setattr("likewise.retrieval.snapshot.SCORED_WHOLE", scored_whole)
    monkeypatch.setattr("likewise.encoders.classic.Classic.mixed_units", False)
    monkeypatch.setattr("likewise.retrieval.shortlists.FIRST_DEPTH", 1)
    monkeypatch.setattr("likewise.retrieval.shortlists.LATER_DEPTH", 1)
    with likewise.open(place, "classic") as c:
        c.index(save_photos(photos, range(9, 40)))
        monkeypatch.setattr("likewise.encoders.classic.Classic.encode_images", None)
        for keyword in ("Places|Łódź", "People|Ng"):
            (photos / "4.png.xmp").write_bytes(xmp("It's &lt;b>", [keyword]))
            assert (c.index().described, c.index().unchanged) == (1, 40)
            [hit] = c.search({"Places|Łódź": "lodz", "People|Ng": "ng"}[keyword], k=1).hits
            assert (hit.path.name, hit.caption) == ("4.png", "It's <b>")
            assert hit.keywords == tuple(keyword.split("|"))
        with pytest.raises(likewise.LikewiseError, match="does not read words"):
            c.search("lodz")
        (photos / "4.png.xmp").unlink()
        c.index()
        assert c.images([hit.id])[0].description.caption is None
