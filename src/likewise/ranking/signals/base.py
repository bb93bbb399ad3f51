"""What a signal is."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from likewise.arrays import Floats, top
from likewise.ranking.pool import Pool

MOST_REASONS = 5


class Reason(NamedTuple):
    #: "mark", "recalled" or "concept".
    kind: str
    #: Its place among the query's own images, its recalled ones, or the model's concepts.
    place: int
    weight: float


class Signal(Protocol):
    name: ClassVar[str]

    def __call__(self, pool: Pool) -> Floats:
        """What it adds to each image's score."""

    def probes(self) -> Floats:
        """Directions among the encoder's vectors along which it is high."""

    def part_probes(self) -> list[Floats]:
        """The same among the vectors of parts, each as long as it is weighty."""

    def reasons(self, image: Pool) -> list[Reason]:
        """What lies behind its value for one image, the weightiest of each kind first."""


class Score(NamedTuple):
    signals: Sequence[Signal]

    def __call__(self, pool: Pool) -> Floats:
        nothing: Floats = np.zeros(len(pool), np.float32)
        return sum((signal(pool) for signal in self.signals), nothing)

    def part_probe(self) -> Floats | None:
        """What it looks for in a part, if it looks at parts."""
        probes = [probe for signal in self.signals for probe in signal.part_probes()]
        return np.sum(probes, 0) if probes else None


def weightiest(kind: str, weights: Floats, least: float = 0) -> list[Reason]:
    best = top(np.abs(weights), MOST_REASONS).tolist()
    return [Reason(kind, n, float(weights[n])) for n in best if abs(weights[n]) >= least]
