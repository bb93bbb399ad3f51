"""How well an image fits the words, by the encoder's own judgement."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

from likewise.arrays import Floats, unit
from likewise.ranking.pool import Pool
from likewise.ranking.signals.base import Reason
from likewise.ranking.signals.best_part import BestPart


@dataclass(frozen=True)
class Words:
    name: ClassVar[str] = "words"

    direction: Floats
    offset: float
    within: BestPart | None = None

    @classmethod
    def standardised(cls, text: Floats, sample: Floats, weights: Floats) -> Self:
        """Counts in the weighted sample's standard deviations, from its mean."""
        scores = sample @ text
        mean = float(weights @ scores)
        spread = max(float(weights @ (scores - mean) ** 2) ** 0.5, 1e-3)
        return cls(text / spread, -mean / spread)

    def with_parts(self, within: BestPart, share: float) -> "Words":
        return replace(self.times(1 - share), within=within.times(share / within.spread))

    def plus(self, offset: float) -> "Words":
        return replace(self, offset=self.offset + offset)

    def times(self, weight: float) -> "Words":
        within = self.within and self.within.times(weight)
        return Words(self.direction * weight, self.offset * weight, within)

    def __call__(self, pool: Pool) -> Floats:
        whole = pool.vectors @ self.direction + self.offset
        return whole + self.within(pool) if self.within else whole

    def probes(self) -> Floats:
        return unit(self.direction[None])

    def part_probes(self) -> list[Floats]:
        return self.within.part_probes() if self.within else []

    def reasons(self, image: Pool) -> list[Reason]:
        return []
