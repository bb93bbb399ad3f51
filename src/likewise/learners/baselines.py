"""The two distances that learn nothing from the pairs."""

import numpy as np

from likewise.common.arrays import Floats
from likewise.learners.base import PairLearner, by_variance
from likewise.learners.constraints import Constraints


class Euclidean(PairLearner):
    """The distance as it is. With `n_components`, along the principal axes."""

    needs = ()

    def _learn(self, given: Constraints) -> Floats:
        identity = np.eye(given.points.shape[1])
        return identity if self.n_components is None else by_variance(identity, given.points)


class Mahalanobis(PairLearner):
    """Whitens the covariance of all points, plus 0.01 on its diagonal as in the CPSL paper."""

    needs = ()

    def _learn(self, given: Constraints) -> Floats:
        centred = given.points - given.points.mean(0)
        variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
        whitened: Floats = (axes / np.sqrt(variances + 0.01)).T[::-1]
        return whitened
