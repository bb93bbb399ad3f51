"""How well an image's best part fits. This alone turns the scores of parts into an image's."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from likewise.arrays import Floats
from likewise.ranking import parts
from likewise.ranking.pool import Pool
from likewise.ranking.signals.base import Reason


@dataclass(frozen=True)
class BestPart:
    name: ClassVar[str] = "parts"

    probe: Floats
    #: The mean and standard deviation of its product with an image's best part, and with the whole.
    usual: Floats
    usual_of_whole: Floats

    @classmethod
    def against(cls, probe: Floats, sample: Pool) -> Self:
        """Counts from the mean of a sample of images that have parts."""
        both = parts.products(sample.parts, probe).max(1), sample.vectors @ probe
        return cls(probe, *(np.array([one.mean(), max(one.std(), 1e-6)]) for one in both))

    @property
    def spread(self) -> float:
        return float(self.usual[1])

    def times(self, weight: float) -> "BestPart":
        return BestPart(self.probe * weight, self.usual * weight, self.usual_of_whole * weight)

    def __call__(self, pool: Pool) -> Floats:
        scores: Floats = parts.products(pool.parts, self.probe).max(1) - self.usual[0]
        # An image without parts stands as far out as its whole does.
        bare, (mean, spread) = ~parts.present(pool.parts), self.usual_of_whole
        scores[bare] = (pool.vectors[bare] @ self.probe - mean) * self.usual[1] / (spread or 1)
        return scores

    def probes(self) -> Floats:
        return np.zeros((0, len(self.probe)), np.float32)

    def part_probes(self) -> list[Floats]:
        return [self.probe]

    def reasons(self, image: Pool) -> list[Reason]:
        return []
