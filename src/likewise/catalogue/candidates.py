"""The images that a search scores: all of a small collection, or a shortlist from a large one."""

import threading
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from likewise.arrays import Bools, Floats, Ints, top, unit
from likewise.index.base import Index, Scan
from likewise.ranking.ranker import Pool, Query, Ranker, Scorer
from likewise.store.state import State

FIRST_DEPTH, LATER_DEPTH = 600, 200
FILTER_SCORED_WHOLE = 5_000
CACHED_ROWS = 20_000


class Scored(NamedTuple):
    scorer: Scorer
    rows: Ints
    pool: Pool
    #: Which of the rows are visible, and neither an example nor marked.
    unmarked: Bools


class Whole:
    def __init__(self, ranker: Ranker, state: State, scan: Scan, earlier: "Whole | None") -> None:
        self._ranker, self._model = ranker, state.model
        empty = ranker.pool(ranker.sample.vectors[:0])
        old, old_vectors = (earlier._pool, earlier._vectors) if earlier else (empty, empty.vectors)
        vectors = np.concatenate([old_vectors, *scan(len(old_vectors), state.rows)])
        if earlier and state.model is not None and earlier._model == state.model:
            self._pool: Pool = old.plus(ranker.pool(vectors[len(old_vectors) :]))
        else:
            self._pool = ranker.pool(vectors)
        # A vector's length matters only to a model that standardises, so mostly one copy will do.
        self._vectors: Floats = self._pool.vectors if ranker.model.scale is None else vectors

    def features(self, search: str, rows: Ints) -> Floats:
        return self._pool.features[rows]

    def score(
        self, search: str, query: Query, unmarked: Bools, allowed: Bools | None, k: int
    ) -> Scored:
        scorer = self._ranker.fit(query, self._pool, unmarked)
        return Scored(scorer, np.arange(len(unmarked)), self._pool, unmarked)


class Shortlists:
    """A search's shortlist is kept between its rounds, and each round adds what it now needs."""

    def __init__(
        self, ranker: Ranker, index: Index, fetch: Callable[[Ints], Floats], visible: Bools
    ) -> None:
        self._ranker, self._index, self._fetch, self._visible = ranker, index, fetch, visible
        self._empty = np.zeros(0, np.int64), ranker.pool(ranker.sample.vectors[:0])
        self._kept: dict[str, tuple[Ints, Pool]] = {}
        self._lock = threading.Lock()

    def features(self, search: str, rows: Ints) -> Floats:
        known, pool = self._extend(search, rows)
        order = np.argsort(known)
        return pool.features[order[np.searchsorted(known, rows, sorter=order)]]

    def score(
        self, search: str, query: Query, unmarked: Bools, allowed: Bools | None, k: int
    ) -> Scored:
        rows, pool = self._extend(search, self._empty[0])
        is_new = np.count_nonzero(unmarked[rows]) < LATER_DEPTH
        for depth in (LATER_DEPTH, FIRST_DEPTH) if is_new else (LATER_DEPTH,):
            scorer = self._ranker.fit(query, pool, unmarked[rows])
            probes = self._probes(scorer, pool, unmarked[rows])
            found = self._index.nearest(probes, max(depth, 2 * k), unmarked)
            rows, pool = self._extend(search, found)
        scorer = self._ranker.fit(query, pool, unmarked[rows])
        if allowed is not None:
            found = np.flatnonzero(allowed := allowed & unmarked)
            if len(found) > FILTER_SCORED_WHOLE:
                probes = self._probes(scorer, pool, unmarked[rows])
                found = self._index.nearest(probes, max(FIRST_DEPTH, 2 * k), allowed)
            rows, pool = self._extend(search, found)
        return Scored(scorer, rows, pool, unmarked[rows])

    def _probes(self, scorer: Scorer, pool: Pool, unmarked: Bools) -> Floats:
        """Directions among the encoder's vectors along which the score is high."""
        model = self._ranker.model
        looks = scorer.probe[None, : model.look_width]
        if model.concepts is not None:
            weights = scorer.probe[model.look_width :]
            leading = [concept for concept in top(weights, 2) if weights[concept] > 0.1]
            looks = np.vstack([looks, model.concepts.centres[leading]])
        probes = unit(looks if model.projection is None else looks @ model.projection.T)
        if scorer.text is not None:
            probes = np.vstack([probes, unit(scorer.text)])
        if unmarked.any():
            best = top(np.where(unmarked, scorer(pool), -np.inf), min(20, unmarked.sum()))
            probes = np.vstack([probes, unit(model.centred(pool.vectors[best]).mean(0))])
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
