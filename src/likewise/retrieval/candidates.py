"""The images that a search scores: all of a small collection, or a shortlist from a large one."""

import threading
from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from likewise.common.arrays import Bools, Floats, Ints, sigmoid, top
from likewise.common.machine import LruCache
from likewise.ranking.images.pool import NO_REST, READ_AT_ONCE, Features, GrowingPool, Pool, Rest
from likewise.ranking.prior.words import Words
from likewise.ranking.query import Query, Text
from likewise.ranking.ranker import Ranker
from likewise.ranking.scorer import Scorer
from likewise.store import Store

PHRASES_KEPT = 32


class Ranking(NamedTuple):
    scorer: Scorer
    #: The rows that have been scored, and their log odds.
    rows: Ints
    scores: Floats
    #: The allowed and unmarked images that have not.
    rest: Rest = NO_REST

    def passing(self, allowed: Bools, cut: float) -> tuple[Ints, Floats]:
        """Those of its own rows that are allowed and this likely, and their scores."""
        is_found = allowed[self.rows] & (sigmoid(self.scores) >= cut)
        return self.rows[is_found], self.scores[is_found]


class RowSets(NamedTuple):
    """Masks of one length, over the rows that a round knows of."""

    #: The images that are in the collection now. The others must not bear on any relevance.
    visible: Bools
    #: Those of them that may be hits, and those that pass the filters, if there are any.
    unmarked: Bools
    allowed: Bools | None


def phrase_key(text: Text, visible: Bools) -> tuple[object, ...]:
    """All that the fit of some words depends on. Marks do not move it, so rounds can share it."""
    return len(visible), hash(np.packbits(visible).tobytes()), text.vector.tobytes()


class Candidates(Protocol):
    """Lives as long as its ranker, and takes in rows as they are added."""

    def catch_up(self, rows: int) -> None:
        """Take in whichever of the first `rows` rows it lacks."""

    def at(self, rows: Ints) -> Pool:
        """These very rows, in their order."""

    def features(self, stop: int) -> Iterator[Floats]:
        """The features of the rows before `stop`, in batches."""

    def nearest(self, probes: Floats, k: int, allowed: Bools) -> Ints:
        """The best `k` allowed rows along each of some directions among the encoder's vectors."""

    def neighbours(self, images: Pool, k: int, allowed: Bools) -> list[Ints]:
        """For each image, the `k` allowed rows that look most like it."""

    def near(self, image: Pool, k: int, allowed: Bools) -> Pool:
        """About `k` allowed rows, among which are those nearest to an image."""

    def rank(self, search: str | None, query: Query, sets: RowSets, k: int) -> Ranking:
        """Its rows hold the best `k` that are allowed. Rows past the masks are left out.

        The earlier rounds of the same `search` may spare it some work.
        """

    def deepened(self, ranking: Ranking, allowed: Bools, k: int) -> Ranking:
        """With the same scorer, and rows that hold the best `k` allowed rows too."""

    def passing(self, ranking: Ranking, allowed: Bools, cut: float) -> tuple[Ints, Floats]:
        """The allowed rows that are this likely, in the ranking or beyond it, and their scores."""


class StoredRows(NamedTuple):
    """The stored rows, as a ranker sees them."""

    store: Store
    features: Features

    def at(self, rows: Ints) -> Pool:
        return self._pool(self.store.vectors.get(rows), rows)

    def every(self, rows: Ints) -> Iterator[Pool]:
        return (self.at(rows[n : n + READ_AT_ONCE]) for n in range(0, len(rows), READ_AT_ONCE))

    def scan(self, start: int, stop: int) -> Iterator[Pool]:
        for vectors in self.store.vectors.scan(start, stop):
            yield self._pool(vectors, np.arange(start, start := start + len(vectors)))

    def _pool(self, vectors: Floats, rows: Ints) -> Pool:
        parts = self.store.parts.get(rows) if self.features.uses_parts else None
        return self.features.pool(vectors, rows, parts)


class ExhaustiveCandidates:
    def __init__(self, ranker: Ranker, stored: StoredRows) -> None:
        self._ranker, self._stored, self._lock = ranker, stored, threading.Lock()
        self._pool = GrowingPool(ranker.sample.at(slice(0)))
        self._latest, self._phrases = LruCache(1), LruCache(PHRASES_KEPT)

    def catch_up(self, rows: int) -> None:
        with self._lock:
            for pool in self._stored.scan(self._pool.count, rows):
                self._pool.append(pool)

    def at(self, rows: Ints) -> Pool:
        return self._pool.first(self._pool.count).at(rows)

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
        return self.at(self.neighbours(image, k, allowed)[0])

    def rank(self, search: str | None, query: Query, sets: RowSets, k: int) -> Ranking:
        visible, unmarked, _ = sets
        count, ranker = len(visible), self._ranker
        pool = self._latest.get(count, lambda: self._pool.first(count))

        def words_of(text: Text) -> Words:
            key = phrase_key(text, visible)
            return self._phrases.get(key, lambda: ranker.words(text, pool, visible=visible))

        scorer = ranker.fit(query, pool, unmarked, NO_REST, words_of)
        return Ranking(scorer, pool.rows, scorer(pool))

    def deepened(self, ranking: Ranking, allowed: Bools, k: int) -> Ranking:
        pool = self._pool.first(len(allowed))
        return Ranking(ranking.scorer, pool.rows, ranking.scorer(pool))

    def passing(self, ranking: Ranking, allowed: Bools, cut: float) -> tuple[Ints, Floats]:
        return ranking.passing(allowed, cut)
