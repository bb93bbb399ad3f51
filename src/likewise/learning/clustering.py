"""Cluster the searches that were after the same thing into concepts."""

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from likewise.common.arrays import Floats, Ints
from likewise.learning.evidence import Evidence, at_most, grouping
from likewise.ranking.images.model import CHUNK, kernel

#: The sharpness, conflict weight and threshold of each pass of merging. Pooled marks are less
#: noisy than one search's, so the second pass can join groups on finer evidence.
PASSES = (6, 0.5, 0.65), (9, 2, 0.95)
CLUSTERED_SEARCHES = 1000
CLUSTERED_IMAGES = 12_000
MOST_CONCEPTS = 400
MIN_TRUST = 0.25
#: Two concepts merge if AGREEMENT of the marks that each made on the other's images are yes, and
#: at least OVERLAP of one concept's yes marks are on the other's images.
AGREEMENT, OVERLAP = 0.55, 0.03


def cluster(evidence: Evidence, looks: Floats) -> Ints:
    """Each search's concept, or -1. A long log is clustered by a sample."""
    usable = np.flatnonzero((evidence.wanted.sum(1) >= 2) & (evidence.trust >= MIN_TRUST))
    chosen = at_most(usable, CLUSTERED_SEARCHES)
    concept = np.full(len(evidence.searches), -1)
    if not len(chosen):
        return concept
    wanted, unwanted = evidence.wanted[chosen], evidence.unwanted[chosen]
    # Searches by the same words start as one group, and every other search as its own.
    starts = [evidence.searches[search].phrase or f" {search}" for search in chosen]
    groups: Ints = np.unique(starts, return_inverse=True)[1]
    for settings in PASSES:
        net = grouping(groups, evidence.trust[chosen]) @ (wanted - unwanted)
        groups = _merge(net.maximum(0).sqrt(), (-net).maximum(0).sqrt(), looks, *settings)[groups]
    places = np.argsort(np.argsort(-np.bincount(groups), kind="stable"))
    concept[chosen] = np.where(places < MOST_CONCEPTS, places, -1)[groups]
    return concept


def _merge(
    wanted: sparse.csr_array,
    unwanted: sparse.csr_array,
    looks: Floats,
    sharpness: float,
    conflict_weight: float,
    threshold: float,
) -> Ints:
    """Join rows whose wanted images lie together, and apart from each other's unwanted ones."""
    if wanted.shape[0] < 2:
        return np.zeros(wanted.shape[0], np.intp)
    images = at_most(np.union1d(wanted.indices, unwanted.indices), CLUSTERED_IMAGES)
    wanted, unwanted, looks = wanted[:, images], unwanted[:, images], looks[images]
    liked = np.unique(wanted.indices)
    reach = np.hstack(
        [
            wanted[:, liked] @ kernel(looks[liked], looks[start : start + CHUNK], sharpness)
            for start in range(0, len(looks), CHUNK)
        ]
    )
    shared, conflict = wanted @ reach.T, unwanted @ reach.T
    size = np.sqrt(shared.diagonal()).clip(1e-6)
    agreement = (shared - conflict_weight * (conflict + conflict.T)) / np.outer(size, size)
    tree = linkage(squareform((1 - agreement).clip(0), checks=False), "average")
    groups: Ints = fcluster(tree, threshold, "distance") - 1
    return groups


def unite(evidence: Evidence, concept: Ints, claims: sparse.csr_array) -> Ints:
    """Join concepts that say yes to each other's images. `claims` is (images, concepts)."""
    pooling = grouping(concept, evidence.trust)
    yes, no = ((pooling @ side @ claims).toarray() for side in (evidence.wanted, evidence.unwanted))
    sizes, label = (pooling @ evidence.wanted).sum(1), np.arange(len(yes))
    while True:
        agreement = (yes + yes.T) / (yes + yes.T + no + no.T + 1)
        overlaps = yes >= OVERLAP * sizes[:, None]
        agreement = np.triu(agreement * (overlaps | overlaps.T), 1)
        kept, joined = np.unravel_index(agreement.argmax(), agreement.shape)
        if agreement[kept, joined] < AGREEMENT:
            return np.where(concept < 0, -1, np.unique(label, return_inverse=True)[1][concept])
        for counts in (yes, yes.T, no, no.T, sizes):
            counts[kept] += counts[joined]
            counts[joined] = 0
        label[label == joined] = kept
