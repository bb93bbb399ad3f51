"""Which labels look mistaken."""

import numpy as np

from likewise.common.arrays import Floats, Ints
from likewise.ranking.classes.classifier import Fit
from likewise.ranking.classes.posterior import Labels

#: A label is doubtful if, with all the others in view, it is right with under this chance.
SURE = 0.9


def doubts(fit: Fit, labels: Labels) -> tuple[Ints, Floats]:
    """Their places, the oddest first, and the chance that each is right."""
    own = (fit.posterior.believed * labels.possible).sum(1)
    odd = np.argsort(own)[: np.count_nonzero(own < SURE)]
    return odd, own[odd]
