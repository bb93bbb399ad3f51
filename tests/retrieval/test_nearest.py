import uuid

import numpy as np
import pytest
from PIL import Image

import likewise
from likewise.common.arrays import unit
from likewise.retrieval import snapshot
from likewise.retrieval.nearest import ExactIndex, FastScanIndex
from likewise.retrieval.nearest.pgvector import PgvectorIndex
from likewise.store import Store
from tests.support import as_file, clusters, ids, log_of

VECTORS, TOPIC = clusters(topics=30, each=100, width=50)
EVERYTHING = np.ones(len(VECTORS), bool)


class Words(likewise.encoders.Encoder):
    reads_text = True

    def encode_text(self, texts):
        return np.eye(64, dtype=np.float32)[[0] * len(texts)]

    def logit(self):
        return 112.67, -16.77


def scan(start, stop):
    return iter([VECTORS[start:stop]] if start < stop else [])


@pytest.fixture(params=["exact", "fast scan", "pgvector"])
def index(request, tmp_path):
    if request.param == "pgvector":
        store = Store(request.getfixturevalue("postgres"), {"name": "external"})
        yield PgvectorIndex(store.database, uuid.uuid4().hex, lambda: unit(VECTORS).mean(0))
        store.database.close()
    elif request.param == "fast scan":
        yield FastScanIndex(tmp_path / "index", lambda count: VECTORS)
    else:
        yield ExactIndex(VECTORS)


@pytest.mark.parametrize(
    ("k", "allowed"),
    [(40, EVERYTHING), (1500, EVERYTHING), (40, TOPIC > 14), (40, TOPIC == 29), (500, TOPIC == 29)],
)
def test_pages_are_full_and_right(index, k, allowed):
    index.catch_up(2000, scan)
    index.catch_up(len(VECTORS), scan)
    (exact := ExactIndex(VECTORS)).catch_up(len(VECTORS), scan)
    recall = []
    for probe in unit(VECTORS[:10, None]):
        found = index.nearest(probe, k, allowed)
        assert (len(found), allowed[found].all()) == (min(k, allowed.sum()), True)
        recall.append(np.isin(exact.nearest(probe, k // 4, allowed), found).mean())
    assert np.mean(recall) > 0.93


def test_a_fast_scan_is_saved_and_a_damaged_one_rebuilt(tmp_path, monkeypatch):
    monkeypatch.setattr("likewise.retrieval.nearest.fast_scan.UNSAVED_ROWS", 1)

    def answer(draw):
        (index := FastScanIndex(tmp_path / "index", draw)).catch_up(len(VECTORS), scan)
        return index.nearest(VECTORS[:1], 20, EVERYTHING).tolist()

    first = answer(lambda count: VECTORS)
    assert answer(None) == first
    data = (tmp_path / "index").read_bytes()
    (tmp_path / "index").write_bytes(data[:5000] + bytes(5000) + data[10_000:])
    assert answer(lambda count: VECTORS) == first


def test_the_large_path_matches_the_exact_one(place, monkeypatch):
    """With learned concepts, marks, hidden images and a filter."""
    monkeypatch.setattr("likewise.retrieval.shortlists.FILTER_SCORED_WHOLE", 100)

    def pages():
        with likewise.open(place) as c:
            for query in range(100, 112):
                yield ids((search := c.search(like=query, record=False)).hits)
                search.mark(yes=[query + 30, query + 60], no=[query + 1])
                yield ids(search.hits)
                yield ids(c.search(like=query, record=False, among=range(0, 3000, 7)).hits)

    with likewise.open(place, "external") as c:
        c.add_vectors(range(len(VECTORS)), VECTORS)
        c.add_vectors(range(50), VECTORS[:50] + 0.1)  # hides the rows that these replace
        c.import_log(as_file(log_of(TOPIC % 5, 60)))
        assert c.learn().concepts
    exact = list(pages())
    monkeypatch.setattr(snapshot, "SCORED_WHOLE", 0)
    recall = [len(set(a) & set(b)) / 20 for a, b in zip(exact, pages(), strict=True)]
    assert np.mean(recall) > 0.97


def test_the_large_path_follows_a_search_that_its_marks_have_turned(tmp_path, monkeypatch):
    """Each example is of several topics, and all its first hits are marked no."""
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(20, 64))
    vectors = centres[rng.integers(20, size=20_000)] + 0.5 * rng.normal(size=(20_000, 64))
    vectors[:30] = [(1, 0.7, 0.6, 0.5) @ rng.permutation(centres)[:4] for _ in range(30)]

    def pages():
        with likewise.open(tmp_path) as c:
            for query, no in enumerate(noes):
                (search := c.search(like=query, record=False)).mark(no=no)
                yield ids(search.hits)

    with likewise.open(tmp_path, "external") as c:
        c.add_vectors(range(len(vectors)), vectors)
        noes = [ids(c.search(like=query, record=False).hits[:10]) for query in range(30)]
    exact = list(pages())
    monkeypatch.setattr(snapshot, "SCORED_WHOLE", 0)
    recall = [len(set(a) & set(b)) / 20 for a, b in zip(exact, pages(), strict=True)]
    assert np.mean(recall) > 0.97


def test_the_large_path_has_the_exact_ones_relevance_for_a_common_subject(tmp_path, monkeypatch):
    """Far more images fit the words than a shortlist holds, and a few fit them best."""
    rng = np.random.default_rng(0)
    vectors = unit(rng.normal(size=(12_000, 64)))
    vectors[:, 0] = np.r_[rng.normal(0.11, 0.012, 3000), rng.normal(0, 0.015, 9000)]
    vectors[:8, 0] = 0.16

    def matches():
        with likewise.open(tmp_path, Words()) as c:
            search = c.search("qqq", record=False)
            return {*ids(search.matches())}, search.hits[-1].relevance

    with likewise.open(tmp_path, Words()) as c:
        c.add_vectors(range(len(vectors)), vectors)
    exact, relevance = matches()
    monkeypatch.setattr(snapshot, "SCORED_WHOLE", 0)
    found, its_relevance = matches()
    assert len(exact) > 1000
    assert len(exact & found) > 0.85 * len(exact | found)
    assert its_relevance == pytest.approx(relevance, abs=0.05)


def test_matches_are_followed_through_the_index_and_paged(tmp_path, monkeypatch):
    for name, value in (("FILTER_SCORED_WHOLE", 0), ("FIRST_DEPTH", 20), ("MATCH_DEPTH", 10)):
        monkeypatch.setattr(f"likewise.retrieval.shortlists.{name}", value)
    monkeypatch.setattr(snapshot, "SCORED_WHOLE", 0)
    with likewise.open(tmp_path, "external") as c:
        c.add_vectors(range(len(VECTORS)), VECTORS)
        (search := c.search(like=7, k=5)).mark(yes=[37, 67], no=[8])
        tag, every = search.save("sevens"), ids(search.matches())
        assert sorted(map(int, every)) == list(range(7, 3000, 30))
        assert [i for n in range(0, 110, 2) for i in ids(search.matches(offset=n, k=2))] == every
        assert search.count_matches() == (100, 3, 2)
        assert len(c.search(tag="sevens", k=999).hits) == 100
        tag.search().mark(no=97)
        c.add_vectors(["a", "b"], VECTORS[[7, 37]] + 0.01)
        assert {*ids(c.search(tag="sevens", k=999).hits)} == {*every, "a", "b"} - {"97"}


@pytest.mark.parametrize("gone", [390, 600])
def test_words_find_what_is_left_when_their_best_images_have_gone(tmp_path, monkeypatch, gone):
    rng = np.random.default_rng(0)
    vectors = unit(rng.normal(size=(12_000, 64)))
    vectors[:, 0] = np.r_[np.full(gone, 0.3), np.full(20, 0.16), np.zeros(11_980 - gone)]

    monkeypatch.setattr(snapshot, "SCORED_WHOLE", 0)
    with likewise.open(tmp_path, Words()) as c:
        c.add_vectors(range(len(vectors)), vectors)
        c.search("things")
        c.remove(list(map(str, range(gone))))
        assert set(ids(c.search("things").hits)) == set(map(str, range(gone, gone + 20)))


class Numbered(Words):
    """A picture's shade of grey is its number. The first ten fit the words best, then ten more."""

    side = 8
    _VECTORS = unit(np.random.default_rng(0).normal(size=(256, 64)))
    _VECTORS[:, 0] = np.r_[np.full(10, 0.22), np.full(10, 0.12), np.linspace(-0.03, 0.03, 236)]

    def encode_images(self, pictures):
        return self._VECTORS[[one.getpixel((0, 0))[0] for one in pictures]]


@pytest.mark.parametrize("scored_whole", [0, 50_000])
def test_deleted_photos_bear_on_no_relevance(tmp_path, monkeypatch, scored_whole):
    monkeypatch.setattr(snapshot, "SCORED_WHOLE", scored_whole)
    (photos := tmp_path / "photos").mkdir()
    for shade in range(256):
        Image.new("L", (8, 8), shade).save(photos / f"{shade}.png")

    def relevance(place):
        with likewise.open(tmp_path / place, Numbered()) as c:
            c.index(photos)
            return {hit.path.stem: hit.relevance for hit in c.search("qqq", record=False).hits}

    assert relevance("old")["10"] < 0.5
    for shade in range(10):
        (photos / f"{shade}.png").unlink()
    assert (fresh := relevance("new"))["10"] > 0.5
    assert relevance("old") == pytest.approx(fresh, abs=0.01)
