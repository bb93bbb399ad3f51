"""What an image loses for showing what must not show."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from likewise.arrays import Floats, Ints
from likewise.ranking.pool import Pool
from likewise.ranking.signals.base import Reason
from likewise.ranking.signals.words import Words


@dataclass(frozen=True)
class Without:
    name: ClassVar[str] = "without"

    #: Where this is 0 or less, the thing does not show, and from 1 on it surely does.
    shows: Words
    #: The rows whose descriptions say that it does.
    rows: Ints
    penalty: float

    def __call__(self, pool: Pool) -> Floats:
        sure: Floats = np.maximum(self.shows(pool).clip(0, 1), np.isin(pool.rows, self.rows))
        return -self.penalty * sure

    def probes(self) -> Floats:
        return np.zeros((0, len(self.shows.direction)), np.float32)

    def part_probes(self) -> list[Floats]:
        return []

    def reasons(self, image: Pool) -> list[Reason]:
        return []
