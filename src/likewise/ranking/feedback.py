"""The CPSL paper's ways to learn from one search's marks: an SVM, alone or in a subspace."""

import numpy as np

from likewise.arrays import Bools, Floats

METHODS = "svm", "cpsl-i", "cpsl-ii"
UNLABELLED = 400
NEIGHBOURS = 4
DIMENSIONS = 20
MOST_MARKS = 1000


def feedback_scores(
    method: str, marked: Floats, wanted: Bools, unlabelled: Floats, images: Floats
) -> Floats:
    """A score for each of `images`. The marks must hold both a yes and a no."""
    from sklearn.metrics.pairwise import rbf_kernel
    from sklearn.svm import SVC

    latest = [np.flatnonzero(side)[-MOST_MARKS // 2 :] for side in (wanted, ~wanted)]
    marked, wanted = marked[np.concatenate(latest)], wanted[np.concatenate(latest)]
    if method != "svm" and wanted.sum() > 1:
        projection = _subspace(marked, wanted, unlabelled[: UNLABELLED * (method == "cpsl-ii")])
        marked, images = marked @ projection, images @ projection
    gamma = 1 / max(float(marked.var(0).sum()), 1e-9)
    svm = SVC(C=10, gamma=gamma).fit(marked, wanted)
    # The same as `decision_function`, which makes no use of BLAS.
    scores: Floats = rbf_kernel(images, marked[svm.support_], gamma) @ svm.dual_coef_[0]
    return scores + float(svm.intercept_[0])


def _subspace(marked: Floats, wanted: Bools, unlabelled: Floats) -> Floats:
    """Each yes is like every other yes, and unlike every no. Two noes say nothing of each other."""
    from likewise.learners import CPSL

    pairs = np.transpose(np.triu_indices(len(marked), 1))
    pairs = pairs[wanted[pairs].any(1)]
    learner = CPSL(
        n_components=min(DIMENSIONS, marked.shape[1]),
        n_similar=NEIGHBOURS,
        n_dissimilar=NEIGHBOURS,
        n_neighbours=NEIGHBOURS,
        preprocessor=np.concatenate([marked, unlabelled]),
    )
    return learner.fit(pairs, np.where(wanted[pairs].all(1), 1, -1)).components_.T.astype(
        np.float32
    )
