"""Information-theoretic metric learning (Davis, Kulis, Jain, Sra and Dhillon, 2007)."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize

from likewise.common.arrays import Floats
from likewise.learners.base import PairLearner, by_variance
from likewise.learners.constraints import Constraints


class ITML(PairLearner):
    """Stays near the Euclidean distance, while it keeps similar pairs near and others far.

    `bounds` are the squared distances that similar pairs should stay below and dissimilar ones
    above; by default the 5th and 95th percentile of all pairs'. `gamma` prices a broken bound.

    At the optimum a slack variable is its pair's distance or its bound. Substituting that leaves
    a smooth problem without constraints, which L-BFGS solves in place of Bregman projections.
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        gamma: float = 1.0,
        bounds: tuple[float, float] | None = None,
        max_iter: int = 200,
        preprocessor: ArrayLike | None = None,
    ) -> None:
        super().__init__(n_components, preprocessor=preprocessor)
        self.gamma = gamma
        self.bounds = bounds
        self.max_iter = max_iter

    def _learn(self, given: Constraints) -> Floats:
        gaps = given.differences(np.concatenate([given.similar, given.dissimilar]))
        is_similar = np.arange(len(gaps)) < len(given.similar)
        squares = (gaps**2).sum(1)
        gaps, is_similar, squares = gaps[squares > 0], is_similar[squares > 0], squares[squares > 0]
        width = gaps.shape[1]
        if not len(gaps):
            return np.eye(width)
        near, far = np.percentile(squares, (5, 95)) if self.bounds is None else self.bounds
        gaps = gaps / np.sqrt(np.where(is_similar, near, far))[:, None]

        # In these coordinates the loss curves about equally in every direction.
        curvature, axes = np.linalg.eigh(np.eye(width) + self.gamma * gaps.T @ gaps)
        basis = axes / np.sqrt(curvature)
        gaps = gaps @ basis

        def loss(flat: Floats) -> tuple[float, Floats]:
            mapping = flat.reshape(width, width)
            mapped = gaps @ mapping.T
            ratio = np.einsum("ij,ij->i", mapped, mapped)
            ratio = np.where(is_similar, ratio.clip(1), ratio.clip(1e-12, 1))
            drift = (mapping**2 / curvature).sum() - 2 * np.linalg.slogdet(mapping)[1]
            slack = (ratio - np.log(ratio) - 1).sum()
            gradient = mapping / curvature - np.linalg.inv(mapping).T
            gradient += self.gamma * (mapped * (1 - 1 / ratio)[:, None]).T @ gaps
            return drift + self.gamma * slack, 2 * gradient.ravel()

        start = np.diag(np.sqrt(curvature)).ravel()
        options = {"maxiter": self.max_iter, "ftol": 1e-7}
        best = minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x
        return by_variance(best.reshape(width, width) @ basis.T, given.points)
