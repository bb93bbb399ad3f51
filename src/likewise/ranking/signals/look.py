"""How much an image looks like the examples and the yes marks, and unlike the noes."""

from dataclasses import dataclass
from typing import ClassVar

from likewise.arrays import Floats
from likewise.ranking.model import Model
from likewise.ranking.pool import Pool
from likewise.ranking.signals.base import Reason, weightiest

NOTABLE = 0.01


@dataclass(frozen=True)
class Look:
    name: ClassVar[str] = "look"

    model: Model
    probe: Floats
    #: A row for each of the query's images: its share of the probe.
    shares: Floats

    def __call__(self, pool: Pool) -> Floats:
        return pool.features @ self.probe

    def probes(self) -> Floats:
        return self.model.directions(self.probe)

    def part_probes(self) -> list[Floats]:
        return []

    def reasons(self, image: Pool) -> list[Reason]:
        [features] = image.features
        concepts = (self.probe * features)[self.model.look_width :]
        return weightiest("mark", self.shares @ features) + weightiest("concept", concepts, NOTABLE)
