"""An order whose first hits differ: maximal marginal relevance (Carbonell and Goldstein, 1998)."""

import numpy as np

from likewise.common.arrays import Floats, Ints

#: So many of the best hits are considered, if they are this share as likely as the very best.
CONSIDERED, LEAST = 1000, 0.5
#: So many are chosen for their variety. The rest keep their order.
CHOSEN = 120
#: What relevance counts, and typicality, beside the cosine with the nearest hit above.
RELEVANCE, TYPICALITY, NEIGHBOURS = 1.0, 0.5, 3


def contenders(relevance: Floats) -> int:
    """How many of some hits, the best first, may move up."""
    return int(np.count_nonzero(relevance[:CONSIDERED] >= LEAST * relevance.max(initial=0)))


def varied(looks: Floats, nouns: Floats | None, relevance: Floats) -> Ints:
    """The places of some hits in their new order. The best stays first.

    An image that is like no other hit is often a mistake, so a typical one stands for each kind.
    """
    if len(looks) < 3:
        return np.arange(len(looks))
    # Buses of all colours have one noun, and apples of all kinds have different looks.
    alike = looks @ looks.T if nouns is None else (looks @ looks.T + nouns @ nouns.T) / 2
    typical = np.sort(alike)[:, -NEIGHBOURS - 1 : -1].mean(1)
    worth = RELEVANCE * relevance / max(relevance.max(), 1e-300) + TYPICALITY * typical
    order, nearest = [0], alike[0].clip(0)
    while len(order) < min(CHOSEN, len(looks)):
        worth[order[-1]] = -np.inf
        order.append(int(np.argmax(worth - nearest)))
        nearest = np.maximum(nearest, alike[order[-1]])
    return np.concatenate([order, np.setdiff1d(np.arange(len(looks)), order)])
