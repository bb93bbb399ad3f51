"""Metric learning: linear maps of image vectors, by whitening or by a pair learner."""

import numpy as np

from likewise.common.arrays import Floats, Ints
from likewise.learning.evidence import Evidence, at_most

PAIRS = 20_000
UNLABELLED = 400


def principal_axes(centred: Floats, count: int) -> Floats:
    """At most `count` columns, those of the greatest variance first."""
    rows, width = centred.shape
    if width > max(rows, count):
        return np.linalg.svd(centred, full_matrices=False)[2][:count].T
    return np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :count].copy()


def whitening(evidence: Evidence, looks: Floats, shrinkage: float, strength: float) -> Floats:
    """Shrinks the directions in which the wanted images of one search differ, and no others."""
    wanted, trust = evidence.wanted, evidence.trust
    sums, sizes = wanted @ looks, wanted.sum(1).clip(1)
    uses = trust @ wanted
    within = (looks.T * uses) @ looks - (sums.T * (trust / sizes)) @ sums
    variances, axes = np.linalg.eigh(within.astype(np.float64))
    scales = (1 + variances.clip(0) / max(shrinkage * variances.mean(), 1e-12)) ** (-strength / 2)
    mapping: Floats = (axes * scales @ axes.T).astype(np.float32)
    return mapping


def pair_metric(
    evidence: Evidence, looks: Floats, name: str, settings: dict[str, float]
) -> Floats | None:
    """None if the marks hold too little for this learner."""
    from likewise import learners
    from likewise.learners.constraints import InvalidInputError

    pairs, signs = pairs_of(evidence)
    rows = np.union1d(pairs, evidence.sample[:UNLABELLED])
    learner = learners.REGISTRY[name](preprocessor=looks[rows]).set_params(**settings)
    if learner.n_components is not None:
        # An orthonormal basis of the whole space would change no distance.
        learner.n_components = min(learner.n_components, max(3 * looks.shape[1] // 4, 1))
    try:
        mapping: Floats = learner.fit(np.searchsorted(rows, pairs), signs).components_.T
    except InvalidInputError:
        return None
    return (mapping / np.abs(mapping).max()).astype(np.float32) if mapping.any() else None


def pairs_of(evidence: Evidence) -> tuple[Ints, Ints]:
    """Each marked image, paired with up to three wanted images of the same search."""
    rng, found = np.random.default_rng(0), [(0, 0, 0)]
    for search in evidence.searches:
        if (wanted := search.wanted) and rng.random() < search.trust:
            for sign, images in ((1, wanted), (-1, search.unwanted)):
                partners = rng.choice(wanted, (len(images), 3)).tolist()
                found += [
                    (image, partner, sign)
                    for image, theirs in zip(images, partners, strict=True)
                    for partner in sorted(set(theirs) - {image})
                ]
    table = at_most(np.array(found)[1:], PAIRS)
    return table[:, :2], table[:, 2]
