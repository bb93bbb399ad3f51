"""What the log says about this very query."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from likewise.arrays import Floats, Ints, looked_up
from likewise.ranking.model import Model
from likewise.ranking.pool import Pool
from likewise.ranking.signals.base import Reason, weightiest


@dataclass(frozen=True)
class Memory:
    name: ClassVar[str] = "memory"

    model: Model
    #: A row for each recalled image: its share of the probe.
    shares: Floats
    #: Their rows, and what each gets on top, since someone has spoken of that very image.
    rows: Ints
    bonuses: Floats

    def __call__(self, pool: Pool) -> Floats:
        order = np.argsort(self.rows)
        bonuses = looked_up(self.rows[order], self.bonuses[order], pool.rows)
        scores: Floats = pool.features @ self.shares.sum(0) + bonuses
        return scores

    def probes(self) -> Floats:
        return self.model.directions(self.shares.sum(0))

    def part_probes(self) -> list[Floats]:
        return []

    def reasons(self, image: Pool) -> list[Reason]:
        bonuses = self.bonuses * (self.rows == image.rows[0])
        return weightiest("recalled", self.shares @ image.features[0] + bonuses)
