"""Update the class probabilities with labels: a Gaussian process that allows for errors."""

import math
from typing import NamedTuple

import numpy as np

from likewise.common.arrays import Bools, Floats, Ints, softmax
from likewise.ranking.classes.neighbours import Neighbours
from likewise.ranking.images.model import kernel
from likewise.ranking.marks.posterior import SLIPS

#: The kernel's sharpness, for neighbours at a distance of 1. It grows with this power of the number
#: of classes. Bursts would make distances look too small, so each is taken to be this much larger.
SHARPNESS, FINER, LEAST_DISTANCE = 1.1, 0.3, 0.1
#: The variance of a label that no other image shares.
NOISE = 0.15
#: The kernel is exact for so many labels. Any further ones act through those, in linear time.
CENTRES, SWEEPS = 400, 6
#: A pseudo-count: the prior starts as if it had predicted this many labels correctly.
FORETOLD = 3
#: The log odds that a guess of 1 is usually worth: a constant, and so much times the logarithm of
#: the number of classes. That may be wrong by this share of itself.
GAIN, GAIN_OF_RIVALS, GAIN_DOUBT = 5.0, 2.0, 0.3


class Labels(NamedTuple):
    #: -1 for a picture from outside.
    rows: Ints
    features: Floats
    #: (images, classes + 1): what each may be. That is one class, or all that were not denied.
    possible: Bools
    #: An example was picked for its class, so it says nothing of how good the prior is.
    is_example: Bools


class Posterior:
    """Where a label differs from the prior, like images share the difference.

    Each label counts as far as the prior and the other labels make it likelier than a slip.
    """

    def __init__(self, prior: Floats, near: Neighbours, labels: Labels) -> None:
        (shares, means), possible = near.of(labels.rows, labels.features), labels.possible
        classes, choices = prior.shape[1] - 1, possible.sum(1, keepdims=True, dtype=np.float32)
        likelihoods = np.where(possible, np.float32(1 - SLIPS), SLIPS * choices / classes)
        fair, step = np.flatnonzero(~labels.is_example), len(means) // (CENTRES + 1) + 1
        prior = _covering(prior, shares[fair] @ prior, possible[fair])
        trust = _trust(shares[fair] @ prior, likelihoods[fair])
        prior = trust * prior + (1 - trust) / (classes + 1)
        foretold, centres = shares @ prior, means[::step]

        self.sharpness = SHARPNESS * math.pow(classes, FINER) / (1 + LEAST_DISTANCE - near.usual)
        among = kernel(centres, centres, self.sharpness) + 1e-3 * np.eye(len(centres))
        whitening = np.linalg.inv(np.linalg.cholesky(among)).T.astype(np.float32)
        basis = kernel(means, centres, self.sharpness) @ whitening
        weighed = basis.T / (NOISE + 1 - np.square(basis).sum(1))
        solved = np.linalg.inv(weighed @ basis + np.eye(len(centres), dtype=np.float32)) @ weighed
        own = np.einsum("ij,ji->i", basis, solved)[:, None]

        def held_out() -> Floats:
            """Each labelled image's guess, without its own label."""
            surprise = self.believed - foretold
            return np.asarray(foretold + (basis @ (solved @ surprise) - own * surprise) / (1 - own))

        #: (labels, classes + 1): each labelled image's chances.
        self.believed = _normalised(foretold * possible)
        #: The log odds that a guess of 1 is worth.
        self.gain = _gain(held_out()[fair[::step]], likelihoods[fair[::step]])
        # A class that the prior gives no image must start somewhere: its best label is no slip.
        is_label = possible & (choices == 1)
        unclaimed = np.setdiff1d(np.flatnonzero(is_label[:, :-1].any(0)), prior.argmax(1))
        for _ in range(SWEEPS if len(means) else 0):
            believed = _normalised(softmax(self.gain * held_out()) * likelihoods)
            best = (believed[:, unclaimed] * is_label[:, unclaimed]).argmax(0)
            believed[best] = possible[best]
            self.believed = (self.believed + believed) / 2
        weights = whitening @ (solved @ (self.believed - foretold))
        shared = kernel(near.means, centres, self.sharpness) @ weights
        #: (nodes, classes + 1)
        self.guesses = _normalised((prior + shared).clip(1e-5))
        is_node = np.isin(labels.rows, near.rows)
        self.guesses[np.searchsorted(near.rows, labels.rows[is_node])] = self.believed[is_node]


def _covering(prior: Floats, foretold: Floats, possible: Bools) -> Floats:
    """Words cannot tell whether the classes cover everything. Labels can, by seldom saying "none".

    The odds of "none" are only ever lowered, since raising them would wipe out small classes.
    """
    share = (np.count_nonzero(possible[:, -1]) + 1) / (float(foretold[:, -1].sum()) + 1)
    return _normalised(np.c_[prior[:, :-1], prior[:, -1] * min(share, 1) ** 2])


def _trust(foretold: Floats, likelihoods: Floats) -> float:
    """For what share of the images the prior knows anything, as a posterior mean."""
    trusts, right = np.linspace(0.01, 0.99, 50), (foretold * likelihoods).sum(1)
    each = np.log(np.outer(trusts, right) + np.outer(1 - trusts, likelihoods.mean(1)))
    return float(softmax(each.sum(1) + FORETOLD * np.log(trusts)) @ trusts)


def _gain(held_out: Floats, likelihoods: Floats) -> float:
    """The log odds that a guess of 1 is worth. It is lower if labels predict each other badly."""
    usual, shares = GAIN + GAIN_OF_RIVALS * math.log(held_out.shape[1]), np.linspace(0, 1.2, 9)
    each = (softmax(float(usual * share) * held_out) * likelihoods for share in shares)
    fits = np.array([np.log(chances.sum(1)).sum() for chances in each])
    return usual * float(softmax(fits - ((shares - 1) / GAIN_DOUBT) ** 2 / 2) @ shares)


def _normalised(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum(1, keepdims=True), np.float32)
