"""A tag is a stored classifier: its results move only when someone changes that tag."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest

import likewise
from likewise import LikewiseError, NotAllowedError
from likewise.ranking.prior import weights
from likewise.search.rounds.fitted import Round
from tests.support import as_file, clusters, exported, ids, log_of, picture, save_photos, xmp

VECTORS, TOPIC = clusters(each=60)
FIRST = 320


@pytest.fixture
def c(place):
    with likewise.open(place, "external") as collection:
        collection.add_vectors(range(FIRST), VECTORS[:FIRST])
        yield collection


def threes(c, name="threes"):
    search = c.search(like="3", user="ana")
    search.mark(yes=11, no=[4, 5])
    return search.save(name)


def results(tag, count=FIRST):
    return {hit.id: hit.relevance for hit in tag.matches(0) if int(hit.id) < count}


def join_topics(c):
    """A colleague's searches take topics 3 and 7 for one thing, and a model learns that."""
    c.import_log(as_file(log_of(TOPIC[:FIRST] % 4, 100, mistakes=0, user="ben")))
    assert c.learn().adopted


def sevens(hits):
    return sum(int(hit.id) % 8 == 7 for hit in hits)


def test_neither_learning_nor_new_images_nor_new_weights_move_it(c, place, monkeypatch):
    before, foretold = results(tag := threes(c)), tag.predict(VECTORS[FIRST:])
    join_topics(c)
    assert sevens(c.search(like="3", record=False, taught=False).matches()) > 20
    for regression, its in weights.fitted().items():
        monkeypatch.setitem(weights.fitted(), regression, its | {"intercept": 9})
    c.add_vectors(range(FIRST, len(VECTORS)), VECTORS[FIRST:])
    c.use_model(None)
    with likewise.open(place) as again:
        after = results(again.tags["threes"], len(VECTORS))
    assert {id_: after[id_] for id_ in before} == before
    assert [after[str(n)] for n in range(FIRST, len(VECTORS))] == pytest.approx(foretold, abs=1e-4)


def test_a_mark_keeps_its_grounds_and_taking_it_back_restores_its_results(c, place):
    before = results(tag := threes(c))
    tag.search("cy").mark(yes=27)
    marked = results(tag)
    tag.search("cy").mark(clear=27)
    join_topics(c)
    c.add_vectors(range(FIRST, len(VECTORS)), VECTORS[FIRST:])
    with likewise.open(place) as again:
        for said, expected in (({"yes": 27}, marked), ({"clear": 27}, before)):
            again.search("threes", user="cy").mark(**said)
            assert results(again.tags["threes"]) == pytest.approx(expected, abs=1e-4)
    assert marked != pytest.approx(before, abs=0.01)


def test_a_refresh_tells_first_and_can_be_undone(c):
    before = ids((tag := threes(c)).matches())
    join_topics(c)
    told = tag.refresh(dry_run=True)
    assert (sevens(told.joined) > 5, ids(tag.matches()), tag.search().model) == (True, before, None)
    with pytest.raises(NotAllowedError):
        tag.refresh(by="ben")
    assert tag.refresh(by="ana") == told
    assert {*ids(tag.matches())} == {*before, *ids(told.joined)} - {*ids(told.left)}
    assert (tag.search().model, any(tag.refresh())) == (1, False)
    tag.undo_refresh()
    assert ids(tag.matches()) == before
    with pytest.raises(LikewiseError, match="no refresh"):
        tag.undo_refresh()


def test_what_is_made_of_a_tag_or_set_aside_has_its_results(c):
    before = results(tag := threes(c))
    join_topics(c)
    assert results(c.search("threes", user="cy").save("copy")) == before
    tag.search(among=range(100)).save("threes", min_relevance=0.8)
    assert results(tag, 100).items() <= before.items()
    assert results(c.tags.restore("threes")) == before


def test_forget_names_the_tags_that_it_fits_again_and_leaves_the_rest(c, caplog):
    before = results(apart := threes(c, "apart"))
    join_topics(c)
    c.search(like="6", user="ana").save("modelled")
    c.search(like="1", user="dee").mark(yes=[9, 17])
    recalling, shared = c.search(like="1", user="ana").save("recalling"), threes(c, "shared")
    shared.search("dee").mark(no=35)
    assert recalling.search().taught.users["dee"] == 2
    for user, refitted in (("dee", {"recalling", "shared"}), ("ben", {*c.tags} - {"apart"})):
        caplog.clear()
        c.forget(user=user)
        assert {name for name in c.tags if f"{name!r} was fitted anew" in caplog.text} == refitted
        assert (results(apart), repr(user) in str(exported(c))) == (before, False)


def test_an_import_scores_as_the_export_did_though_the_model_stays_behind(c, tmp_path, caplog):
    join_topics(c)
    before = results(tag := threes(c))
    with likewise.open(tmp_path / "other", "external") as other:
        other.import_log(as_file(exported(c)))
        other.add_vectors(range(len(VECTORS))[::-1], VECTORS[::-1])
        assert results(other.tags["threes"]) == pytest.approx(before, abs=1e-4)
        assert (sevens(tag.matches()) > 5, other.status().model, caplog.text) == (True, None, "")


@pytest.mark.parametrize("part", ["scorer", "model"])
def test_an_import_with_a_spoilt_fit_is_refused(toy, tmp_path, part):
    threes(toy)
    [line] = exported(toy)
    line["fit"][part] = line["fit"][part][:400]
    with likewise.open(tmp_path / "other", "external") as other:
        with pytest.raises(LikewiseError, match="fit"):
            other.import_log(as_file([line]))
        assert not other.tags


@pytest.mark.parametrize("scored_whole", [50_000, 100])
def test_reading_it_fits_nothing(tmp_path, monkeypatch, scored_whole):
    monkeypatch.setattr("likewise.retrieval.snapshot.SCORED_WHOLE", scored_whole)
    for depth in ("FIRST_DEPTH", "MATCH_DEPTH", "FILTER_SCORED_WHOLE"):
        monkeypatch.setattr(f"likewise.retrieval.shortlists.{depth}", 20)
    vectors, _ = clusters(topics=40, each=50)
    with likewise.open(tmp_path / "c", "external") as c:
        c.add_vectors(range(2000), vectors)
        c.search(like="3", user="ana").save("threes").search().mark(yes=[43, 83], no=4)
        matches = ids(c.tags["threes"].matches())
    assert {int(id_) % 40 for id_ in matches} == {3}
    monkeypatch.setattr(Round, "__init__", None)
    with likewise.open(tmp_path / "c") as c:
        search = c.search("threes", k=1999)
        assert (ids(search.matches()), len(search.hits), len(search.matches(0))) == (
            matches,
            1999,
            1999,
        )
        assert [hit.id for hit in search.hits if hit.relevance >= 0.5] == matches
        assert search.remaining.low <= 50 <= search.remaining.high
        assert {*ids(c.search(tag="threes", k=99).hits)} == {*matches}
        assert len(search.suggest(5)) == 5


def test_a_subject_that_comes_only_later_is_found(toy):
    vectors, topic = clusters(topics=9, each=20, seed=1)
    tag = toy.search(like=vectors[8]).save("later")
    assert tag.matches() == []
    toy.add_vectors(map("new {}".format, range(180)), vectors)
    found = [topic[int(hit.id.split()[1])] for hit in tag.new()]
    assert (found.count(8) >= 18, len(found) - found.count(8)) == (True, 0)


def test_only_a_photo_whose_own_caption_changes_is_scored_again(album, photos):
    (photos / "1.png.xmp").write_bytes(xmp("Alvin at the mill"))
    album.index()
    tag = album.search("Alvin").save("him")
    before = {hit.path.name: hit.relevance for hit in tag.matches(0)}
    picture(40).save(photos / "40.png")
    for name in ("2.png", "40.png"):
        (photos / f"{name}.xmp").write_bytes(xmp("With Alvin"))
    album.index()
    after = {hit.path.name: hit.relevance for hit in tag.matches(0)}
    assert {name for name in after if after[name] != before.get(name)} == {"2.png", "40.png"}
    assert {hit.path.stem for hit in tag.matches()} == {"1", "2", "40"}


def test_a_typed_folder_is_read_once_and_followed(tmp_path):
    root = tmp_path.resolve() / "photos"
    save_photos(root / "harbour", range(3))
    save_photos(root / "town", range(3, 6))
    with likewise.open(tmp_path / "c", "classic") as c:
        c.index(root)
        tag = c.search("in the folder harbour").save("boats")
        (root / "harbour").rename(root / "quay")
        c.index()
        assert sorted(hit.path.stem for hit in tag.matches()) == ["0", "1", "2"]


def test_a_damaged_fit_is_named_and_repaired(toy, tmp_path, caplog):
    before = ids(threes(toy).matches())
    with closing(sqlite3.connect(tmp_path / "collection/likewise.db")) as database, database:
        database.execute("UPDATE fits SET results = substr(results, 1, 200)")
    with pytest.raises(LikewiseError, match="check --repair"):
        toy.tags["threes"].matches()
    assert toy.check() == ["the fit of 'threes' is damaged"]
    assert (toy.check(repair=True), ids(toy.tags["threes"].matches())) == ([], before)
    assert "'threes' was fitted anew" in caplog.text


def test_a_labelling_keeps_its_guesses_until_it_is_refreshed(c, place):
    def said(job):
        return {h.id: (h.label, h.relevance) for h in job.labels() if int(h.id) < FIRST}

    job = c.labelling("kinds", {"three": ["3"], "four": ["4"]}, user="ana")
    job.label({"11": "three", "12": "four", "5": None})
    before = said(job)
    join_topics(c)
    c.add_vectors(range(FIRST, len(VECTORS)), VECTORS[FIRST:])
    with likewise.open(place) as again:
        assert said(again.labelling("kinds")) == before
    assert np.mean([h.label == "three" for h in job.labels()[FIRST + 3 :: 8]]) > 0.7
    joined, left = job.refresh()
    after = said(job)
    moved = {id_ for id_ in before if before[id_][0] != after[id_][0]}
    assert moved == {id_ for id_ in ids(joined + left) if int(id_) < FIRST} != set()
    job.undo_refresh()
    assert said(job) == before
