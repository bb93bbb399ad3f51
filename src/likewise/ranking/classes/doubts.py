"""Which labels look mistaken."""

import numpy as np

from likewise.arrays import Floats, Ints
from likewise.ranking.classes.classifier import Fit, Labels

#: A label is doubtful if, without it, its class would have under this chance.
UNLIKELY = 0.05


def doubts(fit: Fit, labels: Labels) -> tuple[Ints, Floats]:
    """Their places, the oddest first, and the chance of each one's class."""
    places, chances = fit.left_out()
    own = (chances * labels.possible[places]).sum(1)
    odd = np.argsort(own)[: np.count_nonzero(own < UNLIKELY)]
    return places[odd], own[odd]
