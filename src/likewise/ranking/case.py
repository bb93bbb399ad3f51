"""All that a signal may ask about one search."""

from functools import cached_property

import numpy as np

from likewise.arrays import Bools, Floats, Ints, logit, sigmoid
from likewise.ranking.background import Background
from likewise.ranking.pool import OUTSIDE, Pool, Rest
from likewise.ranking.posterior import log_chance_of_any_rate, log_chance_of_marks
from likewise.ranking.query import Query, Text
from likewise.ranking.regression import Regression
from likewise.ranking.settings import Cues, Settings
from likewise.ranking.wordfit import Survey, WordFit

#: The chance that words, typed alone, describe what is wanted, and are not just a label for it.
MEANT = 0.95


class Case:
    def __init__(
        self,
        query: Query,
        pool: Pool,
        unmarked: Bools,
        rest: Rest,
        background: Background,
        settings: Settings,
        survey: Survey,
    ) -> None:
        self.query, self.pool, self.background, self.settings = query, pool, background, settings
        self.rest, self.size = rest, len(pool) + rest.size
        #: The sampled images that are scored to stand for the rest, once the guesses are made.
        self.drawn: Pool | None = None
        is_recalled = np.isin(pool.rows, query.images.rows[query.own :]) & (pool.rows != OUTSIDE)
        #: The images of the pool of which nobody has said anything.
        self.open = unmarked & ~is_recalled
        self._survey = survey
        self._fits: dict[int, WordFit] = {}
        self.words = query.text and self.fit_of(query.text)
        lead = self.words.probe if self.words and self.trust > 0.5 else None
        self._regression = Regression(background, query, lead, settings)
        self.guess(np.zeros(0, int), np.zeros(0, np.float32))

    def guess(self, places: Ints, weights: Floats) -> None:
        """Fit the looks again, with these images of the pool as weak yeses."""
        self.looks = self._regression.fit(self.pool, self.open, places, weights)

    def fit_of(self, text: Text) -> WordFit:
        if id(text) not in self._fits:
            self._fits[id(text)] = self._survey(text)
        return self._fits[id(text)]

    @cached_property
    def trust(self) -> float:
        """The chance that the words describe what is wanted.

        Beside a wanted picture they may be a mere label, such as "house brand". Words that nothing
        shows are one, and so are words that foretell the marks no better than a coin would.
        """
        query = self.query
        if not self.words or not query.wanted.any():
            return float(bool(self.words))
        prior = MEANT * (self.words.presence if query.wanted[: query.examples].any() else 1)
        verdicts, odds = query.verdicts[query.is_mark], self.words.odds(query.images)[query.is_mark]
        foretold = log_chance_of_marks(odds, verdicts, self.settings)
        return float(
            sigmoid(logit(prior) + foretold - log_chance_of_any_rate(verdicts, self.settings))
        )

    @cached_property
    def shown(self) -> float:
        """How far it is a search by pictures. With words that are a label, a yes is an example."""
        query = self.query
        if query.wanted[: query.examples].any() or not query.has_words:
            return 1
        return (1 - self.trust) * min(float(query.verdicts.clip(0).sum()), 1)

    @cached_property
    def stages(self) -> dict[str, float]:
        """The search's share in each of three regressions, which are for searches that were only
        asked for in words, that were shown one picture, and that have many yeses.
        """
        shown = self.shown
        yeses = max(float(self.query.verdicts.clip(0).sum()) - shown, 0)
        marked = yeses / (yeses + self.settings.halfway)
        return {
            "asked": (1 - shown) * (1 - marked),
            "shown": shown * (1 - marked),
            "marked": marked,
        }

    def weigh(self, cues: Cues) -> Floats:
        """The log odds that some cues are worth in this search."""
        each = (share * self.settings.odds(stage, cues) for stage, share in self.stages.items())
        return np.asarray(sum(each), np.float64)
