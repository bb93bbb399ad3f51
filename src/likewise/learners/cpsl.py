"""Conjunctive patches subspace learning (Zhang, Wang and Lin, 2012)."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

from likewise.common.arrays import Floats, Ints, top
from likewise.learners.base import PairLearner
from likewise.learners.constraints import Constraints, InvalidInputError

BATCH = 1000
GRAM_RIDGE = 1e-3  # of the trace; a point's neighbours may be linearly dependent


class CPSL(PairLearner):
    """An orthonormal subspace that serves three kinds of local patch at once.

    Discriminative: a point is near its `n_similar` nearest similar points (k₁ in the paper) and,
    weighted by `margin_weight` (γ), far from its `n_dissimilar` nearest dissimilar ones (k₂).
    Geometric, weighted by `geometry_weight` (β₁): those similar points still reconstruct it.
    Weakly similar, weighted by `unlabelled_weight` (β₂): every point stays near its
    `n_neighbours` nearest (k₃), by a heat kernel of width `bandwidth` (δ).

    Rows of `preprocessor` that are in no pair are the unlabelled points. By default β₂ is one over
    their number, δ² is the neighbours' mean squared distance, and the subspace has every
    direction that lowers the objective. `costs_` holds the eigenvalues, lowest first: what each
    direction in which the points differ would add to the objective.
    """

    needs = ()

    def __init__(
        self,
        n_components: int | None = None,
        *,
        n_similar: int = 8,
        n_dissimilar: int = 15,
        n_neighbours: int = 4,
        margin_weight: float = 1.0,
        geometry_weight: float = 5.0,
        unlabelled_weight: float | None = None,
        bandwidth: float | None = None,
        preprocessor: ArrayLike | None = None,
    ) -> None:
        super().__init__(n_components, preprocessor=preprocessor)
        self.n_similar = n_similar
        self.n_dissimilar = n_dissimilar
        self.n_neighbours = n_neighbours
        self.margin_weight = margin_weight
        self.geometry_weight = geometry_weight
        self.unlabelled_weight = unlabelled_weight
        self.bandwidth = bandwidth

    def _learn(self, given: Constraints) -> Floats:
        if min(self.n_similar, self.n_dissimilar, self.n_neighbours) < 1:
            raise InvalidInputError("n_similar, n_dissimilar and n_neighbours must be at least 1.")
        labelled = np.union1d(given.similar, given.dissimilar)
        weight, unlabelled = self.unlabelled_weight, len(given.points) - len(labelled)
        if weight is None:
            weight = 1 / unlabelled if unlabelled else 0
        # Directions without variance would have zero cost but carry no information, so drop them.
        span = _span(given.points if weight else given.points[labelled])
        points = (given.points - given.points.mean(0)) @ span
        similar = list(_nearest(points, given.graph(given.similar), self.n_similar))
        dissimilar = list(_nearest(points, given.graph(given.dissimilar), self.n_dissimilar))

        cost = _mean_scatter(points, similar)
        cost -= self.margin_weight * _mean_scatter(points, dissimilar)
        for residuals in _residuals(points, similar if self.geometry_weight else []):
            cost += self.geometry_weight * residuals.T @ residuals
        if weight:
            cost += weight * self._weak_scatter(points)
        costs, directions = np.linalg.eigh(cost)
        self.costs_: Floats = costs
        count = self.n_components or max((costs < -1e-10 * np.abs(costs).max()).sum(), 1)
        components: Floats = (span @ directions[:, :count]).T
        return components

    def _weak_scatter(self, points: Floats) -> Floats:
        count = min(self.n_neighbours, len(points) - 1)
        distances, neighbours = NearestNeighbors(n_neighbors=count).fit(points).kneighbors()
        width = self.bandwidth or np.sqrt((distances**2).mean()) or 1
        heat = np.exp(-((distances / width) ** 2)) / count
        return _scatter(
            points, np.arange(len(points)).repeat(count), neighbours.ravel(), heat.ravel()
        )


def _span(points: Floats) -> Floats:
    """Orthonormal columns for the directions in which the points differ, from the smaller Gram."""
    points = points - points.mean(0)
    is_few = len(points) < points.shape[1] and points.any()
    variances, axes = np.linalg.eigh(points @ points.T if is_few else points.T @ points)
    kept = variances >= 1e-10 * variances[-1]
    span: Floats = (
        points.T @ (axes[:, kept] / np.sqrt(variances[kept])) if is_few else axes[:, kept]
    )
    return span


def _nearest(points: Floats, graph: sparse.csr_array, count: int) -> Iterator[tuple[int, Ints]]:
    """Each point that has partners in the graph, with the nearest of them."""
    squares = np.einsum("ij,ij->i", points, points)
    for row in np.flatnonzero(np.diff(graph.indptr)).tolist():
        partners = graph.indices[graph.indptr[row] : graph.indptr[row + 1]]
        if len(partners) > count:
            partners = partners[top(2 * points[partners] @ points[row] - squares[partners], count)]
        yield row, partners


def _mean_scatter(points: Floats, patches: list[tuple[int, Ints]]) -> Floats:
    if not patches:
        return np.zeros((points.shape[1],) * 2)
    centres, partners = zip(*patches, strict=True)
    sizes = np.array([len(near) for near in partners])
    weights = (1 / sizes).repeat(sizes)
    return _scatter(points, np.repeat(centres, sizes), np.concatenate(partners), weights)


def _scatter(points: Floats, first: Ints, second: Ints, weights: Floats) -> Floats:
    """Σ w (xᵢ − xⱼ)(xᵢ − xⱼ)ᵀ, through the graph's sparse Laplacian."""
    edges = sparse.csr_array((weights, (first, second)), shape=(len(points),) * 2)
    edges += edges.T
    scatter: Floats = points.T @ (edges.sum(1)[:, None] * points - edges @ points)
    return scatter


def _residuals(points: Floats, patches: list[tuple[int, Ints]]) -> Iterator[Floats]:
    """What is left of each point after its best affine reconstruction from its partners."""
    by_size = defaultdict(list)
    for row, near in patches:
        by_size[len(near)].append([row, *near.tolist()])
    for size, members in by_size.items():
        for batch in np.array_split(np.array(members), len(members) // BATCH + 1):
            offsets = points[batch[:, 1:]] - points[batch[:, :1]]
            grams = offsets @ offsets.mT
            ridges = GRAM_RIDGE * np.einsum("nii->n", grams)
            grams += np.eye(size) * np.where(ridges, ridges, 1)[:, None, None]
            weights = np.linalg.solve(grams, np.ones(size))
            yield np.einsum("nk,nkd->nd", weights / weights.sum(1, keepdims=True), offsets)
