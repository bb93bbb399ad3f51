"""Fit a kernel classifier for each concept, which is a group of searches for one thing."""

import numpy as np
from scipy import linalg, sparse

from likewise.common.arrays import Floats, Ints, unit
from likewise.learning.clustering import CLUSTERED_SEARCHES, MIN_TRUST, cluster, unite
from likewise.learning.evidence import Evidence, at_most, grouping
from likewise.ranking.images.model import CHUNK, FLOOR, Concepts, kernel

SHARPNESS = 1.75
PENALTY = 0.1
#: How far an unmarked image counts as a no.
UNMARKED_WEIGHT = 0.4
#: The target for a yes in a log that has no noes.
UNCHECKED_YES = 0.4
#: The number of kernel landmarks in a final model, and in one that is only cross-validated.
LANDMARKS, DRAFT_LANDMARKS = 1500, 600
FITTED_IMAGES = 20_000


def learn_concepts(evidence: Evidence, looks: Floats, landmarks: int) -> Concepts | None:
    concept = cluster(evidence, looks)
    if concept.max(initial=-1) < 0:
        return None
    claims = _claims(_fit(evidence, looks, concept, landmarks), looks)
    if len(evidence.searches) > CLUSTERED_SEARCHES:
        concept = _assign(evidence, claims, concept)
    return _fit(evidence, looks, unite(evidence, concept, claims), landmarks)


def _claims(concepts: Concepts, looks: Floats) -> sparse.csr_array:
    """Share each image among the concepts that score it above the noise."""
    claims = []
    for start in range(0, len(looks), CHUNK):
        scores = (concepts.scores(looks[start : start + CHUNK]) - FLOOR / 2).clip(0)
        claims.append(sparse.csr_array(scores / scores.sum(1, keepdims=True).clip(0.3)))
    return sparse.vstack(claims, "csr")


def _assign(evidence: Evidence, claims: sparse.csr_array, concept: Ints) -> Ints:
    """Give the searches outside the clustered sample to the concept that fits their marks."""
    marks = evidence.wanted - evidence.unwanted / 2
    fit = (marks @ claims).toarray() / evidence.wanted.sum(1).clip(1)[:, None]
    fits = (fit.max(1) > 0.3) & (evidence.trust >= MIN_TRUST)
    return np.where((concept < 0) & fits, fit.argmax(1), concept)


def _fit(evidence: Evidence, looks: Floats, concept: Ints, count: int) -> Concepts:
    pooling = grouping(concept, evidence.trust)
    yes, no = pooling @ evidence.wanted, pooling @ evidence.unwanted
    marked = at_most(np.union1d(yes.indices, no.indices), FITTED_IMAGES)
    yes, no = yes[:, marked].T.toarray(), no[:, marked].T.toarray()
    targets = (yes > 0) * (1 + np.tanh(yes - no)) / 2
    # Where people hardly ever say no, nothing corrects a wrong yes.
    targets *= np.interp(no.sum() / max(yes.sum(), 1), (0, 0.1), (UNCHECKED_YES, 1))

    unmarked = np.setdiff1d(evidence.sample, marked)
    rows = np.concatenate([marked, unmarked])
    landmarks = looks[at_most(marked, count)]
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
