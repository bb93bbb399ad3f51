"""The pair learners against metric-learn: python -m benchmarks.learners PEER_PYTHON"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA

from benchmarks.tools import in_a_process, seconds
from likewise.learners import REGISTRY

digits, labels = load_digits(return_X_y=True)
everything = PCA(40, random_state=0).fit_transform(digits / 16)
points, tests, known = everything[:600], everything[600:], labels[:600]
order, rng = np.argsort(known, kind="stable"), np.random.default_rng(0)
similar = np.column_stack([order[:-1], order[1:]])[
    np.diff(known[order]) == 0
]  # a chain for each class
dissimilar = rng.integers(600, size=(660, 2))
dissimilar = dissimilar[np.ptp(known[dissimilar], axis=1) > 0]
pairs, signs = np.vstack([similar, dissimilar]), np.repeat([1, -1], [len(similar), len(dissimilar)])


def precision(components):
    """P@50 among digits that no learner has seen."""
    mapped = tests @ np.transpose(components)
    nearest = np.argsort((mapped**2).sum(1) - 2 * mapped @ mapped.T)[:, 1:51]
    return 100 * (labels[600:][nearest] == labels[600:, None]).mean()


# Left alone, metric-learn would hold squared distances to percentiles of unsquared ones.
bounds = np.percentile((np.diff(points[pairs], axis=1) ** 2).sum(2), (5, 95))
with tempfile.TemporaryDirectory() as folder:
    file = Path(folder, "problem.npz")
    np.savez(file, points=points, pairs=pairs, signs=signs, chunks=known, bounds=bounds)
    theirs = in_a_process(
        Path(__file__).with_name("peers") / "metric_peer.py", file, python=sys.argv[1]
    )
print(f"Euclidean: P@50 {precision(np.eye(40)):.1f}")
for name, peer in (("rca", "rca"), ("mmc", "mmc"), ("itml", "itml"), ("cpsl", "itml")):
    learner, (their_time, their_map) = REGISTRY[name](preprocessor=points), theirs[peer]
    time = seconds(lambda learner=learner: learner.fit(pairs, signs), 9)
    matrices = (
        learner.get_mahalanobis_matrix().ravel(),
        (np.transpose(their_map) @ their_map).ravel(),
    )
    print(
        f"{name} against their {peer}: {their_time / time:.1f}x as fast; "
        f"P@50 {precision(learner.components_):.1f} against {precision(their_map):.1f}; "
        f"the matrices correlate by {np.corrcoef(*matrices)[0, 1]:.7f}"
    )
