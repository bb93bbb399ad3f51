"""A nearest-neighbour graph, which smooths each image's features over its neighbours."""

import numpy as np
from scipy import sparse

from likewise.common.arrays import Floats, Ints, unit
from likewise.ranking.images.pool import Pool
from likewise.ranking.ridge import Ridge

#: Neighbours per node, itself included: at most half a mean class, and a tenth of the nodes.
NEIGHBOURS = 10
#: The weight of a neighbour whose own neighbours are all nearer, as those of another kind are.
ONE_SIDED = 0.1
#: A direction with this multiple of the mean variance is halved, to separate similar classes.
HALVED = 20.0


class Neighbours:
    def __init__(self, nodes: Pool, classes: int) -> None:
        weight = min(nodes.features.shape) / HALVED / len(nodes)
        self._ridge = Ridge(nodes.features, np.full(len(nodes), weight, np.float32))
        self.rows, self._looks = nodes.rows, unit(self._ridge.discount(nodes.features))
        self._count = min(NEIGHBOURS, len(nodes) // max(2 * classes, 10) + 1)
        nearest, cosines = self._nearest(self._looks)
        self._reach = cosines.min(1)
        #: The cosine that a node usually has with its furthest neighbour.
        self.usual = float(np.median(self._reach))
        #: (nodes, nodes): each one's shares of its neighbours, which sum to 1.
        self.shares = _shares(self._weighed(nearest, cosines))
        self.means = unit(self.shares @ self._looks)

    def of(self, rows: Ints, features: Floats) -> tuple[sparse.csr_array, Floats]:
        """The shares of the nodes that stand for each image, and its mean. A node is itself."""
        is_new, count = ~np.isin(rows, self.rows), len(self.rows)
        looks = unit(self._ridge.discount(features[is_new]))
        places = np.searchsorted(self.rows, rows)
        weights, means = self._weighed(*self._nearest(looks)), self.means[places * ~is_new]
        # Only mutual neighbours are averaged in, since an outlier's nearest nodes are unlike it.
        means[is_new] = unit(looks + (weights == 1) @ self._looks)
        places[is_new] = count + np.arange(len(looks))
        shares = sparse.vstack([sparse.eye_array(count, dtype="f4"), _shares(weights)], "csr")
        return shares[places], means

    def _nearest(self, looks: Floats) -> tuple[Ints, Floats]:
        cosines, nearest = looks @ self._looks.T, np.empty((len(looks), self._count), int)
        for its, row in zip(nearest, cosines, strict=True):
            its[:] = np.argpartition(row, -self._count)[-self._count :]
        return nearest, np.take_along_axis(cosines, nearest, 1)

    def _weighed(self, nearest: Ints, cosines: Floats) -> sparse.csr_array:
        is_mutual = cosines >= self._reach[nearest] - 1e-5
        weights = np.where(is_mutual, 1, np.float32(ONE_SIDED)).ravel()
        starts = self._count * np.arange(len(nearest) + 1)
        return sparse.csr_array((weights, nearest.ravel(), starts), (len(nearest), len(self.rows)))


def _shares(weights: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array(weights / weights.sum(1)[:, None])
