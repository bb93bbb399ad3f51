"""Whoever adds images builds the indexes. A search never does, beyond a few rows."""

import shutil
import threading

import numpy as np
import pytest

import likewise
from likewise.retrieval import snapshot
from likewise.retrieval.nearest import FastScanIndex
from tests.support import Tiles, clusters, ids, tiled, wait_for

VECTORS, _ = clusters(topics=30, each=40)


@pytest.fixture
def trained_in(monkeypatch):
    """The thread in which each index was trained. A search may add ten rows."""
    threads, train = [], FastScanIndex._train

    def noting(*arguments):
        threads.append(threading.current_thread())
        train(*arguments)

    monkeypatch.setattr(FastScanIndex, "_train", noting)
    monkeypatch.setattr("likewise.retrieval.nearest.fast_scan.UNSAVED_ROWS", 1)
    for kind in ("WHOLES", "PARTS"):
        monkeypatch.setattr(f"likewise.retrieval.indexes.{kind}_AT_ONCE", 10)
    return threads


def test_adding_vectors_leaves_the_index_ready(tmp_path, trained_in, monkeypatch):
    for size in ("SCORED_WHOLE", "DRAWN_BY_VECTORS"):
        monkeypatch.setattr(snapshot, size, 1000)
    with likewise.open(tmp_path, "external") as c:
        c.add_vectors(range(1000), VECTORS[:1000])
        assert not trained_in
        c.add_vectors(range(1000, 1200), VECTORS[1000:])
    monkeypatch.setattr("likewise.store.library.vectors.VectorStore.scan", lambda *_: iter(()))
    with likewise.open(tmp_path) as c:
        assert {int(hit.id) % 30 for hit in c.search(like=7).hits} == {7}
    assert len(trained_in) == 1


def test_without_an_index_searches_are_right_and_then_one_is_built(
    tmp_path, trained_in, monkeypatch
):
    with likewise.open(tmp_path, "external") as c:
        c.add_vectors(range(1200), VECTORS)
        exact = set(ids(c.search(like=7).hits))
    monkeypatch.setattr(snapshot, "SCORED_WHOLE", 0)
    with likewise.open(tmp_path) as c:
        assert (set(ids(c.search(like=7).hits)), trained_in) == (exact, [])
        monkeypatch.setattr("likewise.retrieval.nearest.lagging_index.PATIENCE", 0)
        assert set(ids(c.search(like=7).hits)) == exact
        wait_for(lambda: list(tmp_path.rglob("index-*.npz")))
        assert set(ids(c.search(like=7).hits)) == exact
    assert len(trained_in) == 1
    assert threading.current_thread() not in trained_in


def test_rows_past_the_index_are_found(place, trained_in, monkeypatch):
    monkeypatch.setattr(snapshot, "SCORED_WHOLE", 0)
    with likewise.open(place, "external") as c:
        c.add_vectors(range(1000), VECTORS[:1000])
        monkeypatch.setattr(snapshot.Snapshots, "build_indexes", lambda *_: None)
        c.add_vectors(range(1000, 1032), np.eye(32))
        assert ids(c.search(like=np.eye(32)[5], k=1).hits) == ["1005"]


def test_parts_are_found_with_their_index_and_without(tmp_path, trained_in, monkeypatch):
    monkeypatch.setattr(snapshot, "SCORED_WHOLE", 0)
    for depth in ("FIRST_DEPTH", "LATER_DEPTH"):
        monkeypatch.setattr(f"likewise.retrieval.shortlists.{depth}", 12)
    (folder := tmp_path / "photos").mkdir()
    for number in range(120):
        tiled(number, **{"last": (255, 0, 0)} if number < 4 else {}).save(folder / f"{number}.png")
    with likewise.open(tmp_path / "c", Tiles()) as c:
        c.index(folder)

    def found():
        with likewise.open(tmp_path / "c", Tiles()) as c:
            hits = c.search(like=likewise.Part(folder / "0.png", (0.75, 0.75, 1, 1)), k=4).hits
            return {hit.path.stem for hit in hits} - {"0"}

    assert found() >= {"1", "2", "3"}
    shutil.rmtree(tmp_path / "c" / "cache")
    assert found() >= {"1", "2", "3"}
    assert len(trained_in) == 2


def test_index_files_of_replaced_vectors_are_deleted(album, tmp_path):
    (old := tmp_path / "collection/cache" / f"index-{album._store.state().identity}.npz").touch()
    album.index()
    assert old.exists()
    album.reencode("classic")
    assert not old.exists()
