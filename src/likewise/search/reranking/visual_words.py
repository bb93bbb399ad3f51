"""The codebook paper's reranking: a codebook learned from one list, and a classifier on it."""

from collections.abc import Sequence

import numpy as np
from sklearn.svm import SVC

from likewise.common.arrays import Floats, unit
from likewise.learners.codebook import Codebook, DiscriminativeCodebook

WORDS = 200
#: The shares of the list, from its head and its tail, that are taken as relevant and irrelevant.
HEAD, TAIL = 0.2, 0.3
FEWEST = 8
MOST_PSEUDO_LABELS = 150


def rerank_by_codebook(images: Sequence[Floats], codebook: Codebook | None = None) -> Floats:
    """A score for each image's descriptors, given in the engine's order."""
    count = len(images)
    if count < FEWEST:
        return np.linspace(1, 0.5, count)
    head, tail = (min(round(count * share), MOST_PSEUDO_LABELS) for share in (HEAD, TAIL))
    labelled = np.r_[:head, count - tail : count]
    # Relevant images are alike, and unlike the others. Each irrelevant one is so in its own way.
    pairs = labelled[np.transpose(np.triu_indices(len(labelled), 1))]
    pairs = pairs[pairs[:, 0] < head]
    codebook = codebook or DiscriminativeCodebook(WORDS)
    histograms = codebook.fit(images, np.where(pairs[:, 1] < head, 1, -1), pairs).transform(images)
    if codebook.assignment == "hard":
        histograms = np.sqrt(histograms)
    features = unit(histograms - histograms.mean(0))
    # The pseudo-labels are often wrong, so the margin is very soft.
    svm = SVC(C=0.3, class_weight="balanced").fit(features[labelled], labelled < head)
    scores: Floats = svm.decision_function(features)
    return scores
