"""Choose the images whose marks would teach a search most."""

import numpy as np

from likewise.arrays import Floats, Ints, top, unit

AIM = 0.5
REPETITION = 1.0


def most_telling(relevance: Floats, features: Floats, rows: Ints, k: int) -> Ints:
    """Positions in `relevance`: images in doubt, each unlike those chosen before it."""
    doubt = 1 - np.abs(relevance - AIM)
    shortlist = top(doubt, 5 * k)
    doubt, looks = doubt[shortlist], unit(features[rows[shortlist]])
    chosen: list[int] = []
    likeness = np.zeros(len(shortlist))
    for _ in range(min(k, len(shortlist))):
        worth = doubt - REPETITION * likeness
        worth[chosen] = -np.inf
        chosen.append(int(worth.argmax()))
        likeness = np.maximum(likeness, looks @ looks[chosen[-1]])
    return shortlist[chosen]
