"""The candidates of a large collection: those that its indexes propose."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from likewise.arrays import Bools, Floats, Ints, as_mask, top, unit
from likewise.machine import Recent
from likewise.ranking.nearest import TrailingIndex
from likewise.ranking.pool import Pool, RecentRows, Rest
from likewise.ranking.query import Query, Text
from likewise.ranking.ranker import Ranking
from likewise.ranking.score import Score
from likewise.ranking.wordfit import Logits, WordFit
from likewise.search.candidates import Shelf

#: So many rows are asked of an index for each probe, in a search's first round and in later ones.
FIRST_DEPTH, LATER_DEPTH = 300, 150
LEADERS = 20
#: The fit is done again if more than so many of its leaders were found only after it.
NEWCOMERS, MOST_FITS = 1, 3
#: A search keeps so many of its best rows for its next round, in all and by each signal alone.
KEPT, KEPT_BY_A_SIGNAL = 300, 80
CACHED_ROWS, SEARCHES_KEPT = 10_000, 256
#: The peak of a phrase's fits is measured on so many of the rows that fit it best.
SURVEYED = 600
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
        self._recent = RecentRows(shelf.at, self._empty, CACHED_ROWS)
        self._shortlists, self._surveys = Recent(SEARCHES_KEPT), Recent(SEARCHES_KEPT)

    def catch_up(self, rows: int) -> None:
        self._index.catch_up(rows)
        if self._of_parts:
            self._of_parts.catch_up(rows)

    def at(self, rows: Ints) -> Pool:
        return self._recent.at(rows)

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
        return self.at(np.union1d(found, self._by_parts(look, k // 5, allowed)))

    def rank(
        self, search: str, query: Query, unmarked: Bools, allowed: Bools | None, k: int
    ) -> tuple[Ranking, Pool]:
        shortlist, depth = self._shortlists.get(search, list[int]), LATER_DEPTH
        survey, rows = partial(self._survey, len(unmarked)), np.array(shortlist, int)
        rows = rows[rows < len(unmarked)]  # another round may know of later rows
        if np.count_nonzero(unmarked[rows]) < LEADERS:
            score = self._ranker.score(query, self._empty, unmarked[:0], survey=survey, steps=0)
            depth = FIRST_DEPTH
            rows = np.union1d(rows, self._nearest(score, self._empty, depth, unmarked))
        pool = self.at(rows)
        for _ in range(MOST_FITS):
            rest = self._rest(pool, unmarked)
            ranking = self._ranker.fit(query, pool, unmarked[pool.rows], rest, survey)
            known, leaders = len(pool), pool.at(_best(pool, ranking.scores, unmarked, LEADERS))
            found = self._nearest(ranking.score, leaders, max(depth, 2 * k), unmarked)
            ranking, pool = self._widened(ranking, pool, found)
            if (
                np.count_nonzero(_best(pool, ranking.scores, unmarked, LEADERS) >= known)
                <= NEWCOMERS
            ):
                break
        shortlist[:] = _worth_keeping(ranking, pool, unmarked).tolist()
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
        new = self.at(rows)
        return ranking._replace(scores=np.r_[ranking.scores, ranking.score(new)]), pool.plus(new)

    def _survey(self, count: int, text: Text) -> WordFit:
        """Fitted to a search's own shortlist, the words would change their scale at every round."""
        background, settings = self._ranker.background, self._ranker.settings

        def fit() -> WordFit:
            logits, every = Logits(text, background, settings), np.ones(count, bool)
            best = self._index.nearest(logits.direction[None], SURVEYED, every)
            pool = self.at(np.union1d(best, self._by_parts(logits.probe, SURVEYED, every)))
            rest = self._rest(pool, every)
            return WordFit(logits, background, pool, rest, settings)

        return self._surveys.get((count, text.vector.tobytes()), fit)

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
        return np.union1d(found, self._by_parts(score.part_probe(), k, allowed, thorough=thorough))

    def _by_parts(
        self, probe: Floats | None, k: int, allowed: Bools, *, thorough: bool = False
    ) -> Ints:
        if self._of_parts is None or probe is None:
            return np.zeros(0, int)
        return self._of_parts.nearest(probe[None], k // 2, allowed, thorough=thorough)

    def _probes(self, score: Score, leaders: Pool) -> Floats:
        """The signals' own directions, and that of the best images so far."""
        own = [probe for signal in score.signals for probe in signal.probes()]
        probes = np.array([*own, unit(self._ranker.model.centred(leaders.vectors).sum(0))])
        return probes[probes.any(1)] if probes.any() else probes + 1


def _worth_keeping(ranking: Ranking, pool: Pool, unmarked: Bools) -> Ints:
    """Marks reweigh the signals, so the next round's leaders may be any one's."""
    places = [_best(pool, ranking.scores, unmarked, KEPT), np.flatnonzero(~unmarked[pool.rows])]
    evidence = ranking.score.evidence(ranking.score.case.pool)
    places += [top(its, KEPT_BY_A_SIGNAL) for its in evidence if its.any()]
    return np.unique(pool.rows[np.concatenate(places)])


def _best(pool: Pool, scores: Floats, unmarked: Bools, count: int) -> Ints:
    """Their places in the pool."""
    places = np.flatnonzero(unmarked[pool.rows])
    return places[top(scores[places], count)]
