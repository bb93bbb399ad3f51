"""What a signal is."""

from typing import ClassVar, NamedTuple, Self

import numpy as np

from likewise.arrays import Floats, Ints, sigmoid, top
from likewise.ranking.case import Case
from likewise.ranking.pool import Pool
from likewise.ranking.settings import Cues

MOST_REASONS = 5
#: No reading of a request is ever quite ruled out.
LEAST = 1e-3


class Reason(NamedTuple):
    #: "mark", "recalled" or "concept".
    kind: str
    #: Its place among the query's own images, its recalled ones, or the model's concepts.
    place: int
    weight: float


class Signal:
    """Evidence that an image is wanted, in log odds. Marks reweigh it.

    A subclass overrides `evidence`, or else `cues` and `levels` if its weights are to be fitted.
    """

    #: What explanations call it.
    name: ClassVar[str]

    def __init__(self, case: Case) -> None:
        self.case = case

    @classmethod
    def of(cls, case: Case) -> Self | None:
        """None if it has nothing to say about this search."""
        return cls(case)

    def evidence(self, pool: Pool, odds: Floats) -> Floats:
        """What it adds to each image's `odds`, which come from the signals before it."""
        return self.case.weigh(self.cues(pool))

    def cues(self, pool: Pool) -> Cues:
        """Each is about 0 for an image of which the signal has nothing to say."""
        return {}

    def levels(self) -> Cues:
        """The cues that are the same for every image, and so move the border but not the order."""
        return {}

    def presence(self) -> float:
        """The chance that any image is wanted, by this signal alone."""
        return 0

    def probes(self) -> list[Floats]:
        """Directions among the encoder's vectors along which an index finds its images."""
        return []

    def part_probe(self) -> Floats | None:
        """What it looks for in a part, at the length that gives log odds."""
        return None

    def rows(self) -> Ints:
        """The rows for which it has the most evidence, if no probe would find them."""
        return np.zeros(0, int)

    def reasons(self, image: Pool) -> list[Reason]:
        """What lies behind its evidence for one image, the weightiest of each kind first."""
        return []


class Statement(Signal):
    """Something that was said of an image. If it holds, the looks do not matter.

    It comes after the other signals, and answers to the marks in its own way.
    """

    def chances(self, pool: Pool) -> tuple[Floats | float, Floats | float]:
        """The chance that it makes each image wanted; and else, that it leaves the image a hope."""
        raise NotImplementedError

    def evidence(self, pool: Pool, odds: Floats) -> Floats:
        wanted, left = self.chances(pool)
        yes = wanted + (1 - wanted) * left * sigmoid(odds)
        no = (1 - wanted) * (1 - left + left * sigmoid(-odds))
        return np.asarray(np.log(yes) - np.log(no) - odds)

    def _found_by_looks(self) -> float:
        """The chance that the request finds anything if it is all about what pictures show."""
        query, words = self.case.query, self.case.words
        if query.wanted[: query.examples].any():
            return 1
        return max(words.presence if words else 0, LEAST)


def weightiest(kind: str, weights: Floats, least: float = 0) -> list[Reason]:
    best = top(np.abs(weights), MOST_REASONS).tolist()
    return [Reason(kind, n, float(weights[n])) for n in best if abs(weights[n]) >= least]
