"""Reorder an engine's list by what most of its best pictures have in common."""

import numpy as np

from likewise.arrays import Floats, top

RANK_DAMPING = 20
CLUTTER_WEIGHT = 0.8
BEST_SHARE = 1 / 6


def consensus(features: Floats) -> Floats:
    """A score for each item, given in the engine's order.

    The engine puts the wanted sense early more often than its rivals. So the first probe is the
    mean of the early items less that of all, and it then moves to the centre of what it finds.
    """
    count = len(features)
    if count < 3:
        return np.linspace(1, 0.5, count, dtype=np.float32)
    prior = 1 / (np.arange(count) + RANK_DAMPING * min(count / 150, 1))
    votes = prior / prior.sum() - CLUTTER_WEIGHT / count
    # An item does not vouch for itself.
    scores = features @ (votes @ features) - votes * np.einsum("ij,ij->i", features, features)
    for _ in range(2):
        best = top(scores, int(np.clip(count * BEST_SHARE, 2, 50)))
        scores = features @ features[best].mean(0)
    ordered: Floats = scores.astype(np.float32)
    return ordered
