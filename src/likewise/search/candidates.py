"""The images that a search scores: all of a small collection, or a shortlist from a large one."""

import threading
from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from likewise.arrays import Bools, Floats, Ints, as_mask, top, unit
from likewise.ranking.nearest import TrailingIndex
from likewise.ranking.pool import GrowingPool, Pool
from likewise.ranking.query import Query
from likewise.ranking.ranker import Ranker, Ranking
from likewise.ranking.score import Score
from likewise.store import Store

FIRST_DEPTH, LATER_DEPTH = 400, 200
LEADERS = 20
#: Unless this share of a round's leaders were on its shortlist already, it starts afresh.
STEADY = 0.5
FILTER_SCORED_WHOLE = 5_000
CACHED_ROWS = 20_000


class Candidates(Protocol):
    """Lives as long as its ranker, and takes in rows as they are added."""

    def catch_up(self, rows: int) -> None:
        """Take in whichever of the first `rows` rows it lacks."""

    def pool(self, search: str, rows: Ints) -> Pool:
        """These very rows, in their order."""

    def at(self, rows: Ints) -> Pool:
        """As `pool`, for rows that no later round needs."""

    def every(self, start: int, stop: int) -> Iterator[Pool]:
        """All the rows from one number up to another, in batches."""

    def features(self, stop: int) -> Iterator[Floats]:
        """Those of the first rows, in batches."""

    def nearest(self, probes: Floats, k: int, allowed: Bools) -> Ints:
        """The best `k` allowed rows along each of some directions among the encoder's vectors."""

    def neighbours(self, images: Pool, k: int, allowed: Bools) -> list[Ints]:
        """For each image, the `k` allowed rows that look most like it."""

    def near(self, image: Pool, k: int, allowed: Bools) -> Pool:
        """About `k` allowed rows, among which are those nearest to an image."""

    def rank(
        self, search: str, query: Query, unmarked: Bools, allowed: Bools | None, k: int
    ) -> tuple[Ranking, Pool]:
        """A pool that holds the best `k` that are allowed. Rows past `unmarked` are left out."""


class Shelf(NamedTuple):
    """The stored rows, as a ranker sees them."""

    store: Store
    ranker: Ranker

    def at(self, rows: Ints) -> Pool:
        return self._pool(self.store.vectors.get(rows), rows)

    def every(self, start: int, stop: int) -> Iterator[Pool]:
        for vectors in self.store.vectors.scan(start, stop):
            yield self._pool(vectors, np.arange(start, start := start + len(vectors)))

    def _pool(self, vectors: Floats, rows: Ints) -> Pool:
        parts = self.store.parts.get(rows) if self.ranker.uses_parts else None
        return self.ranker.pool(vectors, rows, parts)


class EveryRow:
    def __init__(self, shelf: Shelf) -> None:
        self._ranker, self._shelf, self._lock = shelf.ranker, shelf, threading.Lock()
        self._pool = GrowingPool(shelf.ranker.sample.at(slice(0)))

    def catch_up(self, rows: int) -> None:
        with self._lock:
            for pool in self._shelf.every(self._pool.count, rows):
                self._pool.append(pool)

    def pool(self, search: str, rows: Ints) -> Pool:
        return self.at(rows)

    def at(self, rows: Ints) -> Pool:
        return self._pool.first(self._pool.count).at(rows)

    def every(self, start: int, stop: int) -> Iterator[Pool]:
        yield self._pool.first(stop).at(slice(start, None))

    def features(self, stop: int) -> Iterator[Floats]:
        yield self._pool.first(stop).features

    def nearest(self, probes: Floats, k: int, allowed: Bools) -> Ints:
        rows = np.flatnonzero(allowed)
        table = probes @ self._pool.first(len(allowed)).vectors.T
        return np.unique([rows[top(scores[rows], k)] for scores in table])

    def neighbours(self, images: Pool, k: int, allowed: Bools) -> list[Ints]:
        rows = np.flatnonzero(allowed)
        table = images.features @ self._pool.first(len(allowed)).features.T
        return [rows[top(nearness[rows], k)] for nearness in table]

    def near(self, image: Pool, k: int, allowed: Bools) -> Pool:
        return self.at(*self.neighbours(image, k, allowed))

    def rank(
        self, search: str, query: Query, unmarked: Bools, allowed: Bools | None, k: int
    ) -> tuple[Ranking, Pool]:
        pool = self._pool.first(len(unmarked))
        return self._ranker.fit(query, pool, unmarked), pool


class Shortlists:
    """A search's shortlist is kept between its rounds, and each round adds what it now needs."""

    def __init__(
        self, shelf: Shelf, index: TrailingIndex, of_parts: TrailingIndex | None = None
    ) -> None:
        self._ranker, self._shelf = shelf.ranker, shelf
        self._index, self._of_parts = index, of_parts
        self._empty = shelf.ranker.sample.at(slice(0))
        self._kept: dict[str, Pool] = {}
        self._lock = threading.Lock()

    def catch_up(self, rows: int) -> None:
        self._index.catch_up(rows)
        if self._of_parts:
            self._of_parts.catch_up(rows)

    def pool(self, search: str, rows: Ints) -> Pool:
        pool = self._extend(search, rows)
        order = np.argsort(pool.rows)
        return pool.at(order[np.searchsorted(pool.rows, rows, sorter=order)])

    def at(self, rows: Ints) -> Pool:
        return self._shelf.at(rows)

    def every(self, start: int, stop: int) -> Iterator[Pool]:
        return self._shelf.every(start, stop)

    def features(self, stop: int) -> Iterator[Floats]:
        return map(self._ranker.model.features, self._shelf.store.vectors.scan(0, stop))

    def nearest(self, probes: Floats, k: int, allowed: Bools) -> Ints:
        return self._index.nearest(probes, k, allowed)

    def neighbours(self, images: Pool, k: int, allowed: Bools) -> list[Ints]:
        looks = self._ranker.likeness.looks(images)
        return [self._index.nearest(look[None], k, allowed) for look in looks]

    def near(self, image: Pool, k: int, allowed: Bools) -> Pool:
        [look] = self._ranker.likeness.looks(image)
        found = self._index.nearest(look[None], k // 4, allowed)
        if self._of_parts:
            found = np.union1d(found, self._of_parts.nearest(look[None], k // 10, allowed))
        return self._shelf.at(found)

    def rank(
        self, search: str, query: Query, unmarked: Bools, allowed: Bools | None, k: int
    ) -> tuple[Ranking, Pool]:
        def among(wanted: Ints) -> Pool:
            pool = self._extend(search, wanted)
            seen = pool.rows < len(unmarked)  # another round may know of later rows
            return pool if seen.all() else pool.at(seen)

        def further(guide: Pool, depth: int) -> Pool:
            """The shortlist, with what a fit finds that takes its guesses from the guide."""
            score = self._ranker.score(query, guide, unmarked[guide.rows], _beyond(guide, unmarked))
            best = _best(guide, score(guide), unmarked)
            return among(self._nearest(score, best, max(depth, 2 * k), unmarked))

        def anew(guide: Pool) -> Pool:
            return further(further(guide, LATER_DEPTH), FIRST_DEPTH)

        def fitted(pool: Pool) -> Ranking:
            return self._ranker.fit(query, pool, unmarked[pool.rows], _beyond(pool, unmarked))

        pool = kept = among(self._empty.rows)
        is_new = np.count_nonzero(unmarked[pool.rows]) < LATER_DEPTH
        pool = anew(pool) if is_new else further(pool, LATER_DEPTH)
        ranking = fitted(pool)
        leaders = _best(pool, ranking.scores, unmarked).rows
        if not is_new and np.isin(leaders, kept.rows).sum() < STEADY * len(leaders):
            # The marks have turned the search, and the old shortlist's guesses led it astray.
            pool = anew(self._empty)
            ranking = fitted(pool)
        if allowed is None:
            return ranking, pool
        found: Ints = np.flatnonzero(allowed := allowed & unmarked)
        if len(found) > FILTER_SCORED_WHOLE:
            best = _best(pool, ranking.scores, unmarked)
            found = self._nearest(ranking.score, best, max(FIRST_DEPTH, 2 * k), allowed)
        beyond, (sampled, stand_for) = _beyond(pool, unmarked), ranking.beyond
        pool = among(found)
        rest = sampled, stand_for * (_beyond(pool, allowed) / max(beyond, 1))
        return ranking._replace(scores=ranking.score(pool), beyond=rest), pool

    def _nearest(self, score: Score, best: Pool, k: int, allowed: Bools) -> Ints:
        probes = self._probes(score, best)
        found = self._index.nearest(probes, k, allowed)
        for signal in score.signals:
            listed = as_mask(signal.rows(), len(allowed)) & allowed
            # Of more rows than there is room for, those that also look the part.
            is_long = np.count_nonzero(listed) > k
            rows = self._index.nearest(probes, k, listed) if is_long else np.flatnonzero(listed)
            found = np.union1d(found, rows)
        if self._of_parts and (probe := score.part_probe()) is not None:
            return np.union1d(found, self._of_parts.nearest(probe[None], k // 2, allowed))
        return found

    def _probes(self, score: Score, best: Pool) -> Floats:
        """The signals' own directions, and that of the best images so far."""
        own = [probe for signal in score.signals for probe in signal.probes()]
        probes = np.array([*own, unit(self._ranker.model.centred(best.vectors).sum(0))])
        return probes[probes.any(1)] if probes.any() else probes + 1

    def _extend(self, search: str, wanted: Ints) -> Pool:
        pool = self._kept.get(search, self._empty)
        if len(new := np.setdiff1d(wanted, pool.rows)):
            pool = pool.plus(self._shelf.at(new))
        with self._lock:
            self._kept.pop(search, None)
            while sum(map(len, self._kept.values())) > CACHED_ROWS:
                del self._kept[next(iter(self._kept))]
            self._kept[search] = pool
        return pool


def _best(pool: Pool, scores: Floats, unmarked: Bools) -> Pool:
    places = np.flatnonzero(unmarked[pool.rows])
    return pool.at(places[top(scores[places], LEADERS)])


def _beyond(pool: Pool, allowed: Bools) -> int:
    return int(np.count_nonzero(allowed) - np.count_nonzero(allowed[pool.rows]))
