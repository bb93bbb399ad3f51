"""How well an image's description fits the words."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from likewise.arrays import Floats, Ints, looked_up
from likewise.ranking.pool import Pool
from likewise.ranking.signals.base import Reason


@dataclass(frozen=True)
class Description:
    name: ClassVar[str] = "description"

    #: In rising order, and what each gets.
    rows: Ints
    bonuses: Floats
    #: The mean look of the images that fit best, among the encoder's vectors.
    direction: Floats

    def times(self, weight: float) -> "Description":
        return Description(self.rows, self.bonuses * weight, self.direction)

    def __call__(self, pool: Pool) -> Floats:
        return looked_up(self.rows, self.bonuses, pool.rows)

    def probes(self) -> Floats:
        return np.atleast_2d(self.direction)

    def part_probes(self) -> list[Floats]:
        return []

    def reasons(self, image: Pool) -> list[Reason]:
        return []
