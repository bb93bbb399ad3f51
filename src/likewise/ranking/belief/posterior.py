"""From the weight of each hypothesis to chances and counts."""

from typing import NamedTuple

import numpy as np

from likewise.arrays import Floats
from likewise.ranking.belief import hypotheses
from likewise.ranking.belief.cues import Cues
from likewise.ranking.belief.hypotheses import CHANCES, LEVELS

COVERAGE = 0.9


class Belief(NamedTuple):
    cues: Cues
    #: How likely each hypothesis is. They sum to one.
    weights: Floats

    def chances(self, scores: Floats) -> Floats:
        """The chance that an image with each score is wanted. It never falls as the score rises."""
        curve = np.maximum.accumulate(self.weights @ CHANCES).clip(0, 1)
        return np.asarray(np.interp(scores / self.cues.peak, LEVELS, curve))

    def how_many(self, scores: Floats, stand_for: Floats | None = None) -> tuple[float, int, int]:
        """How many of these are wanted: the mean, and the shortest span that has 90% of the chance.

        Each score may stand for several images.
        """
        images = hypotheses.histogram(scores / self.cues.peak, stand_for)
        total = round(float(images.sum()))
        counts = np.unique(np.geomspace(1, total + 1, 400).round()) - 1
        reached = self.weights @ hypotheses.at_most(counts, images)
        reached[-1] = 1
        ends = np.searchsorted(reached, np.r_[0, reached[:-1]] + COVERAGE)
        best = np.argmin(np.r_[counts, np.inf][ends] - counts)
        low, high = int(counts[best]), int(counts[ends[best]])
        return float(np.clip(self.weights @ CHANCES @ images, low, high)), low, high
