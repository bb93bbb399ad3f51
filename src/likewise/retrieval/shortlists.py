"""The candidates of a large collection: those that its indexes propose."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from likewise.common.arrays import Bools, Floats, Ints, as_mask, sigmoid, top, unit
from likewise.common.machine import LruCache, one_blas_thread
from likewise.ranking.images.pool import NO_REST, READ_AT_ONCE, Pool, RecentRows, Rest
from likewise.ranking.prior.words import Words
from likewise.ranking.query import Query, Text
from likewise.ranking.ranker import Ranker
from likewise.ranking.scorer import RetrievalProbes
from likewise.retrieval.candidates import Ranking, RowSets, StoredRows, phrase_key
from likewise.retrieval.nearest import LaggingIndex

#: So many rows are asked of an index for each probe, in a search's first round and in later ones.
FIRST_DEPTH, LATER_DEPTH = 200, 150
#: A round asks for more rows, and fits again, until so many of its best images stay the same.
LEADERS = 20
MOST_FITS, MOST_BATCHES = 3, 4
#: A search keeps so many of its best rows for its next round.
KEPT = 300
CACHED_ROWS, SEARCHES_KEPT = 10_000, 256
#: The peak of a phrase's fits is measured on so many of the rows that fit it best.
MEASURED = 400
#: Up to so many allowed rows are all scored.
FILTER_SCORED_WHOLE = 5_000
#: Matches are looked for in batches of at least so many for each probe. If over this share of the
#: rows is likely to match, reading them all is as quick.
MATCH_DEPTH, MOST_MATCHING = 600, 0.1


class Shortlists:
    """A search's shortlist is kept between its rounds, and each round adds what it now needs."""

    def __init__(
        self,
        ranker: Ranker,
        stored: StoredRows,
        sampled: Ints,
        index: LaggingIndex,
        of_parts: Callable[[], LaggingIndex] | None = None,
    ) -> None:
        """`sampled` has the rows of the ranker's sample. `of_parts` may wait for its index."""
        self._ranker, self._stored, self._sampled = ranker, stored, sampled
        self._index, self._of_parts = index, of_parts
        self._empty = ranker.sample.at(slice(0))
        self._recent = RecentRows(stored.at, self._empty, CACHED_ROWS)
        self._shortlists, self._phrases = LruCache(SEARCHES_KEPT), LruCache(SEARCHES_KEPT)

    def catch_up(self, rows: int) -> None:
        self._index.catch_up(rows)

    def at(self, rows: Ints) -> Pool:
        return self._recent.at(rows)

    def features(self, stop: int) -> Iterator[Floats]:
        return map(self._ranker.model.features, self._stored.store.vectors.scan(0, stop))

    def nearest(self, probes: Floats, k: int, allowed: Bools) -> Ints:
        return self._index.nearest(probes, k, allowed)

    def neighbours(self, images: Pool, k: int, allowed: Bools) -> list[Ints]:
        looks = self._ranker.likeness.looks(images)
        return [self._index.nearest(look[None], k, allowed) for look in looks]

    def near(self, image: Pool, k: int, allowed: Bools) -> Pool:
        [look] = self._ranker.likeness.looks(image)
        found = self._index.nearest(look[None], k // 4, allowed)
        return self.at(np.union1d(found, self._by_parts(look, k // 5, allowed)))

    @one_blas_thread
    def rank(self, search: str | None, query: Query, sets: RowSets, k: int) -> Ranking:
        shortlist, depth = self._shortlists.get(search, list[int]) if search else [], LATER_DEPTH
        visible, unmarked, allowed = sets
        words_of, rows = partial(self._words, visible), np.array(shortlist, int)
        rows = rows[rows < len(unmarked)]  # another round may know of later rows
        if np.count_nonzero(unmarked[rows]) < LEADERS:
            rows, depth = np.union1d(rows, self._first_rows(query, sets)), FIRST_DEPTH
        for _ in range(MOST_FITS):
            pool, rest = self.at(rows), self._rest(rows, unmarked)
            scorer = self._ranker.fit(query, pool, unmarked[rows], rest, words_of)
            ranking = Ranking(scorer, rows, scorer(pool))
            ranking = self._climbed(ranking, max(depth, 2 * k), unmarked, with_words=False)
            rows = ranking.rows
            if (_best(ranking, unmarked, LEADERS) < len(pool)).all():
                break
        kept = rows[_best(ranking, unmarked, KEPT)]
        shortlist[:] = np.union1d(kept, rows[~unmarked[rows]]).tolist()
        if allowed is not None:
            ranking = self.deepened(ranking, unmarked := allowed & unmarked, k)
        return ranking._replace(rest=self._rest(ranking.rows, unmarked))

    def deepened(self, ranking: Ranking, allowed: Bools, k: int) -> Ranking:
        if np.count_nonzero(allowed) > FILTER_SCORED_WHOLE:
            return self._climbed(ranking, max(FIRST_DEPTH, 2 * k), allowed)
        return self._widened(ranking, np.flatnonzero(allowed))

    def passing(self, ranking: Ranking, allowed: Bools, cut: float) -> tuple[Ints, Floats]:
        """It goes deeper into the indexes until a batch brings no more."""
        scorer, known, first = ranking.scorer, ranking.rows, ranking.passing(allowed, cut)
        found, leaders = [first], self.at(first[0])
        left, drawn = allowed & ~as_mask(known, len(allowed)), self._ranker.drawn
        expected = self._rest(known, allowed).stand_for(len(drawn)) @ (
            sigmoid(scorer(drawn)) >= cut
        )
        leads, is_many = scorer.leads(), expected > MOST_MATCHING * np.count_nonzero(left)
        while left.any():
            rows: Ints = np.flatnonzero(left)
            before = sum(len(some) for some, _ in found)
            if not (is_last := is_many or len(rows) <= FILTER_SCORED_WHOLE):
                rows = self._nearest(leads, leaders, max(MATCH_DEPTH, before), left, thorough=True)
            for batch in self._stored.every(rows):
                is_found = sigmoid(scores := scorer(batch)) >= cut
                found.append((batch.rows[is_found], scores[is_found]))
                leaders = batch.at(is_found) if is_found.any() else leaders
            if is_last or sum(len(some) for some, _ in found) == before:
                break
            left[rows] = False
        return np.concatenate([rows for rows, _ in found]), np.concatenate([s for _, s in found])

    def _first_rows(self, query: Query, sets: RowSets) -> Ints:
        """For words alone, the rows on which those were fitted, unless many of them are marked."""
        visible, unmarked, _ = sets
        if query.text and not query.wanted.any():
            _, rows = self._measured(visible, query.text)
            if np.count_nonzero(unmarked[rows]) > 0.9 * len(rows):
                return rows
        words_of = partial(self._words, visible)
        scorer = self._ranker.fit(query, self._empty, unmarked[:0], NO_REST, words_of)
        return self._nearest(scorer.leads(), self._empty, FIRST_DEPTH, unmarked)

    def _climbed(
        self, ranking: Ranking, k: int, allowed: Bools, *, with_words: bool = True
    ) -> Ranking:
        """An index's order is rough, and differs between processors and between Faiss's versions.

        So it is asked for further rows until a batch brings no new leader.
        """
        for _ in range(MOST_BATCHES):
            known, left = len(ranking.rows), allowed.copy()
            left[ranking.rows] = False
            leaders = self.at(ranking.rows[_best(ranking, allowed, LEADERS)])
            leads = ranking.scorer.leads(with_words=with_words)
            ranking = self._widened(ranking, self._nearest(leads, leaders, k, left))
            if (_best(ranking, allowed, LEADERS) < known).all():
                break
        return ranking

    def _rest(self, rows: Ints, allowed: Bools) -> Rest:
        count = int(np.count_nonzero(allowed) - np.count_nonzero(allowed[rows]))
        is_allowed = allowed[self._sampled.clip(max=len(allowed) - 1)]
        return Rest(count, is_allowed & ~np.isin(self._sampled, rows))

    def _widened(self, ranking: Ranking, rows: Ints) -> Ranking:
        scorer, known, scores, _ = ranking
        rows = np.setdiff1d(rows, known)
        new = [
            scorer(self.at(rows[n : n + READ_AT_ONCE])) for n in range(0, len(rows), READ_AT_ONCE)
        ]
        return Ranking(scorer, np.r_[known, rows], np.concatenate([scores, *new]))

    def _words(self, visible: Bools, text: Text) -> Words:
        return self._measured(visible, text)[0]

    def _measured(self, visible: Bools, text: Text) -> tuple[Words, Ints]:
        """Fit words on their own nearest rows, since a search's shortlist changes each round.

        Those rows come with them.
        """

        def measure() -> tuple[Words, Ints]:
            direction = unit(text.vector)
            best = self._index.nearest(direction[None], MEASURED, visible)
            pool = self.at(np.union1d(best, self._by_parts(direction, MEASURED, visible)))
            words = self._ranker.words(text, pool, self._rest(pool.rows, visible))
            return words, pool.rows

        return self._phrases.get(phrase_key(text, visible), measure)

    def _nearest(
        self,
        leads: RetrievalProbes,
        leaders: Pool,
        k: int,
        allowed: Bools,
        *,
        thorough: bool = False,
    ) -> Ints:
        """Along a scorer's own directions, and that of the best images so far."""
        probes = np.array([*leads.probes, unit(self._ranker.model.centred(leaders.vectors).sum(0))])
        probes = probes[probes.any(1)] if probes.any() else probes + 1
        found = self._index.nearest(probes, k, allowed, thorough=thorough)
        for rows in filter(len, leads.rows):
            listed = as_mask(rows, len(allowed)) & allowed
            # If more than `k` rows are listed, keep those nearest to the probes.
            is_long = np.count_nonzero(listed) > k
            rows = self._index.nearest(probes, k, listed) if is_long else np.flatnonzero(listed)
            found = np.union1d(found, rows)
        return np.union1d(found, self._by_parts(leads.part_probe, k, allowed, thorough=thorough))

    def _by_parts(
        self, probe: Floats | None, k: int, allowed: Bools, *, thorough: bool = False
    ) -> Ints:
        if self._of_parts is None or probe is None:
            return np.zeros(0, int)
        (index := self._of_parts()).catch_up(len(allowed))
        return index.nearest(probe[None], k // 2, allowed, thorough=thorough)


def _best(ranking: Ranking, allowed: Bools, count: int) -> Ints:
    """Their places in the ranking."""
    places = np.flatnonzero(allowed[ranking.rows])
    return places[top(ranking.scores[places], count)]
