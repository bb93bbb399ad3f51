"""From a query and its marks to a score for every image, and a belief about those scores."""

from typing import NamedTuple

import numpy as np

from likewise.arrays import Bools, Floats, Ints, top, unit
from likewise.ranking.background import Background
from likewise.ranking.case import Case
from likewise.ranking.model import Model
from likewise.ranking.parts import Codes
from likewise.ranking.pool import OUTSIDE, Pool
from likewise.ranking.posterior import Belief
from likewise.ranking.query import Query
from likewise.ranking.score import Score
from likewise.ranking.settings import Settings

#: Fewer sampled images than this say little about how many there are.
FAIR_DRAW = 10
#: Parts are slow to score, so only so many sampled images stand for those beyond a shortlist.
DRAWN_WITH_PARTS = 700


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
        self,
        model: Model,
        sample: Floats,
        parts: Codes | None = None,
        settings: Settings | None = None,
    ) -> None:
        self.model, self.uses_parts = model, parts is not None
        self.settings = settings or Settings.fitted()
        self._record = np.dtype([]) if parts is None else parts.dtype
        self.sample = self.pool(sample, None, parts)
        self.background = Background(model, self.sample, sample, self.settings)
        self.likeness = self.background.likeness
        self.get_ready_for_words = self.background.get_ready_for_words

    def pool(self, vectors: Floats, rows: Ints | None = None, parts: Codes | None = None) -> Pool:
        rows = np.full(len(vectors), OUTSIDE) if rows is None else rows
        if parts is None or not self.uses_parts:
            parts = np.zeros(len(vectors), self._record)
        return Pool(rows, unit(vectors), self.model.features(vectors), parts)

    def fit(self, query: Query, pool: Pool, unmarked: Bools, beyond: int = 0) -> Ranking:
        """`beyond` is how many more unmarked images there are, if the pool holds only the best."""
        score = self.score(query, pool, unmarked, beyond, steps=2)
        scores = score(pool)
        sampled = stand_for = scores[:0]
        if beyond:
            drawn = self.sample.at(slice(DRAWN_WITH_PARTS if self.uses_parts else None))
            sampled = np.sort(score(drawn))[::-1]
            stand_for = _lacking(sampled, scores[unmarked], beyond)
        return Ranking(score, score.belief(scores[score.case.open]), scores, (sampled, stand_for))

    def score(
        self, query: Query, pool: Pool, unmarked: Bools, beyond: int = 0, steps: int = 1
    ) -> Score:
        """In each step the best images so far become guesses, and the looks are fitted again."""
        case = Case(query, pool, unmarked, beyond, self.background, self.settings)
        has_aim = query.has_words or query.wanted.any()
        for _ in range(steps if has_aim and case.open.any() and self.settings.guesses else 0):
            case.guess(*_guesses(Score(case)))
        return Score(case)


def _guesses(score: Score) -> tuple[Ints, Floats]:
    """The places in the pool of the best open images, and the weight of each as a yes."""
    query, pool, settings = score.case.query, score.case.pool, score.case.settings
    open_ = np.flatnonzero(score.case.open)
    scores, told = score(pool)[open_], score(query.images)
    best = top(scores, settings.guesses)
    peak = max(scores[best[0]], told[query.wanted & query.is_mark].max(initial=1e-9))
    yeses, noes = query.verdicts.clip(0).sum(), told[~query.wanted]
    # What an image shares with the noes is no reason to guess it.
    base = np.clip(noes.sum() / (len(noes) + 2), 0, 0.8 * peak) if yeses >= 1 else 0
    shares = ((scores[best] - base) / (peak - base)).clip(0) ** settings.guess_power
    # A no that scored like a guess shows that guesses can be wrong here.
    wrong = settings.guess_noes * (2 * noes / peak).clip(0, 1).sum()
    weights = settings.guess_weight * shares * (1 + yeses) / (1 + yeses + wrong)
    weights /= 1 + np.arange(len(best)) / settings.fade
    return open_[best], weights.clip(1e-3).astype(np.float32)


def _lacking(sampled: Floats, known: Floats, beyond: int) -> Floats:
    """For each of a sample's falling scores, how many images like it a shortlist lacks."""
    ranks = np.arange(1, len(sampled) + 1)
    listed = len(known) - np.searchsorted(np.sort(known), sampled)
    lacking = (ranks * (beyond + len(known)) / len(sampled) - listed) * (ranks >= FAIR_DRAW)
    stand_for: Floats = np.diff(np.maximum.accumulate(lacking.clip(0, beyond)), prepend=0)
    return stand_for
