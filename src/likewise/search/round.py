"""The ranking of one search, with the marks that it has so far."""

from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from likewise.arrays import Bools, Floats, Ints, looked_up, top
from likewise.ranking import parts
from likewise.ranking.boxes import boxes
from likewise.ranking.feedback import feedback_scores
from likewise.ranking.pool import OUTSIDE, Pool
from likewise.ranking.suggesting import suggest
from likewise.records import Box, Remaining
from likewise.search.options import Options
from likewise.search.queries import BuiltQuery
from likewise.search.snapshot import Snapshot

CUT_OFF_DEPTH, BOXES_AT_ONCE = 250, 500
#: A picture's box is round its writing if that holds this share of the words.
WRITING_BOXED = 0.5


class Ranked(NamedTuple):
    rows: Ints
    scores: Floats
    relevance: Floats

    def at(self, places: Ints | Bools | slice) -> "Ranked":
        return Ranked(self.rows[places], self.scores[places], self.relevance[places])


NO_RANKING = Ranked(np.zeros(0, int), np.zeros(0), np.zeros(0))


class Round:
    def __init__(
        self,
        search: str,
        snapshot: Snapshot,
        built: BuiltQuery,
        allowed: Bools | None,
        options: Options,
    ) -> None:
        self.snapshot, self.built, self._options = snapshot, built, options
        self._moments = snapshot.moments
        allowed = None if allowed is None else self._moments.spread(allowed)
        self.allowed = snapshot.visible if allowed is None else snapshot.visible & allowed
        self._open = built.unmarked if allowed is None else built.unmarked & allowed
        self._rank(search, allowed, options.limit or CUT_OFF_DEPTH)

    def hits(self, limit: int | None = None) -> Ranked:
        limit, cut = limit or self._options.limit, self._options.min_relevance or 0
        if limit is None:
            return self.passing(cut)
        return self._at(
            top(self._scores, min(limit, int(np.count_nonzero(self._relevance >= cut))))
        )

    def suggestions(self, k: int) -> Ranked:
        def features(places: Ints) -> Floats:
            return self._pool.features[self._places[places]]

        return self._at(suggest(self._relevance, self._scores, features, k))

    def borderline(self, k: int) -> Ranked:
        """Up to `k` unmarked images on either side of the cut-off, the likeliest first."""
        doubt = np.abs(self._relevance - 0.5)
        nearest = top(-doubt, min(k, int(np.count_nonzero(doubt < 0.3))))
        return self._at(nearest[np.argsort(-self._relevance[nearest], kind="stable")])

    def passing(self, cut: float, start: int = 0) -> Ranked:
        """Every unmarked image that passes, from a row on."""
        if self._by_paper:
            rows, scores, relevance = self._at(np.flatnonzero(self._relevance >= cut))
        else:
            chances, allowed = self.ranking.belief.chances, self._open.copy()
            allowed[:start] = False
            rows, scores = self.snapshot.candidates.passing(
                self.ranking, self._pool, allowed, lambda scores: chances(scores) >= cut
            )
            relevance = chances(scores)
        order = top(scores, len(scores))
        is_kept = (self._moments.lead(rows) >= start) & ~self._moments.outshone(rows, scores)
        order = order[is_kept[order]]
        return Ranked(rows, scores, relevance).at(order)

    def judge(self, pool: Pool) -> tuple[Floats, Floats]:
        """Scores and relevance, whatever has been marked."""
        scores = self.ranking.score(pool)
        return scores, self.ranking.belief.chances(scores)

    def boxes(self, rows: Ints) -> dict[int, Box]:
        """Where each of these images matches best, if it has parts."""
        found: dict[int, Box] = {}
        probe, sample = self.ranking.score.part_probe(), self.ranking.score.case.background.parts
        if probe is not None and sample:
            for some in np.array_split(rows, len(rows) // BOXES_AT_ONCE + 1):
                images = self.snapshot.candidates.at(some)
                images = images.at(parts.present(images.parts))
                places = boxes(images, probe, sample).astype(float).round(3).tolist()
                found |= zip(images.rows.tolist(), map(tuple, places), strict=True)
        if (writing := self.built.query.writing) is not None:
            is_reason = looked_up(writing.rows, writing.shares, rows) >= WRITING_BOXED
        else:
            is_reason = np.ones(len(rows), bool)  # the request quotes it, if there are any lines
        lines = {row: self.built.lines.get(row) for row in rows[is_reason].tolist()}
        found |= {row: its[0].box for row, its in lines.items() if its}
        return found | self.built.query.origins

    def wanted(self) -> Ranked:
        """The images that are marked yes, and then the examples, as far as filters allow them."""
        images = self.built.query.images.at(self._wanted_places)
        return Ranked(images.rows, self.ranking.score(images), np.ones(len(images)))

    @cached_property
    def _wanted_places(self) -> Ints:
        query = self.built.query
        places = np.r_[query.examples : query.own, : query.examples]
        rows = query.images.rows[places]
        is_allowed = (rows != OUTSIDE) & self.allowed[self._moments.lead(rows)]
        return np.asarray(places[query.wanted[places] & is_allowed])

    @cached_property
    def remaining(self) -> Remaining:
        sampled = self.ranking.sampled
        scores = np.r_[self.ranking.scores[self._places], sampled]
        counts = np.r_[np.ones(len(self._places)), self.ranking.rest.stand_for(len(sampled))]
        return Remaining(*self.ranking.belief.how_many(scores, counts))

    @property
    def nothing_fits(self) -> bool:
        """No image has been marked yes, and it is more likely than not that no other is wanted."""
        has_yes = (self._wanted_places >= self.built.query.examples).any()
        return not has_yes and not self.remaining.expected

    @property
    def _by_paper(self) -> bool:
        wanted = self.built.query.wanted[: self.built.query.own]
        return self._options.method != "auto" and 0 < wanted.sum() < len(wanted)

    def _rank(self, search: str, allowed: Bools | None, depth: int) -> None:
        query, unmarked = self.built.query, self.built.unmarked
        rank = partial(self.snapshot.candidates.rank, search, query, allowed=allowed, k=depth)
        self.ranking, self._pool = rank(unmarked=unmarked)
        # Rank again with each video's best moment alone. Or one video would be taken for many
        # wanted images, make all the guesses, and crowd others off a shortlist.
        while len(outshone := self._outshone(unmarked)):
            unmarked = unmarked.copy()
            unmarked[outshone] = False
            self.ranking, self._pool = rank(unmarked=unmarked)
            if len(self._leading(unmarked)) >= depth:
                break
        self._places = self._leading(unmarked)
        self._scores = self.ranking.scores[self._places]
        self._relevance = self.ranking.belief.chances(self._scores)
        if self._by_paper and len(self._places):
            self._scores = feedback_scores(
                self._options.method,
                query.images.features[: query.own],
                query.wanted[: query.own],
                self.snapshot.ranker.sample.features,
                self._pool.features[self._places],
            )
            # These scores have no calibration of their own, so each rank keeps its relevance.
            self._relevance[np.argsort(self._scores)] = np.sort(self._relevance)

    def _outshone(self, unmarked: Bools) -> Ints:
        """The pool's unmarked rows that have a better one of the same video beside them."""
        places = np.flatnonzero(unmarked[self._pool.rows])
        rows = self._pool.rows[places]
        return rows[self._moments.outshone(rows, self.ranking.scores[places])]

    def _leading(self, unmarked: Bools) -> Ints:
        """The places in the pool of the rows that may be hits."""
        rows = self._pool.rows
        is_open = self._open[rows] & unmarked[rows]
        return np.flatnonzero(is_open & ~np.isin(rows, self._outshone(unmarked)))

    def _at(self, chosen: Ints) -> Ranked:
        return Ranked(self._pool.rows[self._places], self._scores, self._relevance).at(chosen)
