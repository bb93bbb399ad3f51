"""A request for several things wants each of them, and each may be in a part of its own."""

from typing import Self

import numpy as np

from likewise.arrays import Floats, top
from likewise.ranking.case import Case
from likewise.ranking.pool import Pool
from likewise.ranking.signals.base import Signal

#: Evidence is counted from the mean of so many of the best images.
LEADERS = 10


class Clauses(Signal):
    """The encoder reads "a dog and a bike" much as "a dog or a bike". The chances multiply here."""

    name = "words"

    def __init__(self, case: Case) -> None:
        super().__init__(case)
        self._fits = list(map(case.fit_of, case.query.clauses))
        every = self._log_chance(case.pool)
        self._best = float(every[top(every, LEADERS)].mean()) if len(every) else 0.0

    @classmethod
    def of(cls, case: Case) -> Self | None:
        return cls(case) if case.query.clauses else None

    def evidence(self, pool: Pool, odds: Floats) -> Floats:
        return self.case.trust * self.case.settings.clauses * (self._log_chance(pool) - self._best)

    def probes(self) -> list[Floats]:
        return [np.sum([fit.direction for fit in self._fits], 0)]

    def _log_chance(self, pool: Pool) -> Floats:
        return np.asarray(-sum(np.logaddexp(0, -fit.odds(pool)) for fit in self._fits))
