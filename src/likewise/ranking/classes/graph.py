"""Images joined to their nearest neighbours, so that a label on one spreads through its cluster."""

import numpy as np
from scipy import linalg, sparse

from likewise.arrays import Floats, Ints
from likewise.ranking.ridge import Ridge

NEIGHBOURS = 10
#: A small collection has small clusters, so it gets one neighbour for each so many images.
IMAGES_PER_NEIGHBOUR = 12
#: The share of a value that each step through the graph passes on (α in Zhou and others, 2004).
SPREAD = 0.9
#: A link that only one of its ends has chosen counts this much. Most links between clusters are so.
ONE_SIDED = 0.1
#: A link weighs this power of its cosine, as a share of that to the nearest node.
SHARPNESS = 3
SMOOTHING_STEPS = 25


class Graph:
    """Cosines are taken after the `ridge` has shrunk what the whole collection varies in."""

    def __init__(self, features: Floats, ridge: Ridge) -> None:
        self._ridge, self._nodes = ridge, features / _lengths(features, ridge.discount(features))
        self._degree = int(np.clip(len(features) // IMAGES_PER_NEIGHBOUR, 2, NEIGHBOURS))
        chosen = self._nearest(features, np.arange(len(features)))
        self._closest = chosen.max(1).toarray()
        chosen = (sparse.diags_array(1 / self._closest) @ chosen).power(SHARPNESS)
        links = ONE_SIDED * (chosen + chosen.T) + (1 - 2 * ONE_SIDED) * chosen.minimum(chosen.T)
        scale = sparse.diags_array(links.sum(1).clip(1e-9) ** -0.5)
        self._step = (SPREAD * scale @ links @ scale).astype(np.float32).tocsr()
        identity = sparse.eye_array(len(features), dtype=np.float32)
        reach = _inverse((identity - self._step).toarray())
        reach /= np.linalg.norm(reach, axis=1, keepdims=True)
        #: How far the labels of two nodes go together, from 0 to 1.
        self.kernel: Floats = reach @ reach.T

    def smoothed(self, values: Floats) -> Floats:
        """(nodes, columns): each value as a weighted mean of those around it."""
        total = start = np.c_[values, np.ones(len(values))].astype(np.float32)
        for _ in range(SMOOTHING_STEPS):
            total = start + self._step @ total
        return np.asarray(total[:, :-1] / total[:, -1:])

    def placed(self, features: Floats, nodes: Ints) -> sparse.csr_array:
        """(images, nodes): each image as a mean of nodes. One that is no node has -1 in `nodes`.

        Its shares sum to less than 1 if it is further from them than they are from their nearest.
        """
        inside, outside = np.flatnonzero(nodes >= 0), np.flatnonzero(nodes < 0)
        near = self._nearest(features[outside]).tocoo()
        closeness = (near.data / self._closest[near.col]).clip(max=1) ** SHARPNESS
        shares = near.data**SHARPNESS
        shares *= closeness / np.bincount(near.row, shares)[near.row]
        ends = np.r_[inside, outside[near.row]], np.r_[nodes[inside], near.col]
        weights = np.r_[np.ones(len(inside)), shares].astype(np.float32)
        return sparse.csr_array((weights, ends), (len(nodes), len(self._nodes)))

    def _nearest(self, features: Floats, own: Ints | None = None) -> sparse.csr_array:
        """The cosine of each image with its nearest nodes, less its `own`."""
        discounted = self._ridge.discount(features)
        cosines = discounted / _lengths(features, discounted) @ self._nodes.T
        if own is not None:
            cosines[np.arange(len(own)), own] = -np.inf
        count = min(self._degree, len(self._nodes))
        nearest = np.array([np.argpartition(row, -count)[-count:] for row in cosines], int)
        nearest = nearest.reshape(-1, count)
        weights = np.take_along_axis(cosines, nearest, 1).clip(1e-4)
        starts = count * np.arange(len(features) + 1)
        return sparse.csr_array((weights.ravel(), nearest.ravel(), starts), cosines.shape)


def _lengths(features: Floats, discounted: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", features, discounted).clip(1e-12))[:, None])


def _inverse(positive_definite: Floats) -> Floats:
    """By Cholesky's method, in place. A general inverse would take three times as long."""
    factor, _ = linalg.lapack.spotrf(positive_definite.T, overwrite_a=True)
    upper, _ = linalg.lapack.spotri(factor, overwrite_c=True)
    upper += np.triu(upper, 1).T
    return np.asarray(upper.T)
