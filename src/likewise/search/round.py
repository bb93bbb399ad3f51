"""The ranking of one search, with the marks that it has so far."""

from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from likewise.arrays import Bools, Floats, Ints, as_mask, sigmoid, top
from likewise.ranking import parts
from likewise.ranking.feedback import feedback_scores
from likewise.ranking.pool import OUTSIDE
from likewise.records import Box, Remaining
from likewise.search.options import Options
from likewise.search.queries import BuiltQuery
from likewise.search.snapshot import Snapshot

CUT_OFF_DEPTH, BOXES_AT_ONCE = 250, 500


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
        return self._at(self.scorer.suggest(self._pool, self._places, self._odds, k))

    def borderline(self, k: int) -> Ranked:
        """Up to `k` images on either side of the border, if that is in doubt."""
        found = self.scorer.borderline(self._pool, self._places, self._odds, k)
        return self._at(found) if len(found) and not self.nothing_fits else NO_RANKING

    def passing(self, cut: float, start: int = 0) -> Ranked:
        """Every unmarked image that passes, from a row on."""
        if self._by_paper:
            rows, scores, relevance = self._at(np.flatnonzero(self._relevance >= cut))
        else:
            allowed = self._open.copy()
            allowed[:start] = False
            rows, scores = self.snapshot.candidates.passing(self._ranking, allowed, cut)
            relevance = sigmoid(scores)
        order = top(scores, len(scores))
        is_kept = (self._moments.lead(rows) >= start) & ~self._moments.outshone(rows, scores)
        order = order[is_kept[order]]
        return Ranked(rows, scores, relevance).at(order)

    def boxes(self, rows: Ints) -> dict[int, Box]:
        """Where each of these images matches best: at its writing, or else at some parts."""
        found: dict[int, Box] = {}
        batches = len(rows) // BOXES_AT_ONCE + 1
        for some in np.array_split(rows, batches) if self.snapshot.ranker.uses_parts else ():
            images = self.snapshot.candidates.at(some)
            images = images.at(parts.present(images.parts))
            if (boxes := self.scorer.boxes(images)) is not None:
                places = map(tuple, boxes.astype(float).round(3).tolist())
                found |= zip(images.rows.tolist(), places, strict=True)
        lines = {row: self.built.lines.get(row) for row in rows.tolist()}
        found |= {row: its.lines[0].box for row, its in lines.items() if its and its.is_reason}
        return found | self.built.query.origins

    def wanted(self) -> Ranked:
        """The images that are marked yes, and then the examples, as far as filters allow them."""
        images = self.built.query.images.at(self._wanted_places)
        return Ranked(images.rows, self.scorer(images), np.ones(len(images)))

    @cached_property
    def _wanted_places(self) -> Ints:
        query = self.built.query
        places = np.r_[query.examples : query.own, : query.examples]
        rows = query.images.rows[places]
        is_allowed = (rows != OUTSIDE) & self.allowed[self._moments.lead(rows)]
        return np.asarray(places[query.wanted[places] & is_allowed])

    @cached_property
    def remaining(self) -> Remaining:
        (_, pool, scores, rest), drawn = self._ranking, self.snapshot.ranker.drawn
        pools = [(pool, scores, as_mask(self._places, len(pool)).astype(float))]
        pools += [(drawn, self.scorer(drawn), rest.stand_for(len(drawn)))] if rest.size else []
        return Remaining(*self.scorer.count(*pools))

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
        self._ranking = rank(unmarked=unmarked)
        # Rank again with each video's best moment alone. Or one video would be taken for many
        # wanted images, make all the guesses, and crowd others off a shortlist.
        while len(outshone := self._outshone(unmarked)):
            unmarked = unmarked.copy()
            unmarked[outshone] = False
            self._ranking = rank(unmarked=unmarked)
            if len(self._leading(unmarked)) >= depth:
                break
        self.scorer, self._pool, scores, _ = self._ranking
        self._places = self._leading(unmarked)
        self._scores = self._odds = scores[self._places]
        self._relevance = sigmoid(self._odds)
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
        places = np.flatnonzero(unmarked[self._ranking.pool.rows])
        rows = self._ranking.pool.rows[places]
        return rows[self._moments.outshone(rows, self._ranking.scores[places])]

    def _leading(self, unmarked: Bools) -> Ints:
        """The places in the pool of the rows that may be hits."""
        rows = self._ranking.pool.rows
        is_open = self._open[rows] & unmarked[rows]
        return np.flatnonzero(is_open & ~np.isin(rows, self._outshone(unmarked)))

    def _at(self, chosen: Ints) -> Ranked:
        return Ranked(self._pool.rows[self._places], self._scores, self._relevance).at(chosen)
