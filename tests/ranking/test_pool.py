import gc
import weakref

import numpy as np

from likewise.ranking.images.pool import GrowingPool, Pool, RecentRows, Scores


def pool(rows):
    vectors = np.outer(rows, np.arange(3.0))
    return Pool(np.asarray(rows, int), vectors, -vectors, np.zeros(len(rows), np.dtype([])))


def test_recent_rows_are_those_that_were_asked_for_and_the_last_are_not_read_again():
    read, rng = [], np.random.default_rng(0)
    recent = RecentRows(lambda rows: read.append(rows) or pool(rows), pool([]), 20)
    for _ in range(300):
        rows = rng.integers(50, size=rng.integers(25))
        first = recent.at(rows)
        reads, again = len(read), recent.at(rows)
        assert len(read) == reads + (len(rows) > 20)
        recent.at(rng.integers(50, size=20))  # what was handed out never changes
        for found in (first, again):
            assert all(map(np.array_equal, found.columns, pool(rows).columns))


def test_a_pool_is_scored_once_and_not_kept_alive_for_that():
    counts = []
    scores, images = Scores(lambda one: counts.append(1) or one.rows * 2.0), pool([1, 2])
    assert (scores(images).tolist(), scores(images).tolist(), counts) == ([2, 4], [2, 4], [1])
    watched, images = weakref.ref(images), None
    gc.collect()
    assert watched() is None


def test_a_growing_pool_never_changes_what_it_has_handed_out():
    growing, handed = GrowingPool(pool([])), []
    for part in np.split(np.arange(320), [1, 2, 7, 8, 100]):
        growing.append(pool(part))
        handed.append(growing.first(growing.count))
    for one in handed:
        assert all(map(np.array_equal, one.columns, pool(range(len(one))).columns))
