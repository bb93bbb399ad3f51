"""Turn a search's scores into the chance that each image is wanted.

The chance is a logistic curve in the score. Its midpoint and steepness depend on the search: on
how far its best hits stand out from the collection, and on how much it has been told.
"""

from typing import NamedTuple

import numpy as np

from likewise.arrays import Floats, top
from likewise.ranking.ranker import Query, Ranker, Scorer

#: A row for the midpoint and a row for the log of the steepness, with a column for each of the
#: `circumstances`. scripts/fit_calibration.py fits them to simulated searches.
WEIGHTS = np.array(
    [
        [0.07, -0.19, 3.19, 0.51, 0.0, 0.15, -0.05, 0.01, 0.19],
        [3.4, 0.92, -6.8, -1.05, 0.06, -0.31, 0.24, 0.1, -1.3],
    ]
)


class Curve(NamedTuple):
    #: The mean of the best scores, which is the unit in which scores are read.
    peak: float
    circumstances: Floats

    @classmethod
    def of(cls, ranker: Ranker, query: Query, scorer: Scorer, unmarked_scores: Floats) -> "Curve":
        best = unmarked_scores[top(unmarked_scores, 5)]
        peak = max(float(best.mean()) if len(best) else 0, 0.05)
        background = np.quantile(np.abs(scorer(ranker.sample)), (0.5, 0.99)) / peak
        refused = query.features[~query.wanted] @ scorer.probe / peak
        concepts = scorer.probe[ranker.model.look_width :]
        circumstances = [
            1,
            np.log(np.clip(peak, 0.2, 1.5)),
            min(background[0], 0.15),
            min(background[1], 1),
            np.log1p(min(query.wanted.sum(), 30)),
            len(refused) / (len(query.wanted) + 2),
            refused.clip(0, 1).sum() / (len(refused) + 2),
            query.text is not None,
            np.clip(concepts.max(initial=0), 0, 1),
        ]
        return cls(peak, np.array(circumstances))

    def __call__(self, scores: Floats, weights: Floats = WEIGHTS) -> Floats:
        midpoint, steepness = weights @ self.circumstances
        logits = np.exp(steepness) * (scores / self.peak - midpoint)
        chances: Floats = (1 + np.tanh(logits / 2)) / 2
        return chances
