"""Find the outliers among a search's examples and yes marks."""

import numpy as np

from likewise.common.arrays import Floats, Ints

FEWEST, COMPARED = 4, 1000
#: An image is odd if it is this many robust standard deviations less like the others than they
#: are, and by at least this share. Below the second share it is odd in any case.
DEVIATIONS, SLIGHT, PLAIN = 3.0, 0.85, 0.4
#: It is also odd if it gets less than this share of the usual held-out score.
UNFORESEEN = 0.1
#: Or if it would be no match without its mark, while the usual one would be this likely.
SURE = 0.75


def find_outliers(looks: Floats, held_out: Floats, relevance: Floats) -> tuple[Ints, Floats]:
    """Their places, the oddest first, and how well each fits, where 1 is usual.

    `held_out` is each one's score from a regression on the others. That finds a stray which is
    like some of them, but lacks what they all share. `relevance` is held out too. It knows the
    words and the noes, and so finds a near miss that was marked yes.
    """
    if len(looks) < FEWEST:
        return np.zeros(0, np.intp), np.zeros(0)
    others = looks[:: -(-len(looks) // COMPARED)]
    # A fifth of the others, so that a few strays of one kind cannot vouch for each other.
    nearest = np.sort(looks @ others.T)[:, -max(len(others) // 5, 2) - 1 : -1]
    fits = nearest.mean(1) / max(float(np.median(nearest.mean(1))), 1e-6)
    least = np.clip(1 - DEVIATIONS * 1.48 * np.median(np.abs(fits - 1)), PLAIN, SLIGHT)
    foreseen = held_out / max(float(np.median(held_out)), 1e-6)
    fits = np.where((foreseen < UNFORESEEN) & (np.median(held_out) > 0), foreseen, fits)
    is_unlikely = (relevance < 0.5) & (np.median(relevance) > SURE)
    fits = np.where(is_unlikely, np.minimum(fits, least * relevance), fits)
    odd = np.argsort(fits)[: np.count_nonzero(fits < least)]
    return odd, fits[odd].clip(0, 1)
