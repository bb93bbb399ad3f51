"""What an image loses for showing what must not show."""

from typing import Self

import numpy as np

from likewise.arrays import Floats, sigmoid
from likewise.ranking.case import Case
from likewise.ranking.pool import Pool
from likewise.ranking.query import Unwanted
from likewise.ranking.signals.base import Statement


class Without(Statement):
    name = "without"

    def __init__(self, case: Case, unwanted: Unwanted) -> None:
        super().__init__(case)
        self._rows, self._fit = unwanted.rows, unwanted.text and case.fit_of(unwanted.text)

    @classmethod
    def of(cls, case: Case) -> Self | None:
        return cls(case, case.query.without) if case.query.without else None

    def chances(self, pool: Pool) -> tuple[float, Floats]:
        unsaid = 1 - self.case.settings.described * np.isin(pool.rows, self._rows)
        return 0.0, unsaid * (sigmoid(-self._fit.odds(pool)) if self._fit else 1)
