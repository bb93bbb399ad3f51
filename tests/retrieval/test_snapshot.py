import threading

import numpy as np
import pytest

import likewise
from likewise.ranking.ranker import Ranker
from likewise.ranking.ridge import Ridge
from likewise.retrieval import snapshot
from tests.support import as_file, clusters, ids, log_of, wait_for

VECTORS, TOPIC = clusters(each=60)


@pytest.fixture
def prepared_in(monkeypatch):
    """The thread in which each ranker was prepared."""
    threads = []

    def noting(*arguments):
        threads.append(threading.current_thread())
        return Ranker(*arguments)

    monkeypatch.setattr(snapshot, "Ranker", noting)
    return threads


@pytest.mark.parametrize("scored_whole", [0, 50_000])
def test_a_new_image_is_found_at_once_and_rebuilds_nothing(
    toy, tmp_path, prepared_in, monkeypatch, scored_whole
):
    monkeypatch.setattr(snapshot, "SCORED_WHOLE", scored_whole)
    toy.search(like="3")
    with likewise.open(tmp_path / "collection") as other:
        for number in range(5):
            other.add_vectors([f"new-{number}"], np.eye(32)[[number]])
            assert ids(toy.search(like=np.eye(32)[number], k=1).hits) == [f"new-{number}"]
    assert len(prepared_in) == 1


def test_an_aged_ranker_is_renewed_behind_searches_and_an_unfit_one_before(toy, prepared_in):
    toy.search(like="3")
    toy.add_vectors(range(320, 340), VECTORS[320:340])
    toy.search(like="3")
    wait_for(lambda: len(prepared_in) == 2)
    toy.add_vectors(range(340, 480), VECTORS[340:])
    toy.search(like="3")
    assert [thread is threading.current_thread() for thread in prepared_in] == [True, False, True]


def test_searches_go_on_while_a_new_model_is_prepared(toy, monkeypatch):
    toy.search(like="3")
    toy.import_log(as_file(log_of(TOPIC[:320] % 4, 12)))
    meanwhile = []

    def searching_meanwhile(*arguments):
        meanwhile.append(toy.search(like="3").model)
        return Ranker(*arguments)

    monkeypatch.setattr(snapshot, "Ranker", searching_meanwhile)
    toy.learn("rca")
    assert (meanwhile, toy.search(like="3").model) == ([None], 1)


def test_the_background_is_kept_on_disk_for_as_long_as_it_is_true(tmp_path, monkeypatch):
    monkeypatch.setattr(snapshot, "SAMPLE", 300)
    inverted, invert = [], Ridge._inverted
    monkeypatch.setattr(Ridge, "_inverted", lambda ridge: inverted.append(1) or invert(ridge))

    def first_search():
        """Its scores, and whether it worked the background out."""
        inverted.clear()
        with likewise.open(tmp_path) as c:
            hits = c.search(like=3, record=False, taught=False).hits
            return [hit.score for hit in hits], bool(inverted)

    def files():
        return list(tmp_path.glob("cache/background-*"))

    with likewise.open(tmp_path, "external") as c:
        c.add_vectors(range(len(VECTORS)), VECTORS)
    blank, _ = first_search()
    assert first_search() == (blank, False)
    for file in files():
        data = file.read_bytes()
        file.write_bytes(data[: len(data) // 2] + b"damage" + data[len(data) // 2 + 6 :])
    assert [first_search(), first_search()] == [(blank, True), (blank, False)]

    with likewise.open(tmp_path) as c:
        c.import_log(as_file(log_of(TOPIC % 4, 12)))
        c.learn("rca")
    learned, is_new = first_search()
    assert (learned != blank, is_new, first_search()) == (True, True, (learned, False))
    with likewise.open(tmp_path) as c:
        c.forget(search=c.searches(1)[0].id)
    assert not files()
