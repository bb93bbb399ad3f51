"""Mahalanobis metric for clustering (Xing, Ng, Jordan and Russell, 2002)."""

import numpy as np
from numpy.typing import ArrayLike

from likewise.common.arrays import Floats
from likewise.learners.base import by_variance, whitener
from likewise.learners.constraints import Constraints
from likewise.learners.rca import ShrunkLearner


class MMC(ShrunkLearner):
    """Maximises the dissimilar pairs' distances, for a fixed sum of the similar pairs' squares.

    Once the similar pairs are whitened, the constraint is a sphere and the objective is convex
    in the map. So stepping to the normalised gradient always gains, and needs no step size.
    The optimum has low rank; a small `max_iter` stops short of it, which often ranks better.
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        shrinkage: float = 1e-4,
        max_iter: int = 100,
        tol: float = 1e-5,
        preprocessor: ArrayLike | None = None,
    ) -> None:
        super().__init__(n_components, shrinkage=shrinkage, preprocessor=preprocessor)
        self.max_iter = max_iter
        self.tol = tol

    def _learn(self, given: Constraints) -> Floats:
        near = given.differences(given.similar)
        whiten = whitener(near.T @ near / len(near), self.shrinkage)
        far = given.differences(given.dissimilar) @ whiten
        mapping, reached = np.eye(len(whiten)) / np.sqrt(len(whiten)), 0.0
        for _ in range(self.max_iter):
            mapped = far @ mapping.T
            distances = np.linalg.norm(mapped, axis=1)
            if distances.sum() <= reached * (1 + self.tol):
                break
            reached = distances.sum()
            gradient = (mapped / distances.clip(1e-12)[:, None]).T @ far
            mapping = gradient / np.linalg.norm(gradient)
        return by_variance(mapping @ whiten, given.points)
