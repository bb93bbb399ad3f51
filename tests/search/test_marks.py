"""A mark is a fact: who said what of which picture, and when."""

import time
import tracemalloc

import pytest

import likewise
from likewise import LikewiseError
from tests.support import as_file, clusters, exported


def test_marks_that_are_taken_over_stay_their_makers(toy_anywhere):
    c = toy_anywhere
    (first := c.search(like="0", user="ana")).mark(yes=[8, 16], no=1)
    (second := c.search(like=["0", "24"], user="ben")).take_marks(first)
    assert (second.entry.yes, c.markers()) == (["8", "16"], {"ana": 3})
    second.mark(no=8)
    assert c.resume(first.id).entry.yes == ["8", "16"]
    c.forget(user="ana")
    assert (c.resume(second.id).entry.marks.keys(), c.markers()) == ({"8"}, {"ben": 1})


def test_opposite_marks_are_both_kept(toy):
    (search := toy.search(like="0", user="ana")).mark(yes=8)
    search.mark(no=8, user="ben")
    sides = [(mark.user, mark.wanted) for mark in search.entry.disputed["8"]]
    assert (sides, search.entry.no) == ([("ana", True), ("ben", False)], ["8"])
    search.mark(clear=8, user="ben")
    assert (search.entry.disputed, search.entry.yes) == ({}, ["8"])


@pytest.mark.parametrize("late", ["yes", "clear"])
@pytest.mark.parametrize("user", ["ana", "ben"])
def test_a_mark_that_was_held_up_does_not_overrule_a_newer_one(toy, user, late):
    (search := toy.search(like="0", user="ana")).mark(no=8)
    search.mark(**{late: 8}, user=user, when=time.time() - 60)
    assert toy.resume(search.id).entry.no == ["8"]


def test_searches_whose_marks_were_cleared_do_not_crowd_out_memory(toy):
    (first := toy.search(like="0", user="ana")).mark(yes=[8, 16, 24], no=[1, 2])
    for _ in range(25):
        (later := toy.search(like="0", user="ben", k=0)).mark(yes=32)
        later.mark(clear=32)
    assert toy.search(like="0", user="cat").taught.searches == [first.id]


def test_memory_grows_no_faster_than_the_marks(tmp_path):
    def peak(count):
        (search := c.search(like="0", k=0)).mark(yes=range(2, count, 2), no=range(1, count, 2))
        tracemalloc.start()
        for one in (search.with_options(k=20), c.search(like="0", record=False)):
            assert len(one.hits) > len(one.suggest()) > 0
        search.save("even").doubtful()
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        del c.tags["even"]
        c.forget(search=search.id)
        return most

    with likewise.open(tmp_path, "external") as c:
        c.add_vectors(range(12_400), clusters(topics=2, each=6200)[0])
        assert peak(12_000) < 6 * peak(3000)  # a square would give 16


@pytest.mark.parametrize(
    "options",
    [
        {"k": "many"},
        {"folder": 5},
        {"since": []},
        {"among": [[1]]},
        {"method": ["svm"]},
        {"rating": "five"},
        {"tag": 7},
        {"without": ["a"]},
    ],
)
def test_imported_options_are_checked(toy, options):
    line = {"id": "s", "like": ["0"], "yes": ["8"], "options": options}
    with pytest.raises(LikewiseError, match=r"[Ll]ine 1"):
        toy.import_log(as_file([line]))
    assert exported(toy) == []
