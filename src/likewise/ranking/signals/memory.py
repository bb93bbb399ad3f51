"""What people said of these very images, in earlier searches for the same thing."""

from typing import Self

import numpy as np

from likewise.arrays import Floats, Ints, looked_up
from likewise.ranking.case import Case
from likewise.ranking.pool import OUTSIDE, Pool
from likewise.ranking.signals.base import Signal


class Memory(Signal):
    """The likelihood ratio of a mark that may have been a slip."""

    name = "memory"

    def __init__(self, case: Case) -> None:
        super().__init__(case)
        query = case.query
        rows, verdicts = query.images.rows[query.own :], query.verdicts[query.own :]
        order = np.argsort(rows)[np.count_nonzero(rows == OUTSIDE) :]
        self._rows = rows[order]
        self._ratios = 2 * np.arctanh((1 - 2 * case.settings.slips) * verdicts[order])

    @classmethod
    def of(cls, case: Case) -> Self | None:
        return cls(case) if case.query.recalled else None

    def evidence(self, pool: Pool, odds: Floats) -> Floats:
        # The query's own images are scored as if nothing had been said of them.
        is_told = pool is self.case.query.images
        return looked_up(self._rows, self._ratios, pool.rows) * (not is_told)

    def presence(self) -> float:
        return float((self._ratios > 0).any())

    def rows(self) -> Ints:
        return self._rows.compress(self._ratios > 0)
