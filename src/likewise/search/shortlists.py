"""The candidates of a large collection: those that its indexes propose."""

import threading
from collections.abc import Callable, Iterator

import numpy as np

from likewise.arrays import Bools, Floats, Ints, as_mask, top, unit
from likewise.ranking.nearest import TrailingIndex
from likewise.ranking.pool import Pool, Rest
from likewise.ranking.query import Query
from likewise.ranking.ranker import Ranking
from likewise.ranking.score import Score
from likewise.search.candidates import Shelf

#: So many rows are asked of an index for each probe, in a search's first round and in later ones.
FIRST_DEPTH, LATER_DEPTH = 300, 150
LEADERS = 20
#: The fit is done again if more than so many of its leaders were found only after it.
NEWCOMERS, MOST_FITS = 1, 3
#: A search keeps so many of its best rows for its next round, in all and by each signal alone.
KEPT, KEPT_BY_A_SIGNAL = 250, 80
CACHED_ROWS = 10_000
#: Up to so many allowed rows are all scored.
FILTER_SCORED_WHOLE = 5_000
#: Matches are looked for in batches of at least so many for each probe. If over this share of the
#: rows is likely to match, reading them all is as quick.
MATCH_DEPTH, MOST_MATCHING = 600, 0.1


class Shortlists:
    """A search's shortlist is kept between its rounds, and each round adds what it now needs."""

    def __init__(
        self,
        shelf: Shelf,
        sampled: Ints,
        index: TrailingIndex,
        of_parts: TrailingIndex | None = None,
    ) -> None:
        """`sampled` has the rows of the ranker's sample."""
        self._ranker, self._shelf, self._sampled = shelf.ranker, shelf, sampled
        self._index, self._of_parts = index, of_parts
        self._empty = shelf.ranker.sample.at(slice(0))
        self._kept: dict[str, Pool] = {}
        self._lock = threading.Lock()

    def catch_up(self, rows: int) -> None:
        self._index.catch_up(rows)
        if self._of_parts:
            self._of_parts.catch_up(rows)

    def at(self, rows: Ints, search: str = "") -> Pool:
        kept = self._kept.get(search, self._empty)
        places = np.flatnonzero(np.isin(kept.rows, rows))
        if not len(places):
            return self._shelf.at(rows)
        pool = self._extended(kept.at(places), rows)
        order = np.argsort(pool.rows)
        return pool.at(order[np.searchsorted(pool.rows, rows, sorter=order)])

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
        pool = self._kept.get(search, self._empty)
        if not (seen := pool.rows < len(unmarked)).all():  # another round may know of later rows
            pool = pool.at(seen)
        depth = LATER_DEPTH
        if np.count_nonzero(unmarked[pool.rows]) < LEADERS:
            score, depth = (
                self._ranker.score(query, pool, unmarked[pool.rows], steps=0),
                FIRST_DEPTH,
            )
            pool = self._extended(pool, self._nearest(score, self._empty, depth, unmarked))
        for _ in range(MOST_FITS):
            ranking = self._ranker.fit(query, pool, unmarked[pool.rows], self._rest(pool, unmarked))
            known, leaders = len(pool), pool.at(_best(pool, ranking.scores, unmarked, LEADERS))
            found = self._nearest(ranking.score, leaders, max(depth, 2 * k), unmarked)
            ranking, pool = self._widened(ranking, pool, found)
            if (
                np.count_nonzero(_best(pool, ranking.scores, unmarked, LEADERS) >= known)
                <= NEWCOMERS
            ):
                break
        self._keep(search, ranking, pool, unmarked)
        if allowed is not None:
            found = np.flatnonzero(unmarked := allowed & unmarked)
            if len(found) > FILTER_SCORED_WHOLE:
                found = self._nearest(ranking.score, leaders, max(FIRST_DEPTH, 2 * k), unmarked)
            ranking, pool = self._widened(ranking, pool, found)
        return ranking._replace(rest=self._rest(pool, unmarked)), pool

    def passing(
        self, ranking: Ranking, pool: Pool, allowed: Bools, passes: Callable[[Floats], Bools]
    ) -> tuple[Ints, Floats]:
        """It goes deeper into the indexes until a batch brings no more."""
        is_found = allowed[pool.rows] & passes(ranking.scores)
        found, leaders = [(pool.rows[is_found], ranking.scores[is_found])], pool.at(is_found)
        left = allowed & ~as_mask(pool.rows, len(allowed))
        counts = self._rest(pool, allowed).stand_for(len(ranking.sampled))
        expected = counts @ passes(ranking.sampled)
        is_many = expected > MOST_MATCHING * np.count_nonzero(left)
        while left.any():
            rows: Ints = np.flatnonzero(left)
            before = sum(len(some) for some, _ in found)
            if not (is_last := is_many or len(rows) <= FILTER_SCORED_WHOLE):
                rows = self._nearest(
                    ranking.score, leaders, max(MATCH_DEPTH, before), left, thorough=True
                )
            for batch in self._shelf.every(rows):
                is_found = passes(scores := ranking.score(batch))
                found.append((batch.rows[is_found], scores[is_found]))
                leaders = batch.at(is_found) if is_found.any() else leaders
            if is_last or sum(len(some) for some, _ in found) == before:
                break
            left[rows] = False
        return np.concatenate([rows for rows, _ in found]), np.concatenate([s for _, s in found])

    def _rest(self, pool: Pool, allowed: Bools) -> Rest:
        count = int(np.count_nonzero(allowed) - np.count_nonzero(allowed[pool.rows]))
        is_allowed = allowed[self._sampled.clip(max=len(allowed) - 1)]
        return Rest(count, is_allowed & ~np.isin(self._sampled, pool.rows))

    def _widened(self, ranking: Ranking, pool: Pool, rows: Ints) -> tuple[Ranking, Pool]:
        if not len(rows := np.setdiff1d(rows, pool.rows)):
            return ranking, pool
        new = self._shelf.at(rows)
        return ranking._replace(scores=np.r_[ranking.scores, ranking.score(new)]), pool.plus(new)

    def _extended(self, pool: Pool, rows: Ints) -> Pool:
        rows = np.setdiff1d(rows, pool.rows)
        return pool.plus(self._shelf.at(rows)) if len(rows) else pool

    def _nearest(
        self, score: Score, leaders: Pool, k: int, allowed: Bools, *, thorough: bool = False
    ) -> Ints:
        probes = self._probes(score, leaders)
        found = self._index.nearest(probes, k, allowed, thorough=thorough)
        for signal in score.signals:
            if len(rows := signal.rows()):
                listed = as_mask(rows, len(allowed)) & allowed
                # Of more rows than there is room for, those that also look the part.
                is_long = np.count_nonzero(listed) > k
                rows = self._index.nearest(probes, k, listed) if is_long else np.flatnonzero(listed)
                found = np.union1d(found, rows)
        if self._of_parts and (probe := score.part_probe()) is not None:
            by_parts = self._of_parts.nearest(probe[None], k // 2, allowed, thorough=thorough)
            return np.union1d(found, by_parts)
        return found

    def _probes(self, score: Score, leaders: Pool) -> Floats:
        """The signals' own directions, and that of the best images so far."""
        own = [probe for signal in score.signals for probe in signal.probes()]
        probes = np.array([*own, unit(self._ranker.model.centred(leaders.vectors).sum(0))])
        return probes[probes.any(1)] if probes.any() else probes + 1

    def _keep(self, search: str, ranking: Ranking, pool: Pool, unmarked: Bools) -> None:
        """Marks reweigh the signals, so the next round's leaders may be any one's."""
        fitted = ranking.score.case.pool
        places = [_best(pool, ranking.scores, unmarked, KEPT), np.flatnonzero(~unmarked[pool.rows])]
        places += [
            top(its, KEPT_BY_A_SIGNAL) for its in ranking.score.evidence(fitted) if its.any()
        ]
        kept = pool.at(np.unique(np.concatenate(places)))
        with self._lock:
            self._kept.pop(search, None)
            while sum(map(len, self._kept.values())) > CACHED_ROWS:
                del self._kept[next(iter(self._kept))]
            self._kept[search] = kept


def _best(pool: Pool, scores: Floats, unmarked: Bools, count: int) -> Ints:
    """Their places in the pool."""
    places = np.flatnonzero(unmarked[pool.rows])
    return places[top(scores[places], count)]
