"""The CPSL paper's ways to learn from one search's marks: an SVM, alone or in a subspace."""

from typing import NamedTuple

import numpy as np

from likewise.common.arrays import Bools, Floats

METHODS = "svm", "cpsl-i", "cpsl-ii"
UNLABELLED = 400
NEIGHBOURS = 4
#: The subspace lacks the directions that cost more than this share of what the best one gains.
COSTLY = 0.1
MOST_MARKS = 1000


class Setting(NamedTuple):
    """An SVM's C and γ. Without a γ, the kernel is as wide as the marks are spread."""

    penalty: float
    gamma: float | None = None


TUNED = Setting(10)


def feedback_scores(
    method: str,
    marked: Floats,
    wanted: Bools,
    unlabelled: Floats,
    images: Floats,
    setting: Setting = TUNED,
) -> Floats:
    """A score for each of `images`. The marks must hold both a yes and a no."""
    from sklearn.svm import SVC

    latest = [np.flatnonzero(side)[-MOST_MARKS // 2 :] for side in (wanted, ~wanted)]
    marked, wanted = marked[np.concatenate(latest)], wanted[np.concatenate(latest)]
    costly = marked[:0]
    if method != "svm" and wanted.sum() > 1:
        costly = _costly(marked, wanted, unlabelled[: UNLABELLED * (method == "cpsl-ii")])
        marked = marked - marked @ costly.T @ costly
    gamma = setting.gamma or 1 / max(float(marked.var(0).sum()), 1e-9)
    svm = SVC(C=setting.penalty, gamma=gamma).fit(marked, wanted)
    # As `decision_function` of the projected images, but with BLAS and no copy of them.
    support, along = marked[svm.support_], images @ costly.T
    lengths = np.einsum("ij,ij->i", images, images) - np.einsum("ij,ij->i", along, along)
    squares = lengths[:, None] - 2 * images @ support.T + (support**2).sum(1)
    scores: Floats = np.exp(-gamma * squares.clip(0)) @ svm.dual_coef_[0]
    return scores + float(svm.intercept_[0])


def _costly(marked: Floats, wanted: Bools, unlabelled: Floats) -> Floats:
    """The directions that CPSL leaves out, as orthonormal rows.

    Each yes is like every other yes, and unlike every no. Two noes say nothing of each other.
    A direction in which no two marks differ is free, and stays: it tells a stranger from a yes.
    """
    from likewise.learners import CPSL

    pairs = np.transpose(np.triu_indices(len(marked), 1))
    pairs = pairs[wanted[pairs].any(1)]
    learner = CPSL(
        n_components=marked.shape[1],
        n_similar=NEIGHBOURS,
        n_dissimilar=NEIGHBOURS,
        n_neighbours=NEIGHBOURS,
        preprocessor=np.concatenate([marked, unlabelled]),
    ).fit(pairs, np.where(wanted[pairs].all(1), 1, -1))
    costs = learner.costs_
    return learner.components_[np.flatnonzero(costs > COSTLY * abs(costs[0]))].astype(np.float32)
