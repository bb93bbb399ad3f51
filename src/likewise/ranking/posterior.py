"""Bayes's rule on a search's marks: how far each signal counts, and where the wanted images end.

The fitted weights hold for searches in general. One search differs from them by an unknown offset
and slope, so there is a grid of hypotheses about those two, and one more that nothing is wanted.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from likewise.arrays import Floats, Ints, log_mean_exp, sigmoid
from likewise.ranking.settings import Settings

#: Log odds are rounded to these.
STEP = 0.1
LEVELS = np.arange(-24, 12, STEP)
#: A fit to many searches is flatter than one search is, so the slopes are only steeper.
OFFSETS, SLOPES = (grid.ravel() for grid in np.meshgrid(np.linspace(-6, 6, 49), (1, 1.6, 2.6)))
#: The offset has the heavy tails of Student's t, since some requests are like no other.
PRIOR = (1 + OFFSETS**2 / 4) ** -3.5
PRIOR /= PRIOR.sum()
#: So many sets of weights for the signals are tried, on so many of the latest marks.
DRAWS, LATEST = 512, 300
#: A hypothesis is not exact about large counts: they may be out by this share.
LEEWAY = 0.1
COVERAGE = 0.9
#: No valley counts as deeper than this, so that a few marks can overrule any.
DEEPEST = 5
#: The density of scores is smoothed over about 0.25 in log odds, and is never under this count.
SMOOTHING, SPARSE = np.exp(-(np.linspace(-3, 3, 15) ** 2) / 2), 1.0


class Belief(NamedTuple):
    #: What turns a score into log odds.
    level: float
    #: (hypotheses, levels): the chance that an image with those log odds is wanted.
    curves: Floats
    #: How likely each hypothesis is.
    weights: Floats

    @staticmethod
    def of(
        level: float,
        presence: float,
        unmarked: Floats,
        counts: Floats,
        marks: Floats,
        verdicts: Floats,
        settings: Settings,
    ) -> "Belief":
        """From the images' scores, of which each unmarked one stands for so many `counts`.

        `presence` is the chance that any is wanted, before marks.
        """
        curves = _curves(settings.doubt)
        likelihood = _log_likelihood(curves, marks + level, verdicts, settings)
        depths = _valleys(np.r_[unmarked, marks] + level, np.r_[counts, verdicts > 0])
        borders = -settings.doubt * OFFSETS / steepness(settings.doubt)
        prior = PRIOR * np.interp(borders, LEVELS, depths) ** settings.valley
        weights = np.r_[presence * prior / prior.sum(), 1 - presence] * np.exp(
            likelihood - likelihood.max()
        )
        return Belief(level, curves, weights / weights.sum())

    def chances(self, scores: Floats) -> Floats:
        """The chance that an image with each score is wanted. It never falls as the score rises."""
        curve = np.maximum.accumulate(self.weights @ self.curves).clip(0, 1)
        return np.asarray(np.interp(scores + self.level, LEVELS, curve))

    def how_many(self, scores: Floats, stand_for: Floats | None = None) -> tuple[float, int, int]:
        """How many of these are wanted: the median, and the shortest span with 90% of the chance.

        Each score may stand for several images.
        """
        images = _histogram(scores + self.level, stand_for)
        counts = np.unique(np.geomspace(1, round(images.sum()) + 1, 400).round()) - 1
        means = self.curves @ images
        spreads = np.sqrt((self.curves * (1 - self.curves)) @ images + (LEEWAY * means) ** 2 + 1e-9)
        # The logistic curve stands in for the normal one, which NumPy lacks.
        at_most = sigmoid(1.7 * (counts + 0.5 - means[:, None]) / spreads[:, None])
        at_most[:, 0] = np.exp(np.log1p(-self.curves.clip(max=1 - 1e-9)) @ images)
        reached = np.maximum.accumulate(self.weights @ at_most)
        reached[-1] = 1
        ends = np.searchsorted(reached, np.r_[0, reached[:-1]] + COVERAGE)
        low = np.argmin(np.r_[counts, np.inf][ends] - counts)
        median = np.searchsorted(reached, 0.5, "right")
        return float(counts[median]), int(counts[low]), int(counts[ends[low]])


def reweigh(evidence: Floats, odds: Floats, verdicts: Floats, settings: Settings) -> Floats:
    """What to multiply each signal by: the posterior mean, by importance sampling.

    `evidence` is (signals, marks), and `odds` is what the marked images get with no reweighing.
    """
    evidence, odds, verdicts = evidence[:, -LATEST:], odds[-LATEST:], verdicts[-LATEST:]
    if len(evidence) < 2 or not len(verdicts):
        return np.ones(len(evidence))
    draws = np.random.default_rng(0).normal(size=(len(evidence) + 1, DRAWS // 2))
    offsets, *others = np.hstack([draws, -draws])
    changes = settings.reweighing * np.array(others).T
    moved = odds + np.expm1(changes) @ (evidence - evidence.mean(1, keepdims=True))
    chances = sigmoid(steepness(settings.doubt) * moved + settings.doubt * offsets[:, None])
    yes, no = _logs(chances, settings)
    yeses, noes = _tempered(verdicts, settings)
    likelihood = yes @ yeses + no @ noes
    change = np.average(changes, 0, np.exp(likelihood - likelihood.max()))
    return np.asarray(np.exp(change - change.mean()))  # their common slope is the belief's to find


def log_chance_of_marks(odds: Floats, verdicts: Floats, settings: Settings) -> float:
    """How well some log odds foretold the marks, with whatever offset and slope."""
    likelihood = _log_likelihood(_curves(settings.doubt)[:-1], odds, verdicts, settings)
    return log_mean_exp(likelihood + np.log(PRIOR), 1)


def log_chance_of_any_rate(verdicts: Floats, settings: Settings) -> float:
    """How well they are foretold by one unknown rate of yeses, the same for every image."""
    yes, no = _logs(rates := np.linspace(0, 1, 21), settings)
    yeses, noes = _tempered(verdicts, settings)
    return log_mean_exp(yes * yeses.sum() + no * noes.sum(), len(rates))


def _valleys(odds: Floats, counts: Floats) -> Floats:
    """For each level, how many times as dense the scores get on both sides of it."""
    density = np.convolve(_histogram(odds, counts), SMOOTHING, "same") + SPARSE
    below, above = np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])[::-1]
    return np.asarray((np.minimum(below, above) / density).clip(max=DEEPEST))


@cache
def _curves(doubt: float) -> Floats:
    odds = SLOPES[:, None] * (steepness(doubt) * LEVELS + doubt * OFFSETS[:, None])
    return np.vstack([sigmoid(odds), np.zeros_like(LEVELS)])


def steepness(doubt: float) -> float:
    """Averaging over offsets flattens a logistic curve by this much (MacKay, 1992)."""
    return math.sqrt(1 + math.pi * doubt**2 / 8)


def _log_likelihood(curves: Floats, odds: Floats, verdicts: Floats, settings: Settings) -> Floats:
    places, which = np.unique(_places(odds), return_inverse=True)
    yeses, noes = (np.bincount(which, side) for side in _tempered(verdicts, settings))
    yes, no = _logs(curves[:, places], settings)
    return np.asarray(yes @ yeses + no @ noes)


def _logs(chances: Floats, settings: Settings) -> tuple[Floats, Floats]:
    """The log chance of a yes and of a no, on images that are wanted with these chances."""
    yes = settings.slips + (1 - 2 * settings.slips) * chances
    return np.log(yes), np.log1p(-yes)


def _tempered(verdicts: Floats, settings: Settings) -> list[Floats]:
    """What each mark counts as a yes, and as a no. Many easy yeses do not drown a few noes."""
    sides = verdicts.clip(0), (-verdicts).clip(0)
    return [side / (1 + side.sum() / settings.most_marks) for side in sides]


def _places(odds: Floats) -> Ints:
    return np.asarray(np.rint((odds - LEVELS[0]) / STEP).clip(0, len(LEVELS) - 1), np.intp)


def _histogram(odds: Floats, weights: Floats | None) -> Floats:
    return np.bincount(_places(odds), weights, len(LEVELS)).astype(float)
