"""A fitted labelling, as plain data that can be stored."""

from dataclasses import dataclass

import numpy as np

from likewise.common.arrays import Floats, softmax
from likewise.ranking.images.pool import Pool


@dataclass(frozen=True, eq=False)
class Sorter:
    """All that is needed to sort images. Its size does not depend on how many there are."""

    #: (features, classes + 1), in log odds. The last column is "none of these".
    probes: Floats
    levels: Floats
    #: The log odds that a score of 1 is worth.
    gain: float

    def __call__(self, pool: Pool) -> Floats:
        return self.chances(pool.features)

    def chances(self, features: Floats) -> Floats:
        """(images, classes + 1), whatever these images were labelled."""
        odds = features @ self.probes + self.levels
        # Scores sum to 1, so one under 0 would give "none" more than the best class leaves.
        odds[:, -1] = np.minimum(odds[:, -1], self.gain - odds[:, :-1].max(1))
        return softmax(odds)
