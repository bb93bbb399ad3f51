"""The images that a search scores: all of a small collection, or a shortlist from a large one."""

import threading
from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from likewise.arrays import Bools, Floats, Ints, top, unit
from likewise.ranking.nearest.base import Index, Scan
from likewise.ranking.pool import GrowingPool, Pool
from likewise.ranking.ranker import Query, Ranker
from likewise.ranking.signals import Score

FIRST_DEPTH, LATER_DEPTH = 600, 200
FILTER_SCORED_WHOLE = 5_000
CACHED_ROWS = 20_000


class Scored(NamedTuple):
    score: Score
    rows: Ints
    pool: Pool
    #: Which of the rows are visible, and neither an example nor marked.
    unmarked: Bools


class Candidates(Protocol):
    """Lives as long as its ranker, and takes in rows as they are added."""

    def catch_up(self, rows: int) -> None:
        """Take in whichever of the first `rows` rows it lacks."""

    def pool(self, search: str, rows: Ints) -> Pool:
        """These very rows, in their order."""

    def score(
        self, search: str, query: Query, unmarked: Bools, allowed: Bools | None, k: int
    ) -> Scored:
        """Rows among which are the best `k` that are allowed. Any past `unmarked` are left out."""


class EveryRow:
    def __init__(self, ranker: Ranker, scan: Scan) -> None:
        self._ranker, self._scan, self._lock = ranker, scan, threading.Lock()
        self._pool = GrowingPool(ranker.sample.at(slice(0)))

    def catch_up(self, rows: int) -> None:
        with self._lock:
            for vectors in self._scan(self._pool.count, rows):
                self._pool.append(self._ranker.pool(vectors))

    def pool(self, search: str, rows: Ints) -> Pool:
        return self._pool.first(self._pool.count).at(rows)

    def score(
        self, search: str, query: Query, unmarked: Bools, allowed: Bools | None, k: int
    ) -> Scored:
        pool = self._pool.first(len(unmarked))
        score = self._ranker.fit(query, pool, unmarked)
        return Scored(score, np.arange(len(unmarked)), pool, unmarked)


class Shortlists:
    """A search's shortlist is kept between its rounds, and each round adds what it now needs."""

    def __init__(
        self, ranker: Ranker, index: Index, scan: Scan, fetch: Callable[[Ints], Floats]
    ) -> None:
        self._ranker, self._index, self._scan, self._fetch = ranker, index, scan, fetch
        self._empty = np.zeros(0, np.int64), ranker.sample.at(slice(0))
        self._kept: dict[str, tuple[Ints, Pool]] = {}
        self._lock = threading.Lock()

    def catch_up(self, rows: int) -> None:
        self._index.catch_up(rows, self._scan)

    def pool(self, search: str, rows: Ints) -> Pool:
        known, pool = self._extend(search, rows)
        order = np.argsort(known)
        return pool.at(order[np.searchsorted(known, rows, sorter=order)])

    def score(
        self, search: str, query: Query, unmarked: Bools, allowed: Bools | None, k: int
    ) -> Scored:
        def among(wanted: Ints) -> tuple[Ints, Pool]:
            rows, pool = self._extend(search, wanted)
            seen = np.flatnonzero(rows < len(unmarked))  # another round may know of later rows
            return (rows, pool) if len(seen) == len(rows) else (rows[seen], pool.at(seen))

        rows, pool = among(self._empty[0])
        is_new = np.count_nonzero(unmarked[rows]) < LATER_DEPTH
        for depth in (LATER_DEPTH, FIRST_DEPTH) if is_new else (LATER_DEPTH,):
            score = self._ranker.fit(query, pool, unmarked[rows])
            probes = self._probes(score, pool, unmarked[rows])
            rows, pool = among(self._index.nearest(probes, max(depth, 2 * k), unmarked))
        score = self._ranker.fit(query, pool, unmarked[rows])
        if allowed is not None:
            found: Ints = np.flatnonzero(allowed := allowed & unmarked)
            if len(found) > FILTER_SCORED_WHOLE:
                probes = self._probes(score, pool, unmarked[rows])
                found = self._index.nearest(probes, max(FIRST_DEPTH, 2 * k), allowed)
            rows, pool = among(found)
        return Scored(score, rows, pool, unmarked[rows])

    def _probes(self, score: Score, pool: Pool, unmarked: Bools) -> Floats:
        """The signals' own directions, and that of the best images so far."""
        probes = np.vstack([signal.probes() for signal in score.signals])
        if unmarked.any():
            best = top(np.where(unmarked, score(pool), -np.inf), min(20, unmarked.sum()))
            centred = self._ranker.model.centred(pool.vectors[best])
            probes = np.vstack([probes, unit(centred.mean(0))])
        return probes[probes.any(1)] if probes.any() else probes + 1

    def _extend(self, search: str, wanted: Ints) -> tuple[Ints, Pool]:
        rows, pool = self._kept.get(search, self._empty)
        if len(new := np.setdiff1d(wanted, rows)):
            rows, pool = np.concatenate([rows, new]), pool.plus(self._ranker.pool(self._fetch(new)))
        with self._lock:
            self._kept.pop(search, None)
            while sum(len(theirs) for theirs, _ in self._kept.values()) > CACHED_ROWS:
                del self._kept[next(iter(self._kept))]
            self._kept[search] = rows, pool
        return rows, pool
