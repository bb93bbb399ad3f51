"""The hypotheses: "images are wanted above this level, and the border is this soft".

A level is a score in units of the search's best scores. A border above 1 says that nothing fits.
"""

import math

import numpy as np

from likewise.arrays import Floats, Ints

STEP = 0.01
LEVELS = np.arange(-0.3, 2, STEP, dtype=np.float32)
BORDERS, SOFTNESS = (
    grid.ravel().astype(np.float32)
    for grid in np.meshgrid(np.arange(0.08, 1.45, 0.035), (0.025, 0.05, 0.1, 0.17, 0.27))
)
#: The share of marks that are taken to be slips.
SLIPS = 0.06
#: A hypothesis is not exact about large counts: they may be out by this share.
LEEWAY = 0.1

_DEVIATIONS = np.linspace(-8, 8, 1601)
_NORMAL = np.array([math.erfc(-z / math.sqrt(2)) / 2 for z in _DEVIATIONS])


def normal(deviations: Floats) -> Floats:
    """The normal distribution function. SciPy's would cost a first search a tenth of a second."""
    return np.asarray(np.interp(deviations, _DEVIATIONS, _NORMAL), np.float32)


#: (hypotheses, levels): the chance that an image at that level is wanted.
CHANCES = normal((LEVELS - BORDERS[:, None]) / SOFTNESS[:, None])
DOUBTS = CHANCES * (1 - CHANCES)


def bins(levels: Floats) -> Ints:
    """The place in LEVELS that is nearest to each."""
    places: Ints = np.rint((levels - LEVELS[0]) / STEP).clip(0, len(LEVELS) - 1).astype(np.intp)
    return places


def histogram(levels: Floats, weights: Floats | None = None) -> Floats:
    return np.bincount(bins(levels), weights, len(LEVELS)).astype(np.float32)


def at_most(counts: Floats, images: Floats) -> Floats:
    """(hypotheses, counts): the chance that no more are wanted, of a histogram of images."""
    means = CHANCES @ images
    spreads = np.sqrt(DOUBTS @ images + (LEEWAY * means) ** 2 + 0.01)
    return normal((counts + 0.5 - means[:, None]) / spreads[:, None])


def log_likelihood(levels: Floats, verdicts: Floats) -> Floats:
    """Of the marks, under each hypothesis. Each level must be worked out without its own mark."""
    yes, no = (histogram(levels, side.clip(0)) for side in (verdicts, -verdicts))
    return _LOG_YES @ yes + _LOG_NO @ no


_LOG_YES: Floats = np.log(SLIPS + (1 - 2 * SLIPS) * CHANCES)
_LOG_NO: Floats = np.log(1 - SLIPS - (1 - 2 * SLIPS) * CHANCES)
