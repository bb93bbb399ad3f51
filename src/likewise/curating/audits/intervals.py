"""Confidence intervals for an audit's figures, from a stratified random sample.

One stratum alone gets the exact hypergeometric interval. Several are melded (Fay, Proschan and
Brittain, 2015): each gives a pessimistic and an optimistic distribution of its count of yeses.

Someone who goes on until they like the result gets a new chance of a fluke at each look. So the
chance of a miss is divided by the square of the look's number, which keeps the sum of them small.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from likewise.common.arrays import Floats

COVERAGE, DRAWS = 0.9, 20_000
#: A figure from the count of yeses in each stratum. It is NaN where it has no meaning.
Figure = Callable[[Sequence[Floats]], Floats]


@dataclass(frozen=True)
class Share:
    """The share of yeses in the first stratum, together with some images `known` to be yeses."""

    size: int
    known: int = 0

    def __call__(self, yeses: Sequence[Floats]) -> Floats:
        return (self.known + yeses[0]) / (self.known + self.size)


@dataclass(frozen=True)
class Recall:
    """The share of all the yeses that are `known`, or are in the first stratum."""

    known: int

    def __call__(self, yeses: Sequence[Floats]) -> Floats:
        found = self.known + yeses[0]
        return np.asarray(found / (found + sum(yeses[1:])))


class Tally(NamedTuple):
    """The answers from one stratum."""

    size: int
    yes: int = 0
    no: int = 0
    #: Images that were passed over. They may be the hard ones, so they count at their worst.
    skipped: int = 0

    @property
    def drawn(self) -> int:
        return self.yes + self.no + self.skipped

    @property
    def expected(self) -> float:
        return self.size * (self.yes / (self.yes + self.no) if self.yes + self.no else 0.5)

    def counts(self, rng: np.random.Generator, *, high: bool) -> Floats:
        """Draws of its count of yeses, as if one more answer had been a yes, or else a no."""
        yes = self.yes + self.skipped * high
        sides = yes + high, self.drawn - yes + (not high)
        shares = rng.beta(*sides, DRAWS) if min(sides) else np.full(DRAWS, float(high))
        return np.asarray(yes + rng.binomial(self.size - self.drawn, shares), float)

    def grown(self, factor: float) -> "Tally":
        """With so many times the answers, in the same proportions."""
        answers = min(round(factor * max(self.yes + self.no, 1)), self.size)
        yes = round(answers * self.expected / max(self.size, 1))
        return Tally(self.size, yes, answers - yes)


def interval(
    tallies: Sequence[Tally], figure: Figure, rises: Sequence[bool], look: int = 1
) -> tuple[float, float, float]:
    """The estimate and its two limits. `rises` says whether a stratum's yeses raise the figure."""
    return _interval(tuple(tallies), figure, tuple(rises), look)


@lru_cache(1024)
def _interval(
    tallies: tuple[Tally, ...], figure: Figure, rises: tuple[bool, ...], look: int
) -> tuple[float, float, float]:
    """The draws are slow, and each report of an audit asks for the same dozens of intervals."""
    rng, tail, ends = np.random.default_rng(0), (1 - COVERAGE) / 2 / look**2, []
    with np.errstate(invalid="ignore"):
        for is_upper in (False, True):
            each = zip(tallies, rises, strict=True)
            draws = figure([tally.counts(rng, high=is_upper == up) for tally, up in each])
            draws = np.nan_to_num(draws, nan=is_upper)
            ends.append(float(np.quantile(draws, abs(is_upper - tail), method="nearest")))
        [expected] = np.nan_to_num(figure([np.array([t.expected]) for t in tallies]), nan=1)
    return min(max(float(expected), ends[0]), ends[1]), ends[0], ends[1]


def answers_to_halve(
    tallies: Sequence[Tally], figure: Figure, rises: Sequence[bool], look: int = 1
) -> int:
    """About how many more answers like these would make the interval half as wide."""

    def width(some: Sequence[Tally], look: int) -> float:
        _, low, high = interval(some, figure, rises, look)
        return high - low

    aim, grown, factor = width(tallies, look) / 2, tallies, 1.0
    while width(grown, look + 1) > aim and any(t.yes + t.no < t.size for t in grown):
        factor *= 1.2
        grown = [tally.grown(factor) for tally in tallies]
    return sum(new.yes + new.no - old.yes - old.no for old, new in zip(tallies, grown, strict=True))
