"""From labels to a class for every image.

Where a label differs from the prior, a Gaussian process spreads the difference through the graph.
Its nodes then vote as guesses in a ridge regression, which can judge any image.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from likewise.arrays import Bools, Floats, Ints, looked_up, softmax, top
from likewise.ranking.classes.graph import Graph
from likewise.ranking.classes.prior import Prior, Seed
from likewise.ranking.pool import Pool
from likewise.ranking.ranker import Ranker
from likewise.ranking.ridge import Ridge

#: Of more labels than this, those that the prior foretold worst are spread.
MOST_SPREAD = 600
#: So many nodes are weighed for each suggestion.
CONSIDERED = 40
#: Even a sure guess may be of a class that nobody has named.
LEAST_DOUBT = 0.01
#: A class without an image is looked for among so many of the nodes that fit it best.
LOOKED_FOR = 5
#: The chance of a label that no reading of the words foretells.
SLIPS = 0.01
#: What the prior's log odds are multiplied by. If it doubts too much, labels that merely confirm it
#: come as a surprise, and spread to the class's cousins.
TRUST = 1.5
#: The standard deviation of the shift that labels give to the log odds of "none of these".
ROOM = 1.5
#: The variance of a label that its neighbours do not share.
NOISE = 0.1
#: The weights of a guess and of a label in the regression, whose penalty is 1.
GUESS_WEIGHT, LABEL_WEIGHT = 10.0, 50.0
#: The log odds that the regression's whole range is worth: a constant, and so much times the
#: logarithm of the number of classes, since each rival takes some of the chance.
SHARPNESS = 4.0, 1.6


class Labels(NamedTuple):
    #: -1 for a picture from outside.
    rows: Ints
    features: Floats
    #: (images, classes + 1): what each may be. That is one class, or all that were not denied.
    possible: Bools
    #: An example was picked for its class, so it says nothing of how common that is.
    is_example: Bools


class Classifier:
    """What a labelling keeps between its rounds. The `nodes` are in the order of their rows."""

    def __init__(self, ranker: Ranker, nodes: Pool) -> None:
        self.nodes, self.graph = nodes, Graph(nodes.features, ranker.ridge)
        self.prior = Prior(ranker, self.graph, nodes)
        self.centre = nodes.features.mean(0)
        self.centred = nodes.features - self.centre
        self.ridge = Ridge(self.centred, np.full(len(nodes), GUESS_WEIGHT, "f4"))

    def fit(self, seeds: Sequence[Seed], labels: Labels) -> "Fit":
        return Fit(self, self.prior.odds(seeds, labels.possible.shape[1] - 1), labels)


class Fit:
    def __init__(self, classifier: Classifier, odds: Floats, labels: Labels) -> None:
        self._classifier, self._odds, self._labels = classifier, odds, labels
        graph, nodes = classifier.graph, classifier.nodes
        places = np.arange(1, len(nodes) + 1, dtype=np.float32)
        self._nodes = looked_up(nodes.rows, places, labels.rows).astype(int) - 1
        placed = graph.placed(labels.features, self._nodes)
        prior, fair = softmax(TRUST * odds), np.flatnonzero(~labels.is_example)
        prior = _with_room_for_none(prior, placed[fair], labels.possible[fair], ROOM)
        foretold = _shares(placed @ prior + 1e-20)
        self._targets = _shares((foretold + 1e-9) * labels.possible)
        surprise = self._targets - foretold
        self._spread = spread = np.sort(top(np.abs(surprise).sum(1), MOST_SPREAD))
        self._reach = placed[spread] @ graph.kernel
        among = placed[spread] @ self._reach.T
        among[np.diag_indices_from(among)] = 1 + NOISE
        self._inverse = np.linalg.inv(among)
        self._weights = self._inverse @ surprise[spread]
        self._guesses = _shares((prior + self._reach.T @ self._weights).clip(1e-4))
        self._guesses[self._nodes[self._nodes >= 0]] = self._targets[self._nodes >= 0]
        self._probes, self._levels = self._regress(_shares(self._guesses**2))

    def _regress(self, guesses: Floats) -> tuple[Floats, Floats]:
        """The labels come in as a correction of the fit to the guesses, by Woodbury's identity."""
        classifier, levels = self._classifier, guesses.mean(0)
        ridge = classifier.ridge
        probes = ridge.discount(GUESS_WEIGHT * guesses.T @ classifier.centred)
        told = self._labels.features[self._spread] - classifier.centre
        discounted = ridge.discount(told)
        gram = discounted @ told.T + np.eye(len(told), dtype="f4") / LABEL_WEIGHT
        missed = self._targets[self._spread] - levels - told @ probes.T
        probes += np.linalg.solve(gram, missed).T @ discounted
        return probes.T, levels - probes @ classifier.centre

    def chances(self, features: Floats) -> Floats:
        """(images, classes + 1), whatever these images were labelled."""
        least, more = SHARPNESS
        sharpness = least + more * math.log(len(self._levels))
        return softmax(sharpness * (features @ self._probes + self._levels))

    @cached_property
    def of_nodes(self) -> Floats:
        return self.chances(self._classifier.nodes.features)

    def suggest(self, is_open: Bools, k: int) -> Ints:
        """The open nodes whose labels would settle the most doubt around them."""
        kernel, chances = self._classifier.graph.kernel, self.of_nodes
        variance = 1 - np.einsum("ij,ij->j", self._inverse @ self._reach, self._reach)
        doubt = 1 + LEAST_DOUBT - np.einsum("ij,ij->i", chances, self._guesses)
        # An image matters more to a small class than to a large one.
        stakes = (chances + self._guesses) @ (chances.sum(0) + 3) ** -0.5
        doubt = (doubt * stakes * variance.clip(1e-3)).astype(np.float32)
        sought = self._sought(is_open)[: (k + 2) // 3]
        open_ = np.setdiff1d(np.flatnonzero(is_open), sought)
        considered = open_[top(doubt[open_] * (kernel @ doubt)[open_], CONSIDERED * min(k, 25) + k)]
        reach, chosen = kernel[considered] ** 2, list[int]()
        while len(chosen) < min(k, len(sought) + len(considered)):
            if len(chosen) < len(sought):
                chosen.append(sought[len(chosen)])
            else:
                gains = np.where(np.isin(considered, chosen), -1, reach @ doubt * doubt[considered])
                chosen.append(int(considered[gains.argmax()]))
            doubt *= (1 - kernel[chosen[-1]]).clip(0)
        return np.array(chosen, int)

    def _sought(self, is_open: Bools) -> list[int]:
        """For each class that no image has, by label or by guess, its likeliest open node."""
        possible = self._labels.possible
        found = np.r_[self.of_nodes.argmax(1), possible[possible.sum(1) == 1].argmax(1)]
        lacking = np.setdiff1d(np.arange(possible.shape[1] - 1), found)
        best = (top(odds, LOOKED_FOR) for odds in self._odds.T[lacking] if np.ptp(odds))
        return list(dict.fromkeys(int(n) for its in best for n in its[is_open[its]][:1]))

    def left_out(self) -> tuple[Ints, Floats]:
        """The places of the labels that were spread, and each one's chances without itself."""
        chances = self._targets[self._spread] - self._weights / self._inverse.diagonal()[:, None]
        return self._spread, _shares(chances.clip(1e-4))


def _with_room_for_none(
    prior: Floats, placed: sparse.csr_array, possible: Bools, spread: float
) -> Floats:
    """Words cannot tell whether the classes cover everything. The labels can, all together.

    The log odds of "none of these" move by their likeliest amount, under a normal prior.
    """
    foretold, shifts = placed @ prior + 1e-20, spread * np.linspace(-4, 4, 81)
    allowed, factors = foretold * possible, np.exp(shifts)[:, None]
    right = allowed[:, :-1].sum(1) + factors * allowed[:, -1]
    total = foretold[:, :-1].sum(1) + factors * foretold[:, -1]
    fit = np.log(right / total + SLIPS).sum(1) - (shifts / spread) ** 2 / 2
    return _shares(prior * np.r_[np.ones(prior.shape[1] - 1), factors[fit.argmax()]])


def _shares(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum(1, keepdims=True), np.float32)
