"""How well an image fits the words, by the encoder's own judgement."""

from dataclasses import dataclass
from typing import ClassVar, Self

from likewise.arrays import Floats, unit
from likewise.ranking.pool import Pool
from likewise.ranking.signals.base import Reason


@dataclass(frozen=True)
class Words:
    name: ClassVar[str] = "words"

    direction: Floats
    offset: float

    @classmethod
    def standardised(cls, text: Floats, sample: Floats, weights: Floats) -> Self:
        """Counts in the weighted sample's standard deviations, from its mean."""
        scores = sample @ text
        mean = float(weights @ scores)
        spread = max(float(weights @ (scores - mean) ** 2) ** 0.5, 1e-3)
        return cls(text / spread, -mean / spread)

    def times(self, weight: float) -> "Words":
        return Words(self.direction * weight, self.offset * weight)

    def __call__(self, pool: Pool) -> Floats:
        return pool.vectors @ self.direction + self.offset

    def probes(self) -> Floats:
        return unit(self.direction[None])

    def reasons(self, image: Pool) -> list[Reason]:
        return []
