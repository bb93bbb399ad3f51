import numpy as np
import pytest

from likewise.learners import CPSL

K1, K2, K3, GAMMA, DELTA = 3, 4, 2, 0.7, 3.0


def alignment(points, labels, beta1, beta2):
    """D + β₁G + β₂U, assembled from each patch's own small matrix, as the paper does."""
    total = np.zeros((len(points), len(points)))

    def nearest(row, among, count):
        among = [other for other in among if other != row]
        return sorted(among, key=lambda other: np.linalg.norm(points[other] - points[row]))[:count]

    def add_star(row, others, weights):
        spokes = np.vstack([-np.ones(len(others)), np.eye(len(others))])
        total[np.ix_([row, *others], [row, *others])] += spokes @ np.diag(weights) @ spokes.T

    for row, label in enumerate(labels):
        similar = nearest(row, np.flatnonzero(labels == label), K1)
        dissimilar = nearest(row, np.flatnonzero(labels != label), K2)
        add_star(row, similar + dissimilar, [1 / K1] * K1 + [-GAMMA / K2] * K2)
        gram = (points[row] - points[similar]) @ (points[row] - points[similar]).T
        weights = np.linalg.inv(gram + 1e-3 * np.trace(gram) * np.eye(K1)).sum(1)
        patch = np.r_[1, -weights / weights.sum()]
        total[np.ix_([row, *similar], [row, *similar])] += beta1 * np.outer(patch, patch)
    for row in range(len(points)):
        near = nearest(row, range(len(points)), K3)
        heat = np.exp(-((points[near] - points[row]) ** 2).sum(1) / DELTA**2)
        add_star(row, near, beta2 * heat / K3)
    return total


@pytest.mark.parametrize(("beta1", "beta2"), [(0, 0), (5, 0), (0, 2), (5, 2)])
def test_it_solves_the_papers_problem(beta1, beta2):
    points, labels = np.random.default_rng(0).normal(size=(45, 8)), np.arange(30) % 3
    pairs = np.transpose(np.triu_indices(30, 1))
    weights = {"margin_weight": GAMMA, "geometry_weight": beta1, "unlabelled_weight": beta2}
    sizes = {"n_similar": K1, "n_dissimilar": K2, "n_neighbours": K3}
    learner = CPSL(3, bandwidth=DELTA, preprocessor=points, **weights, **sizes)
    learner.fit(pairs, np.where(labels[pairs[:, 0]] == labels[pairs[:, 1]], 1, -1))
    basis = np.linalg.eigh(points.T @ alignment(points, labels, beta1, beta2) @ points)[1][:, :3]
    assert np.allclose(learner.get_mahalanobis_matrix(), basis @ basis.T)


def test_with_fewer_points_than_dimensions_it_stays_in_their_span():
    points = np.random.default_rng(0).normal(size=(12, 50))
    components = CPSL(8).fit(points, np.arange(12) % 2).components_
    assert (points @ components.T).std(0).min() > 0.1
