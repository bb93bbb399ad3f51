"""Relevant component analysis (Bar-Hillel, Hertz, Shental and Weinshall, 2005)."""

from numpy.typing import ArrayLike

from likewise.common.arrays import Floats
from likewise.learners.base import PairLearner, by_variance, whitener
from likewise.learners.constraints import Constraints


class ShrunkLearner(PairLearner):
    """A learner that inverts a scatter matrix, after adding `shrinkage` times its mean variance."""

    def __init__(
        self,
        n_components: int | None = None,
        *,
        shrinkage: float = 1e-4,
        preprocessor: ArrayLike | None = None,
    ) -> None:
        super().__init__(n_components, preprocessor=preprocessor)
        self.shrinkage = shrinkage


class RCA(ShrunkLearner):
    """Shrinks the directions in which similar points differ. It ignores dissimilar pairs.

    With `n_components` it keeps the directions of constraint-based Fisher analysis.
    """

    needs = ("similar",)

    def _learn(self, given: Constraints) -> Floats:
        group, means, sizes = given.chunklets()
        grouped = sizes[group] > 1
        spread: Floats = (given.points - means[group])[grouped]
        if not len(spread):
            grouped, spread = ~grouped, given.points * 0
        within = spread.T @ spread / len(spread)
        return by_variance(whitener(within, self.shrinkage), given.points[grouped])
