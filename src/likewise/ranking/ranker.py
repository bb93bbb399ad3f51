"""From a query and its marks to a score for every image, and a belief about those scores."""

from functools import partial
from typing import NamedTuple

import numpy as np

from likewise.arrays import Bools, Floats, Ints, top, unit
from likewise.ranking.background import Background
from likewise.ranking.case import Case
from likewise.ranking.model import Model
from likewise.ranking.parts import Codes
from likewise.ranking.pool import NO_REST, OUTSIDE, Pool, Rest
from likewise.ranking.posterior import Belief
from likewise.ranking.query import Query, Text
from likewise.ranking.score import Score
from likewise.ranking.settings import Settings
from likewise.ranking.wordfit import Logits, Survey, WordFit

#: In log odds.
BLUR = np.linspace(-0.6, 0.6, 7)


class Ranking(NamedTuple):
    score: Score
    belief: Belief
    #: Of the pool.
    scores: Floats
    #: The images outside the pool, and the scores of the sampled ones that stand for them.
    rest: Rest
    sampled: Floats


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

    def fit_words(self, text: Text, pool: Pool, rest: Rest = NO_REST) -> WordFit:
        logits = Logits(text, self.background, self.settings)
        return WordFit(logits, self.background, pool, rest, self.settings)

    def fit(
        self,
        query: Query,
        pool: Pool,
        unmarked: Bools,
        rest: Rest = NO_REST,
        survey: Survey | None = None,
    ) -> Ranking:
        """There is a `rest` if the pool holds only the best. A `survey` replaces `fit_words`."""
        score = self.score(query, pool, unmarked, rest, survey, steps=2)
        scores, sampled = score(pool), score(score.case.drawn) if score.case.drawn else np.zeros(0)
        # A sampled image stands for many, which as one spike would make a false valley.
        spread = (sampled[:, None] + BLUR).ravel()
        counts = np.r_[score.case.open, rest.stand_for(len(sampled)).repeat(len(BLUR)) / len(BLUR)]
        return Ranking(score, score.belief(np.r_[scores, spread], counts), scores, rest, sampled)

    def score(
        self,
        query: Query,
        pool: Pool,
        unmarked: Bools,
        rest: Rest = NO_REST,
        survey: Survey | None = None,
        steps: int = 1,
    ) -> Score:
        """In each step the best images so far become guesses, and the looks are fitted again."""
        survey = survey or partial(self.fit_words, pool=pool, rest=rest)
        case = Case(query, pool, unmarked, rest, self.background, self.settings, survey)
        has_aim = query.has_words or query.wanted.any()
        for _ in range(steps if has_aim and case.open.any() and self.settings.guesses else 0):
            case.guess(*_guesses(Score(case)))
        case.drawn = self.background.drawn if rest.size else None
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
