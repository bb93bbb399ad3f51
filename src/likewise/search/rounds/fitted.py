"""The ranking of one search, fitted to the marks that it has so far."""

from functools import partial

import numpy as np

from likewise.common.arrays import Bools, Floats, Ints, logit
from likewise.ranking.images.pool import OUTSIDE, Pool
from likewise.ranking.lists import variety
from likewise.ranking.marks.svm import feedback_scores
from likewise.retrieval.candidates import RowSets
from likewise.retrieval.snapshot import Snapshot
from likewise.search.options import Options
from likewise.search.query.building import BuiltQuery
from likewise.search.rounds.base import Ranked, ScoredRound, by_odds

CUT_OFF_DEPTH = 250


class Round(ScoredRound):
    def __init__(
        self,
        search: str | None,
        snapshot: Snapshot,
        built: BuiltQuery,
        allowed: Bools | None,
        options: Options,
    ) -> None:
        """It ranks as many rows as `built.unmarked` has."""
        self.snapshot, self.built, self._options = snapshot, built, options
        self.contents, self.model = snapshot.contents, snapshot.state.model
        self.taught, self.lines, self._origins = built.taught, built.lines, built.query.origins
        self._moments = snapshot.moments
        allowed = None if allowed is None else self._moments.spread(allowed)
        self.allowed = snapshot.visible if allowed is None else snapshot.visible & allowed
        self._open = built.unmarked if allowed is None else built.unmarked & allowed
        query = built.query
        places = np.r_[query.examples : query.own, : query.examples]
        rows = query.images.rows[places]
        is_allowed = (rows != OUTSIDE) & self.allowed[self._moments.lead(rows)]
        self._wanted = places[query.wanted[places] & is_allowed]
        self._has_yes = bool((self._wanted >= query.examples).any())
        depth = options.limit or CUT_OFF_DEPTH
        # A shortlist is twice as deep as it is asked to be.
        self._rank(search, allowed, max(depth, variety.CONSIDERED // 2 * options.varied))

    def images(self, rows: Ints) -> Pool:
        return self.snapshot.candidates.at(rows)

    def passing(self, cut: float, start: int = 0) -> Ranked:
        if self._by_paper:
            return self._in_order(self._leading.at(self._leading.relevance >= cut), start)
        allowed = self._open.copy()
        allowed[:start] = False
        found = self.snapshot.candidates.passing(self._ranking, allowed, cut)
        return self._in_order(by_odds(*found), start)

    def wanted(self) -> Ranked:
        images = self.built.query.images.at(self._wanted)
        return Ranked(images.rows, self.scorer(images), np.ones(len(images)))

    def scores(self, cut: float) -> tuple[Ints, Floats]:
        """The log odds of every row that it has scored, and of all others that pass."""
        (_, rows, odds, _), told = self._ranking, self.built.query.images
        if self._by_paper:
            odds = odds.copy()
            odds[self._places] = logit(self._leading.relevance)
        found = [(rows, odds), (told.rows, self.scorer(told))]
        if len(rows) < len(self._open):
            found.append(self.snapshot.candidates.passing(self._ranking, self._open | True, cut))
        rows, odds = map(np.concatenate, zip(*found, strict=True))
        rows, first = np.unique(rows, return_index=True)
        return rows[rows != OUTSIDE], odds[first[rows != OUTSIDE]]

    def _rest(self) -> tuple[Pool, Floats] | None:
        rest, sample = self._ranking.rest, self.snapshot.ranker.sample
        return (sample, rest.stand_for(len(sample))) if rest.size else None

    @property
    def _by_paper(self) -> bool:
        wanted = self.built.query.wanted[: self.built.query.own]
        return self._options.method != "auto" and 0 < wanted.sum() < len(wanted)

    def _rank(self, search: str | None, allowed: Bools | None, depth: int) -> None:
        query, unmarked = self.built.query, self.built.unmarked
        visible = self._moments.spread(self.snapshot.visible)[: len(unmarked)]
        rank = partial(self.snapshot.candidates.rank, search, query, k=depth)
        self._ranking = rank(RowSets(visible, unmarked, allowed))
        # Rank again with each video's best moment alone. Or one video would be taken for many
        # wanted images, make all the guesses, and crowd others off a shortlist.
        while len(outshone := self._outshone(unmarked)):
            unmarked = unmarked.copy()
            unmarked[outshone] = False
            self._ranking = rank(RowSets(visible, unmarked, allowed))
            if len(self._may_be_hits(unmarked)) >= depth:
                break
        self.scorer, rows, scores, _ = self._ranking
        self._places = self._may_be_hits(unmarked)
        self._odds = scores[self._places]
        self._leading = by_odds(rows[self._places], self._odds)
        if self._by_paper and len(self._places):
            scores = feedback_scores(
                self._options.method,
                query.images.features[: query.own],
                query.wanted[: query.own],
                self.snapshot.ranker.sample.features,
                self.images(self._leading.rows).features,
            )
            # These scores have no calibration of their own, so each rank keeps its relevance.
            self._leading.relevance[np.argsort(scores)] = np.sort(self._leading.relevance)
            self._leading = self._leading._replace(scores=scores)

    def _outshone(self, unmarked: Bools) -> Ints:
        """The ranking's unmarked rows that have a better one of the same video beside them."""
        places = np.flatnonzero(unmarked[self._ranking.rows])
        rows = self._ranking.rows[places]
        return rows[self._moments.outshone(rows, self._ranking.scores[places])]

    def _may_be_hits(self, unmarked: Bools) -> Ints:
        """Their places in the ranking."""
        rows = self._ranking.rows
        is_open = self._open[rows] & unmarked[rows]
        return np.flatnonzero(is_open & ~np.isin(rows, self._outshone(unmarked)))
