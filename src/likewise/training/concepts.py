"""Find the searches that were after the same thing, and learn to recognise that thing."""

import numpy as np
from scipy import linalg, sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from likewise.arrays import Floats, Ints, unit
from likewise.ranking.model import CHUNK, Concepts, kernel
from likewise.training.evidence import Evidence, at_most, grouping

SHARPNESS = 1.75
PENALTY = 0.1
UNMARKED_WEIGHT = 0.4
LANDMARKS = 1500
#: The sharpness, conflict weight and threshold of each pass of merging. Pooled marks are less
#: noisy than one search's, so later passes can join groups on finer evidence.
PASSES = (6, 0.5, 0.65), (9, 2, 0.95), (9, 2, 0.95)
CLUSTERED_SEARCHES = 1000
CLUSTERED_IMAGES = 12_000
MOST_CONCEPTS = 400
FITTED_IMAGES = 20_000
MIN_TRUST = 0.25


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


def learn_concepts(evidence: Evidence, looks: Floats) -> Concepts | None:
    concept = cluster(evidence, looks)
    if concept.max(initial=-1) < 0:
        return None
    concepts = _fit(evidence, looks, concept)
    if concepts is not None and len(evidence.searches) > CLUSTERED_SEARCHES:
        concepts = _fit(evidence, looks, _assign(evidence, looks, concepts, concept))
    return concepts


def _assign(evidence: Evidence, looks: Floats, concepts: Concepts, concept: Ints) -> Ints:
    """Give the searches outside the clustered sample to the concept that fits their marks."""
    parts = np.array_split(looks, len(looks) // CHUNK + 1)
    membership = sparse.vstack([sparse.csr_array(concepts.membership(part)) for part in parts])
    marks = evidence.wanted - evidence.unwanted / 2
    fit = (marks @ membership).toarray() / evidence.wanted.sum(1).clip(1)[:, None]
    fits = (fit.max(1) > 0.3) & (evidence.trust >= MIN_TRUST)
    return np.where((concept < 0) & fits, fit.argmax(1), concept)


def _fit(evidence: Evidence, looks: Floats, concept: Ints) -> Concepts | None:
    pooling = grouping(concept, evidence.trust)
    yes, no = pooling @ evidence.wanted, pooling @ evidence.unwanted
    marked = at_most(np.union1d(yes.indices, no.indices), FITTED_IMAGES)
    yes, no = yes[:, marked].T.toarray(), no[:, marked].T.toarray()
    targets = (yes > 0) * (1 + np.tanh(yes - no)) / 2

    unmarked = np.setdiff1d(evidence.sample, marked)
    rows = np.concatenate([marked, unmarked])
    landmarks = looks[at_most(marked, LANDMARKS)]
    gram = PENALTY * kernel(landmarks, landmarks, SHARPNESS).astype(np.float64)
    moments = np.zeros((len(landmarks), targets.shape[1]))
    for start in range(0, len(rows), CHUNK):
        nearness = kernel(looks[rows[start : start + CHUNK]], landmarks, SHARPNESS)
        known = targets[start : start + CHUNK]
        moments += nearness[: len(known)].T @ known
        nearness[len(known) :] *= np.sqrt(UNMARKED_WEIGHT)  # an unmarked image is a weak no
        exact = nearness.astype(np.float64)
        gram += exact.T @ exact
    gram[np.diag_indices_from(gram)] += 1e-4
    weights = linalg.cho_solve(linalg.cho_factor(gram), moments).astype(np.float32)

    users, user = np.unique([search.user for search in evidence.searches], return_inverse=True)
    searches = grouping(user, np.ones(len(user))) @ grouping(concept, np.ones(len(user))).T
    centres = unit(targets.T @ looks[marked]).astype(np.float32)
    counts = searches.toarray().astype(np.int32)
    return Concepts(landmarks, weights, SHARPNESS, centres, users, counts)
