"""Discriminative component analysis (Hoi, Liu, Lyu and Ma, 2006)."""

import numpy as np

from likewise.common.arrays import Floats
from likewise.learners.constraints import Constraints, InvalidInputError
from likewise.learners.rca import ShrunkLearner


class DCA(ShrunkLearner):
    """RCA that also pushes apart the groups which a dissimilar pair separates."""

    def _learn(self, given: Constraints) -> Floats:
        group, means, sizes = given.chunklets()
        rivals = np.unique(np.sort(group[given.dissimilar], axis=1), axis=0)
        gaps = means[rivals[:, 0]] - means[rivals[:, 1]]
        if not gaps.any():
            raise InvalidInputError(
                "Similar pairs chain every dissimilar pair together, so DCA has nothing to "
                "separate. Use CPSL, which does not follow chains."
            )
        spread = (given.points - means[group]) / np.sqrt(sizes[group])[:, None]
        within = spread.T @ spread / max((sizes > 1).sum(), 1)
        within += np.eye(len(within)) * (self.shrinkage * np.trace(within) / len(within) or 1e-12)

        # As in direct LDA: whiten the between-group scatter in its own span, then diagonalise.
        between, axes = np.linalg.eigh(gaps.T @ gaps / len(gaps))
        kept = between > 1e-9 * between[-1]
        span = axes[:, kept] / np.sqrt(between[kept])
        variances, turn = np.linalg.eigh(span.T @ within @ span)
        components: Floats = (span @ turn / np.sqrt(variances.clip(1e-12))).T
        return components
