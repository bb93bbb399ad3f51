"""The image that an example was cut from has the thing in it, however small."""

from typing import Self

import numpy as np

from likewise.arrays import Floats, Ints
from likewise.ranking.case import Case
from likewise.ranking.pool import Pool
from likewise.ranking.signals.base import Statement

SURE = 0.999


class Origin(Statement):
    name = "origin"

    @classmethod
    def of(cls, case: Case) -> Self | None:
        return cls(case) if case.query.origins else None

    def chances(self, pool: Pool) -> tuple[Floats, float]:
        return SURE * np.isin(pool.rows, self.rows()), 1.0

    def presence(self) -> float:
        return 1

    def rows(self) -> Ints:
        return np.array(list(self.case.query.origins))
