"""From a query and its marks to a score for every image, and a belief about those scores."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from likewise.arrays import Bools, Floats, Ints, unit
from likewise.ranking.background import Background
from likewise.ranking.belief import Belief, Prior
from likewise.ranking.fitting import RECALLED_BONUS, Fitting
from likewise.ranking.model import Model
from likewise.ranking.parts import Codes
from likewise.ranking.pool import OUTSIDE, Pool
from likewise.ranking.query import Query
from likewise.ranking.signals import Score

FAIR_DRAW = 10  # fewer sampled images than this say little about how many there are
DRAWN_WITH_PARTS = 700  # images stand for those beyond a shortlist, since parts are slow to score


class Ranking(NamedTuple):
    score: Score
    belief: Belief
    #: Of the pool.
    scores: Floats
    #: Scores that stand for the images outside the pool, and for how many each.
    beyond: tuple[Floats, Floats]


class Ranker:
    """Ranks with one model. `sample` is a fair draw of the collection's vectors.

    It looks inside pictures if it is given the sample's `parts`.
    """

    def __init__(
        self, model: Model, sample: Floats, prior: Prior | None = None, parts: Codes | None = None
    ) -> None:
        self.model, self.uses_parts = model, parts is not None
        self._prior = prior or Prior.fitted(of_parts=self.uses_parts)
        self._record = np.dtype([]) if parts is None else parts.dtype
        self.sample = self.pool(sample, None, parts)
        self._background = Background(model, self.sample, sample)
        self.reader = self._background.reader
        self.get_ready_for_words = self._background.get_ready_for_words

    def pool(self, vectors: Floats, rows: Ints | None = None, parts: Codes | None = None) -> Pool:
        rows = np.full(len(vectors), OUTSIDE) if rows is None else rows
        if parts is None or not self.uses_parts:
            parts = np.zeros(len(vectors), self._record)
        return Pool(rows, unit(vectors), self.model.features(vectors), parts)

    def fit(self, query: Query, pool: Pool, unmarked: Bools, beyond: int = 0) -> Ranking:
        """`beyond` is how many more unmarked images there are, if the pool holds only the best."""
        return list(self.stages(query, pool, unmarked, beyond))[-1]

    def cautious(self, query: Query, pool: Pool, unmarked: Bools) -> tuple[Score, Floats]:
        """A first score and the pool's, for half the work: only the clearest images are guesses."""
        fitting = Fitting(self._background, query, pool, unmarked)
        fitting.guess(fitting.clearest())
        return fitting.score(), fitting.scores

    def stages(
        self, query: Query, pool: Pool, unmarked: Bools, beyond: int = 0
    ) -> Iterator[Ranking]:
        """The cautious ranking, and then one whose guesses go as far as its belief allows."""
        fitting = Fitting(self._background, query, pool, unmarked)
        fitting.guess(fitting.clearest())
        yield (first := self._believe(fitting, beyond))
        fitting.guess(fitting.likeliest(first.belief))
        yield self._believe(fitting, beyond)

    def _believe(self, fitting: Fitting, beyond: int) -> Ranking:
        query, pool, scores = fitting.query, fitting.pool, fitting.scores
        sampled, stand_for = np.zeros((2, 0), np.float32)
        if beyond:
            drawn = self.sample.at(slice(DRAWN_WITH_PARTS if self.uses_parts else None))
            sampled = np.sort(fitting.score()(drawn))[::-1]
            stand_for = _lacking(sampled, scores[fitting.unmarked], beyond)
        everything = np.r_[scores, sampled], np.r_[fitting.open, stand_for].astype(np.float32)
        wording = fitting.wording
        heeded = query if wording.is_heeded else replace(query, text=None, mentions=None)
        cues = self.reader(
            heeded, pool, *everything, fitting.left_out, wording.vouched * wording.is_heeded
        )
        belief = self._prior(cues)
        score = fitting.score(RECALLED_BONUS * belief.cues.peak)
        if query.recalled:
            recalled = np.flatnonzero(fitting.is_recalled)
            scores = scores.copy()
            scores[recalled] = score(pool.at(recalled))
        return Ranking(score, belief, scores, (sampled, stand_for))


def _lacking(sampled: Floats, known: Floats, beyond: int) -> Floats:
    """For each of a sample's falling scores, how many images like it a shortlist lacks."""
    ranks = np.arange(1, len(sampled) + 1)
    listed = len(known) - np.searchsorted(np.sort(known), sampled)
    lacking = (ranks * (beyond + len(known)) / len(sampled) - listed) * (ranks >= FAIR_DRAW)
    stand_for: Floats = np.diff(np.maximum.accumulate(lacking.clip(0, beyond)), prepend=0)
    return stand_for
