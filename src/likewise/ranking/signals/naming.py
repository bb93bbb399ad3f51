"""A description that holds a name, which no picture need show: a person, a place, an event."""

from typing import Self

import numpy as np

from likewise.arrays import Floats, Ints, logit, looked_up, sigmoid
from likewise.ranking.case import MEANT, Case
from likewise.ranking.pool import Pool
from likewise.ranking.posterior import log_chance_of_any_rate, log_chance_of_marks
from likewise.ranking.query import Mentions
from likewise.ranking.signals.base import LEAST, Statement


class Naming(Statement):
    """Weighs two readings of a request: all its words are about the picture; or some are a name,
    and the picture or its description must meet the rest. People ask for what there is, so each
    reading is as likely as its words suggest, times the chance that it finds anything.
    """

    name = "description"

    def __init__(self, case: Case, mentions: Mentions) -> None:
        super().__init__(case)
        name, query = mentions.name, case.query
        self._mentions, self._rest = mentions, name.rest and case.fit_of(name.rest)
        # The chance that each reading finds anything.
        by_name = max(self._fitting(one).max(initial=LEAST) for one in (case.pool, name.holders))
        by_looks = self._found_by_looks()
        hints = 1, name.terms - 1, name.capitals, name.is_proper
        prior = min(np.dot(case.settings.naming, hints) + np.log(by_name / by_looks), logit(MEANT))
        self._meant, self._enough = self._after_marks(prior)
        self._presence = self._meant * by_name
        if (query.wanted & query.is_mark).any():
            by_looks = 1 - self._meant
        self._either = 1 - (1 - self._presence) * (1 - by_looks)
        # A proper name rules other images out, unless its own show it, as a brand's cartons do.
        ruling = self._meant * (1 - self._seen()) if name.is_proper else 0
        self._left = min(max(by_looks * (1 - ruling), LEAST) / self._either, 1)

    @classmethod
    def of(cls, case: Case) -> Self | None:
        return cls(case, case.query.mentions) if case.query.mentions else None

    def chances(self, pool: Pool) -> tuple[Floats, Floats]:
        """Both are given that some image is wanted, as all the evidence is."""
        described = self.case.settings.described
        wanted = self._meant * self._enough * (fitting := self._fitting(pool)) / self._either
        left = np.maximum(self._left, fitting / described)
        return wanted.clip(max=described), left

    def presence(self) -> float:
        return float(self._presence)

    def rows(self) -> Ints:
        name = self._mentions.name
        return np.union1d(self._mentions.rows[name.shares == name.shares.max()], name.occasion)

    def _after_marks(self, prior: float) -> tuple[float, float]:
        """The chance that the name is meant, and that it is enough. It is not enough if the looks
        foretell the marks better, since then only some of its images are wanted.
        """
        case, query, settings = self.case, self.case.query, self.case.settings
        if not (case.looks and len(verdicts := query.verdicts[query.is_mark])):
            return float(sigmoid(prior)), 1
        chances = self._fitting(query.images)[query.is_mark].clip(LEAST)
        looks = case.weigh({"look": case.looks(query.images)[query.is_mark]})
        by_name = log_chance_of_marks(np.log(chances / (1 - chances)), verdicts, settings)
        by_looks = log_chance_of_marks(looks - looks.mean(), verdicts, settings)
        meant = sigmoid(prior + by_name - log_chance_of_any_rate(verdicts, settings))
        return float(meant), float(np.exp(min(by_name - by_looks, 0)))

    def _seen(self) -> float:
        """The chance that a usual image with the name also shows it."""
        if not (name := self._mentions.name).text:
            return 0
        fit = self.case.fit_of(name.text)
        return fit.presence * float(np.median(sigmoid(fit.odds(name.holders))))

    def _fitting(self, pool: Pool) -> Floats:
        """The chance that each image is wanted, if the name is meant."""
        (rows, shares, name), settings = self._mentions, self.case.settings
        named = looked_up(rows, name.shares, pool.rows).astype(float) ** 2
        named = np.maximum(named, settings.occasion * np.isin(pool.rows, name.occasion))
        held = looked_up(rows, shares, pool.rows)
        if self._rest:
            rest = np.where(held > 0.999, 1, self._rest.presence * sigmoid(self._rest.odds(pool)))
        else:
            rest = np.maximum(held, held == 0) ** 2
        return np.asarray(settings.described * named * rest)
