"""Train a labelling's classifier from its classes' words, examples and labels.

As in a search, words give a prior and labels update it. Then the images vote as guesses in a ridge
regression on looks, which the labels correct, and which can judge any image.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from likewise.common.arrays import Bools, Floats, Ints, softmax, top
from likewise.ranking.classes.fitted_classifier import Sorter
from likewise.ranking.classes.neighbours import Neighbours
from likewise.ranking.classes.posterior import Labels, Posterior
from likewise.ranking.classes.seeds import Evidence, Seed, evidence, prior
from likewise.ranking.images.model import kernel
from likewise.ranking.images.pool import Pool
from likewise.ranking.ranker import Ranker
from likewise.ranking.ridge import Ridge

#: The weight of a guess in the ridge regression, and of a label in the logistic one.
GUESS_WEIGHT, LABEL_WEIGHT = 4.0, 30.0
#: The logistic regression takes so many labels: those that the guesses alone would miss most.
MOST_WEIGHED = 600
#: It makes so many Newton steps, all with this curvature, so that one inverse serves.
STEPS, CURVATURE = 15, 0.3
#: Suggestions come from so many of the most doubtful nodes.
CONSIDERED = 800


class Classifier:
    """Trains a labelling's classifier, and caches what does not change between rounds.

    The `nodes` are the images that may serve as pseudo-labels, in the order of their rows.
    """

    def __init__(self, ranker: Ranker, nodes: Pool, classes: int) -> None:
        self._ranker, self.nodes, self.near = ranker, nodes, Neighbours(nodes, classes)
        self._centre = nodes.features.mean(0)
        self._centred = nodes.features - self._centre
        self._ridge = Ridge(self._centred, np.full(len(nodes), GUESS_WEIGHT, np.float32))
        self._evidence: dict[tuple[int, bytes], Evidence] = {}

    def fit(self, seeds: Sequence[Seed], labels: Labels) -> "Fit":
        kept, about = self._evidence, (self._ranker, self.nodes, self.near)
        kept = self._evidence = {s.key: kept.get(s.key) or evidence(s, *about) for s in seeds}
        chances = prior([*kept.values()], len(self.nodes), labels.possible.shape[1] - 1)
        posterior = Posterior(chances, self.near, labels)
        return Fit(self, posterior, self._regress(posterior, labels))

    def _regress(self, posterior: Posterior, labels: Labels) -> Sorter:
        """A ridge regression on the guesses, and around that a logistic one on the labels."""
        scores, told = posterior.gain * posterior.guesses, labels.features - self._centre
        probes = self._ridge.discount(GUESS_WEIGHT * scores.T @ self._centred).T
        odds = told @ probes + (levels := scores.mean(0))
        worst = top(np.square(posterior.believed - softmax(odds)).sum(1), MOST_WEIGHED)
        told, odds, believed = told[worst], odds[worst], posterior.believed[worst]
        gram, weights = LABEL_WEIGHT * told @ told.T, np.zeros_like(odds)
        inverse = np.linalg.inv(CURVATURE * gram + np.eye(len(gram), dtype=np.float32))
        for _ in range(STEPS):
            weights += inverse @ (believed - softmax(odds + gram @ weights) - weights)
        probes += LABEL_WEIGHT * told.T @ weights
        return Sorter(probes, levels - self._centre @ probes, posterior.gain)


@dataclass(frozen=True, eq=False)
class Fit:
    classifier: Classifier
    posterior: Posterior
    sorter: Sorter

    @cached_property
    def of_nodes(self) -> Floats:
        return self.sorter.chances(self.classifier.nodes.features)

    def suggest(self, is_open: Bools, k: int) -> Ints:
        """One by one, the open node whose label would settle the most doubt around it."""
        chances, guesses, open_ = self.of_nodes, self.posterior.guesses, np.flatnonzero(is_open)
        # An image matters more to a small class than to a large one.
        stakes = (chances + guesses) @ (chances.sum(0) + 3) ** -0.4
        doubt = (1 - np.einsum("ij,ij->i", chances, guesses)) * stakes
        considered = open_[top(doubt[open_], max(CONSIDERED, k))]
        means, doubt = self.classifier.near.means[considered], doubt[considered]
        shared, chosen = kernel(means, means, self.posterior.sharpness), list[int]()
        reach = shared**2
        for _ in range(min(k, len(considered))):
            gains = reach @ doubt * doubt**2
            gains[chosen] = -1
            chosen.append(best := int(gains.argmax()))
            doubt *= (1 - shared[best]).clip(0)
        return considered[chosen]
