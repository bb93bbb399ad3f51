"""What a request says must hold of an image beside its looks: a date, or quoted writing."""

from typing import Self

import numpy as np

from likewise.arrays import Floats, Ints, looked_up
from likewise.ranking.case import Case
from likewise.ranking.pool import Pool
from likewise.ranking.query import Condition
from likewise.ranking.signals.base import Statement


class Conditions(Statement):
    """An image that fails one is never hidden, since the request may have been misread. Each yes
    on such an image makes that likelier.
    """

    name = "conditions"

    @classmethod
    def of(cls, case: Case) -> Self | None:
        return cls(case) if case.query.conditions else None

    def chances(self, pool: Pool) -> tuple[Floats | float, Floats]:
        query, met, left = self.case.query, np.ones(len(pool)), np.ones(len(pool))
        yeses = query.images.rows[query.wanted & query.is_mark]
        for condition in query.conditions:
            failing = float((1 - _met(condition, yeses)).sum())
            doubt = max((condition.doubt + failing) / (1 + len(yeses)), condition.doubt)
            met *= (its := _met(condition, pool.rows))
            left *= doubt + (1 - doubt) * its
        return self.case.settings.described * met if self._is_enough else 0.0, left

    def presence(self) -> float:
        rows, conditions = self.rows(), self.case.query.conditions
        met = np.prod([_met(one, rows) for one in conditions], 0)
        return self.case.settings.described * float(met.max(initial=0)) * self._is_enough

    def rows(self) -> Ints:
        return min((one.rows for one in self.case.query.conditions), key=len)

    @property
    def _is_enough(self) -> bool:
        return any(condition.is_enough for condition in self.case.query.conditions)


def _met(condition: Condition, rows: Ints) -> Floats:
    return looked_up(condition.rows, condition.chances, rows).astype(float)
