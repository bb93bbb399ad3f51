"""What the classes' words, or else their examples, say of each image before labels spread."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from likewise.arrays import Floats, softmax, top, unit
from likewise.ranking.classes.graph import Graph
from likewise.ranking.likeness import KIND
from likewise.ranking.pool import NO_REST, Pool
from likewise.ranking.query import Text
from likewise.ranking.ranker import Ranker

#: The best few images of a class without words lie at its peak.
PEAK = 10
#: The log odds of an image in a class that has neither words nor an image.
UNKNOWN = -10.0
#: A class ends at this logit of its words: a share of their peak, and a constant.
BORDER = 0.7, -3.6
#: For a class without words, the log odds between a stranger and the peak of its looks.
LOOKS = 6.0
#: How far the classes are drawn toward one size, from 0 to 1, and in how many steps.
BALANCE, BALANCING_STEPS = 0.5, 8


class Seed(NamedTuple):
    """What a class starts from. One that was merged from several has a seed for each."""

    label: int
    text: Text | None
    #: The features of its examples, or of the first images that were given its label.
    examples: Floats

    @property
    def key(self) -> tuple[int, bytes]:
        return self.label, (self.text.vector if self.text else self.examples).tobytes()


class Prior:
    def __init__(self, ranker: Ranker, graph: Graph, nodes: Pool) -> None:
        self._ranker, self._graph, self._nodes = ranker, graph, nodes
        self._odds: dict[tuple[int, bytes], tuple[Floats, float]] = {}
        self._last: tuple[object, Floats] | None = None

    def odds(self, seeds: Sequence[Seed], classes: int) -> Floats:
        """(nodes, classes + 1): log odds against the last column, which is none of the classes."""
        key = classes, [seed.key for seed in seeds]
        if (last := self._last) and last[0] == key:
            return last[1]
        known = self._odds = {s.key: self._odds.get(s.key) or self._of(s) for s in seeds}
        odds, presence = np.full((len(self._nodes), classes + 1), UNKNOWN, "f4"), np.zeros(classes)
        for seed in seeds:
            column, chance = known[seed.key]
            odds[:, seed.label] = np.maximum(odds[:, seed.label], column + np.log(chance + 1e-9))
            presence[seed.label] = max(presence[seed.label], chance)
        odds[:, -1] = 0
        odds += self._balancing(odds, presence)
        self._last = key, odds
        return odds

    def _of(self, seed: Seed) -> tuple[Floats, float]:
        """Each node's log odds if the collection holds the class, and the chance that it does."""
        if seed.text:
            fit = self._ranker.words(lambda _: (self._nodes, NO_REST), seed.text)
            fits = self._smoothed(fit.fits(self._nodes))
            peak = float(softmax(fits) @ fits)
            border = BORDER[0] * peak + BORDER[1]
            return fits - border, fit.expectation
        if not len(seed.examples):
            return np.full(len(self._nodes), UNKNOWN), 0
        looks = self._smoothed(self._nodes.features @ unit(seed.examples.mean(0)))
        peak = float(looks[top(looks, min(PEAK, len(looks) // 10 + 1))].mean())
        expected = self._expected(seed.examples)
        presence = float(np.clip(peak / expected, 0, 1))
        return LOOKS * (looks / max(peak, expected) - 0.5), presence

    def _expected(self, examples: Floats) -> float:
        """How like its examples an image of the class is: as like as they are to each other.

        They may be shots of one moment, so it need be no more than near neighbours usually are.
        """
        usual = self._ranker.likeness.usual
        if len(examples) < 2:
            return KIND * usual
        others = unit(examples.sum(0) - examples)
        return float(np.clip(np.einsum("ij,ij->i", examples, others).mean(), 0.1, usual))

    def _smoothed(self, values: Floats) -> Floats:
        """An image's own evidence counts as much as that of its cluster."""
        return (values + self._graph.smoothed(values[:, None])[:, 0]) / 2

    def _balancing(self, odds: Floats, presence: Floats) -> Floats:
        """A bias for each class, which takes it part of the way to the usual size (Sinkhorn).

        Without it, the class with the luckier words takes the images of its close cousins too.
        """
        bias = np.zeros(odds.shape[1], np.float32)
        for _ in range(BALANCING_STEPS):
            sizes = np.log(softmax(odds + bias).sum(0)[:-1] + 1)
            usual = np.average(sizes, weights=presence + 1e-9)
            bias[:-1] = BALANCE * presence * (bias[:-1] + usual - sizes)
        return bias
