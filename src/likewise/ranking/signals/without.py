"""What an image loses for showing what must not show."""

from typing import Self

import numpy as np

from likewise.arrays import Floats, sigmoid
from likewise.ranking.case import Case
from likewise.ranking.pool import Pool
from likewise.ranking.signals.base import Statement


class Without(Statement):
    name = "without"

    @classmethod
    def of(cls, case: Case) -> Self | None:
        return cls(case) if case.query.without else None

    def chances(self, pool: Pool) -> tuple[Floats | float, Floats]:
        case, left = self.case, np.ones(len(pool))
        for text, rows in case.query.without:
            left *= 1 - case.settings.described * np.isin(pool.rows, rows)
            if text:
                left *= sigmoid(-case.fit_of(text).odds(pool) - case.settings.unwanted)
        return self.presence() * case.settings.described * left, left

    def presence(self) -> float:
        """Where nothing else is asked for, to lack these things is enough."""
        query = self.case.query
        return float(not (query.has_words or query.wanted[: query.examples].any()))
