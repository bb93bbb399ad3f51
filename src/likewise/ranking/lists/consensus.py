"""Reorder an engine's list by what most of its best pictures have in common."""

import numpy as np

from likewise.common.arrays import Floats, top, unit
from likewise.ranking.images import parts

RANK_DAMPING = 20
CLUTTER_WEIGHT = 0.8
BEST_SHARE = 1 / 6
#: The range of list lengths in which parts are used. Shorter is too few, and longer is slow.
FEWEST_WITH_PARTS, MOST_WITH_PARTS = 20, 1000
#: An item's parts are compared with those of so many items, in so many main directions.
WITNESSES, AXES = 150, 128
#: What the engine's own order counts, beside the wholes and the parts, which each count 1.
ORDER_WEIGHT = 0.4


def consensus(features: Floats) -> Floats:
    """A score for each item, given in the engine's order.

    The engine puts the wanted sense early more often than its rivals. So the first probe is the
    mean of the early items less that of all, and it then moves to the centre of what it finds.
    """
    count = len(features)
    if count < 3:
        return np.linspace(1, 0.5, count, dtype=np.float32)
    votes = _prior(count) - CLUTTER_WEIGHT / count
    # An item does not vouch for itself.
    scores = features @ (votes @ features) - votes * np.einsum("ij,ij->i", features, features)
    for _ in range(2):
        best = top(scores, int(np.clip(count * BEST_SHARE, 2, 50)))
        scores = features @ features[best].mean(0)
    ordered: Floats = scores.astype(np.float32)
    return ordered


def with_parts(scores: Floats, codes: parts.Codes, width: int) -> Floats:
    """In cluttered photos, the wholes agree on a scene, which the wanted thing may not be in."""
    others = _standard(_shared(codes, width)) + ORDER_WEIGHT * _standard(np.log(_prior(len(codes))))
    blended: Floats = scores + scores.std() * others
    return blended


def _shared(codes: parts.Codes, width: int) -> Floats:
    """How much better an item's most telling part is matched in the early items than in all."""
    count = len(codes)
    places = np.linspace(0, count - 1, min(count, WITNESSES)).round().astype(int)
    witnesses = parts.unpack(codes[places], width)
    centre, prior, scores = witnesses.mean(0), _prior(count)[places], []
    witnesses = unit(witnesses - centre)
    axes = np.linalg.eigh(witnesses.T @ witnesses)[1][:, -AXES:]
    witnesses = (witnesses @ axes).reshape(len(places), parts.PARTS, -1).T.copy()
    for place in range(count):
        own, is_other = unit(parts.unpack(codes[[place]], width) - centre) @ axes, places != place
        best = np.tensordot(own, witnesses, 1).max(1)[:, is_other]
        scores.append((np.average(best, 1, prior[is_other]) - best.mean(1)).max())
    return np.array(scores)


def _prior(count: int) -> Floats:
    prior = 1 / (np.arange(count) + RANK_DAMPING * min(count / 150, 1))
    shares: Floats = prior / prior.sum()
    return shares


def _standard(values: Floats) -> Floats:
    standard: Floats = (values - values.mean()) / max(float(values.std()), 1e-6)
    return standard
