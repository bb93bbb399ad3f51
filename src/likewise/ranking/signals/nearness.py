"""How near an image is to single marks. Features of mixed units have no straight borders."""

from dataclasses import dataclass
from typing import ClassVar

from likewise.arrays import Floats
from likewise.ranking.model import Model, kernel
from likewise.ranking.pool import Pool
from likewise.ranking.signals.base import Reason

#: Of the Gaussian kernel, and its weight beside the linear regression.
SHARPNESS, WEIGHT = 4.0, 20.0


@dataclass(frozen=True)
class Nearness:
    name: ClassVar[str] = "nearness"

    model: Model
    #: The features of the images that have voted, and what each adds right beside it.
    voters: Floats
    weights: Floats

    @staticmethod
    def between(model: Model, first: Floats, second: Floats) -> Floats:
        looks = slice(model.look_width)
        return WEIGHT * kernel(first[:, looks], second[:, looks], SHARPNESS)

    def __call__(self, pool: Pool) -> Floats:
        return self.between(self.model, pool.features, self.voters) @ self.weights

    def probes(self) -> Floats:
        return self.model.directions(self.weights @ self.voters)

    def part_probes(self) -> list[Floats]:
        return []

    def reasons(self, image: Pool) -> list[Reason]:
        return []
