"""Answer a tag's search from its stored scores. A ranker is needed only to explain them."""

from functools import cached_property

import numpy as np

from likewise.common.arrays import Bools, Floats, Ints, as_mask, logit, looked_up, top
from likewise.context import Context
from likewise.learning.memory import Taught
from likewise.ranking.images.pool import Pool
from likewise.ranking.images.sample import draw
from likewise.ranking.scorer import Scorer
from likewise.records.log import ids_in
from likewise.records.results import Box
from likewise.retrieval.candidates import Candidates, Ranking
from likewise.retrieval.snapshot import Contents
from likewise.retrieval.writing_lookup import Quoted
from likewise.search.definition import Definition
from likewise.search.query.building import origins
from likewise.search.rounds.base import Ranked, ScoredRound, by_odds
from likewise.search.rounds.fitted import Round
from likewise.search.stored import fits
from likewise.search.stored.tag_fits import Scores, TagFitter, floor_of
from likewise.text.request import Request

#: The sample size for unscored images, and how many top images guide a search among them.
DRAWN, LEADERS = 300, 20


class TagRound(ScoredRound):
    def __init__(
        self,
        context: Context,
        contents: Contents,
        definition: Definition,
        request: Request,
        visible: Bools,
    ) -> None:
        self._context, self.contents, self._options = context, contents, definition.options
        self._fitter = TagFitter(context, contents, definition, request)
        self._floor = floor_of(definition)
        self.fit = fit = fits.current(context, contents, self._fitter.subject, definition.fit)
        self.allowed, self.model = visible, fit.grounds.version
        self.taught = Taught(
            dict(fit.taught["users"]), fit.taught["searches"], fit.taught["phrases"]
        )
        self._origins = origins(context.store, contents, entry := definition.entry)

        marks, count = entry.marks, contents.state.rows
        told = context.store.rows.of([*marks, *entry.examples])
        told = {image: row for image, row in told.items() if row < count}
        examples = (image for image in ids_in(entry.like) if image not in marks)
        wanted = (image for image in dict.fromkeys([*entry.yes, *examples]) if image in told)
        self._wanted = np.array([told[image] for image in wanted if visible[told[image]]], int)
        self._has_yes = any(visible[told[image]] for image in entry.yes if image in told)
        self._open = contents.moments.spread(
            visible & ~as_mask(np.array([*told.values()], int), count)
        )

        rows, odds, *_ = self._stored = Scores.of(fit)
        self._scored = by_odds(rows[rows < count], odds[rows < count].astype(float))
        self._unscored = self._open & ~as_mask(rows, count)
        self._take(self._scored.at(self._open[self._scored.rows]))

    @cached_property
    def scorer(self) -> Scorer:  # type: ignore[override]
        scorer: Scorer = fits.unpack_scorer(self._context, self.contents, self.fit)[0]
        return scorer

    @cached_property
    def lines(self) -> dict[int, Quoted]:  # type: ignore[override]
        if not (self.fit.request["words"] or self.fit.request["writing"]):
            return {}
        return fits.unpack_scorer(self._context, self.contents, self.fit)[1].lines

    @cached_property
    def refitted(self) -> Round:
        """The tag fitted again, since a stored fit does not keep the effect of each mark."""
        rows = fits.known_rows(self._context, self.contents, self._fitter.subject, self.fit)
        return self._fitter.round(self.fit, rows)

    def images(self, rows: Ints) -> Pool:
        return fits.stored_rows(self._context, self.fit.grounds).at(rows)

    def boxes(self, rows: Ints) -> dict[int, Box]:
        stored = self._stored
        is_stored = np.isin(rows, stored.rows[stored.odds >= 0])
        kept = stored.boxes[np.searchsorted(stored.rows, rows[is_stored])] / 1000
        each = zip(rows[is_stored].tolist(), kept.tolist(), strict=True)
        found = {row: tuple(box) for row, box in each if any(box)} | self._origins
        return found if is_stored.all() else found | super().boxes(rows[~is_stored])

    def hits(self, limit: int | None = None) -> Ranked:
        self._reach(limit or self._options.limit or 0)
        return super().hits(limit)

    def suggestions(self, k: int) -> Ranked:
        self._reach(k)
        return super().suggestions(k)

    def passing(self, cut: float, start: int = 0) -> Ranked:
        found = self._leading
        if cut < self._floor and self._unscored[start:].any():
            found = self._with(*self._candidates.passing(self._leaders, self._unscored, cut))
        return self._in_order(found.at(found.relevance >= cut), start)

    def wanted(self) -> Ranked:
        moments, (rows, odds, _) = self.contents.moments, self._scored
        every = moments.with_moments(self._wanted)
        best = every[~moments.outshone(every, looked_up(rows, odds, every))]
        best = best[np.argsort(moments.lead(best))][np.argsort(np.argsort(self._wanted))]
        return Ranked(best, looked_up(rows, odds, best), np.ones(len(best)))

    def _rest(self) -> tuple[Pool, Floats] | None:
        if not len(rows := draw(self._unscored, DRAWN)):
            return None
        return self.images(rows), np.full(len(rows), np.count_nonzero(self._unscored) / len(rows))

    def _reach(self, count: int) -> None:
        """Score further rows, if fewer than so many have a result."""
        if len(self._odds) < count and self._unscored.any():
            _, rows, odds, _ = self._candidates.deepened(self._leaders, self._unscored, count)
            is_new = self._unscored[rows]
            self._take(self._with(rows[is_new], odds[is_new]))
            self._unscored[rows] = False

    def _with(self, rows: Ints, odds: Floats) -> Ranked:
        """Add newly scored rows, capped below the cut-off so that the matches do not change."""
        odds = np.minimum(odds, logit(self._floor) - 1e-3)
        return by_odds(np.r_[self._leading.rows, rows], np.r_[self._odds, odds])

    def _take(self, found: Ranked) -> None:
        self._leading = found.at(~self.contents.moments.outshone(found.rows, found.scores))
        self._odds = self._leading.scores

    @property
    def _candidates(self) -> Candidates:
        return self._context.snapshots.at(self.contents, self.fit.grounds).candidates

    @property
    def _leaders(self) -> Ranking:
        best = self._scored.at(top(self._scored.scores, LEADERS))
        return Ranking(self.scorer, best.rows, best.scores)
