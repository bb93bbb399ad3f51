"""Update the prior with marks: Gaussian process classification by expectation propagation.

See Rasmussen and Williams (2006), section 3.6. An image's true log odds are the prior's, plus an
offset, plus two slopes, plus a term that like images share. Averaging a logistic curve over a
normal doubt flattens it, by the factor of MacKay (1992).
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from likewise.common.arrays import Floats, Ints, logit, sigmoid, top, unit
from likewise.ranking.images.model import CHUNK, kernel

#: Standard deviations in log odds: of the offset, of the slopes on the prior and on the looks,
#: and of the shared term.
OFFSET, SLOPE, LOOKS, SHARED = 4.0, 0.7, 3.0, 4.8
TRENDS = 3
#: How fast the shared term falls with the cosine between two images.
SHARPNESS = 2.0
#: The prior's slope acts only within about this many log odds of the decision boundary.
NEAR = 6.0
#: The share of marks that are taken to be slips.
SLIPS = 0.05
#: People pick out hits that are plainly right. So the yeses on what matched already count as no
#: more than the number of noes plus PICKED, or unrelated images would become matches.
PICKED = 2
#: The shared term is exact for so many marks. Any further ones act through those, in linear time.
CENTRES, SWEEPS = 200, 20
#: So many images, and so many draws of their log odds, give a count or a suggestion.
CONSIDERED, DRAWS, COVERAGE = 300, 400, 0.9


class Inputs(NamedTuple):
    """What the posterior knows of some images."""

    #: The prior's log odds.
    odds: Floats
    #: The regression's score, as a share of its peak.
    looks: Floats
    features: Floats

    def at(self, places: Ints | slice) -> "Inputs":
        return Inputs(*(column[places] for column in self))


@dataclass(frozen=True, eq=False)
class Posterior:
    #: The marked images' looks, and what turns their kernel into independent functions.
    centres: Floats
    whitening: Floats
    #: Of the weights of the trends and of those functions.
    mean: Floats = field(default_factory=lambda: np.zeros(0))
    covariance: Floats = field(default_factory=lambda: np.zeros(0))
    #: Each marked image's log odds, without its own mark.
    held_out: Floats = field(default_factory=lambda: np.zeros(0))

    @classmethod
    def fit(cls, marked: Inputs, verdicts: Floats) -> Self:
        """A verdict runs from 1, for a sure yes, to -1. One nearer to 0 is more often a slip."""
        count = len(verdicts)
        spaced = np.linspace(0, count - 1, min(count, CENTRES)).round().astype(int)
        centres = unit(marked.features[spaced])
        among = kernel(centres, centres, SHARPNESS) + 1e-3 * np.eye(len(spaced))
        unfitted = cls(centres, SHARED * np.linalg.inv(np.linalg.cholesky(among)).T)
        basis, prior, variance = unfitted._basis(marked)
        unshared = variance - np.square(basis).sum(1)
        honesty, (precision, shift) = (1 - 2 * SLIPS) * verdicts, np.zeros((2, count))
        is_easy = (verdicts > 0) & (marked.odds > 0)
        share = min((PICKED + np.count_nonzero(verdicts < 0)) / max(is_easy.sum(), 1), 1)
        weights = np.where(is_easy, share, 1)
        for _ in range(SWEEPS if count else 1):
            covariance = np.linalg.inv(np.eye(basis.shape[1]) + basis.T * precision @ basis)
            fitted = covariance @ (shift @ basis)
            # The cavity: what all the other marks say of each marked image.
            both = (basis @ covariance * basis).sum(1)
            doubt = both / (1 - precision * both)
            mean = doubt * (basis @ fitted / both - shift)
            flattening = _flattening(doubt + unshared)
            held_out = flattening * (prior + mean)
            # The first two derivatives of each mark's log likelihood give its Gaussian stand-in.
            chance = sigmoid(held_out)
            slope = flattening * honesty * chance * (1 - chance) / (0.5 + honesty * (chance - 0.5))
            bend = slope * (slope - flattening * (1 - 2 * chance))
            # A surprising mark would get no precision, and a run of them would overshoot.
            new = np.maximum(bend / (1 - doubt * bend), slope**2 / 4)
            precision = (precision + weights * new) / 2
            shift = (shift + weights * (new * mean + slope * (1 + doubt * new))) / 2
        return replace(unfitted, mean=fitted, covariance=covariance, held_out=held_out)

    def odds(self, images: Inputs) -> Floats:
        """With no marks, these are the prior's."""
        found = images.odds.copy()
        for start in range(0, len(found) if len(self.centres) else 0, CHUNK):
            basis, prior, variance = self._basis(images.at(slice(start, start + CHUNK)))
            variance -= (basis * (basis - basis @ self.covariance)).sum(1)
            found[start : start + CHUNK] = _flattening(variance) * (prior + basis @ self.mean)
        return found

    def count(
        self, images: Inputs, odds: Floats, stand_for: Floats, presence: float = 1, error: float = 0
    ) -> tuple[float, int, int]:
        """How many are wanted: the median, and the shortest span with 90% of the chance.

        With the chance `presence` the images are wanted by their odds, and else none is.
        `error` is the relative error of a sample that they were drawn from.
        """
        presence = float(sigmoid(odds).max(initial=presence))
        odds = logit(sigmoid(odds) / presence).clip(max=odds.max(initial=0) + 6)
        rng, covariance = np.random.default_rng(0), self._joint(images)
        root = np.linalg.cholesky(covariance + 1e-2 * np.eye(len(odds)))
        noise = rng.standard_normal((DRAWS // 2, len(odds))) @ root.T
        draws = odds / _flattening(covariance.diagonal()) + np.vstack([noise, -noise])
        is_present = np.arange(DRAWS) < presence * DRAWS
        counts = np.sort(_totals(sigmoid(draws), stand_for, rng) * is_present)
        median, span = int(counts[DRAWS // 2]), round(COVERAGE * DRAWS)
        counts = np.sort(np.rint(counts * rng.lognormal(0, error, DRAWS))).astype(int)
        low = np.argmin(counts[span:] - counts[:-span])
        return float(median), min(int(counts[low]), median), max(int(counts[low + span]), median)

    def suggest(self, images: Inputs, odds: Floats, k: int) -> Ints:
        """One by one, the image whose mark would settle the most doubt about all of these."""
        covariance, chances = self._joint(images), sigmoid(odds).clip(1e-9, 1 - 1e-9)
        doubt, chosen = chances * (1 - chances), list[int]()
        for _ in range(min(k, len(odds))):
            flat = _flattening(covariance.diagonal()) ** 2
            # A likely yes is worth more, since it is also a find.
            gains = (doubt**2 * flat) @ covariance**2 * flat * doubt * np.sqrt(chances)
            gains[chosen] = -1
            chosen.append(best := int(gains.argmax()))
            covariance -= np.outer(covariance[best], covariance[best]) * flat[best] / 4
        return np.array(chosen, int)

    def _basis(self, images: Inputs) -> tuple[Floats, Floats, Floats]:
        """The functions whose weights are a priori standard normal; the mean; the variance."""
        slopes = SLOPE * NEAR * np.tanh(images.odds / NEAR), LOOKS * (images.looks - 0.5)
        trends = np.column_stack([np.full(len(images.odds), OFFSET), *slopes])
        variance = np.square(trends).sum(1) + SHARED**2
        shared = kernel(unit(images.features), self.centres, SHARPNESS) @ self.whitening
        return np.hstack([trends, shared]), images.odds / _flattening(variance), variance

    def _joint(self, images: Inputs) -> Floats:
        """The covariance of the images' true log odds."""
        basis, looks = self._basis(images)[0], unit(images.features)
        shared = basis[:, TRENDS:]
        unshared = SHARED**2 * kernel(looks, looks, SHARPNESS) - shared @ shared.T
        return np.asarray(basis @ self.covariance @ basis.T + unshared)


def foretold(odds: Floats, verdicts: Floats) -> float:
    """The log likelihood of some marks under a prior, whatever its offset is."""
    offsets = np.linspace(-3, 3, 25)[:, None]
    chances = sigmoid(odds + OFFSET * offsets)
    each = (
        np.log(0.5 + (1 - 2 * SLIPS) * verdicts * (chances - 0.5)).sum(1) - offsets[:, 0] ** 2 / 2
    )
    return float(np.logaddexp.reduce(each))


def representatives(odds: Floats, counts: Floats) -> tuple[Ints, Floats]:
    """A systematic sample of images, in step with their chances, and how many each stands for."""
    order = top(np.where(counts > 0, odds, -np.inf), int(np.count_nonzero(counts)))
    worth, drawn = (counts * (sigmoid(odds) + 1e-9))[order], np.ones(len(order))
    for _ in range(5 if len(order) > CONSIDERED else 0):
        drawn = np.minimum(worth := worth * CONSIDERED / np.minimum(worth, 1).sum(), 1)
    is_drawn = np.diff(np.floor(np.r_[0, drawn.cumsum()] + 0.5)) > 0
    return order[is_drawn], counts[order[is_drawn]] / drawn[is_drawn]


def sampling_error(odds: Floats, counts: Floats) -> float:
    """The relative standard error of the expected count, where a random sample stands for many."""
    each, is_sampled = counts * sigmoid(odds), counts > 1
    if not is_sampled.any():
        return 0
    variance = each[is_sampled].var() * (1 - 1 / counts[is_sampled]).sum()
    return float(np.sqrt(variance) / max(each.sum(), 1))


def _totals(chances: Floats, stand_for: Floats, rng: np.random.Generator) -> Ints:
    """For each row of chances, a draw of how many images are wanted.

    The images that stand for others get one binomial draw, with the mean and variance of them all.
    """
    own, shared = chances[:, stand_for == 1], chances[:, stand_for != 1]
    mean, square = (shared**power @ stand_for[stand_for != 1] + 1e-9 for power in (1, 2))
    trials = np.ceil(mean**2 / square).clip(1)
    others = rng.binomial(trials.astype(int), (mean / trials).clip(max=1))
    return np.asarray((rng.random(own.shape) < own).sum(1) + others)


def _flattening(variance: Floats) -> Floats:
    return np.asarray((1 + np.pi / 8 * variance) ** -0.5)
