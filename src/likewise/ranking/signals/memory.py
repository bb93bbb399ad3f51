"""What earlier searches by the same words wanted."""

from dataclasses import dataclass
from typing import ClassVar

from likewise.arrays import Floats
from likewise.ranking.model import Model
from likewise.ranking.pool import Pool
from likewise.ranking.signals.base import Reason, weightiest

NOTABLE = 0.01


@dataclass(frozen=True)
class Memory:
    name: ClassVar[str] = "memory"

    model: Model
    probe: Floats
    #: How far each of the model's phrases stands for the query's words, from 0 to 1.
    recalled: Floats

    def __call__(self, pool: Pool) -> Floats:
        return pool.features @ self.probe

    def probes(self) -> Floats:
        return self.model.directions(self.probe)

    def reasons(self, image: Pool) -> list[Reason]:
        return weightiest("phrase", self.recalled, NOTABLE)
