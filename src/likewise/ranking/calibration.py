"""Turn a search's scores into the chance that each image is wanted.

The chance is a logistic curve in the score. Its midpoint and steepness depend on the search: on
how far its best hits stand out from the collection, where their scores fall away, and how much it
has been told.
"""

from typing import NamedTuple

import numpy as np

from likewise.arrays import Floats, top
from likewise.ranking.ranker import Query, Ranker
from likewise.ranking.signals import Look, Memory, Score

PROFILE = 200
#: A row for the midpoint and a row for the log of the steepness, with a column for each of the
#: `circumstances`. scripts/fit_calibration.py fits them to simulated searches.
WEIGHTS = np.array(
    [
        [-0.84, -0.18, -0.16, -0.05, 0.28, -0.02, 0.71, 0.05, 0.08, 0.19, 0.61, 1.06, 0.9, -0.43],
        [-0.2, -0.09, -0.34, 0.55, -0.25, 0.13, -1.08, -0.22, 0.0, -0.73, -1.01, 3.48, 0.36, -0.03],
    ]
)


class Curve(NamedTuple):
    #: The mean of the best scores, which is the unit in which scores are read.
    peak: float
    circumstances: Floats

    @classmethod
    def of(cls, ranker: Ranker, query: Query, score: Score, unmarked_scores: Floats) -> "Curve":
        best = (
            unmarked_scores[top(unmarked_scores, PROFILE)] if len(unmarked_scores) else np.zeros(1)
        )
        peak = max(float(best[:5].mean()), 0.05)
        profile = (best / peak).clip(0)
        background = np.quantile(np.abs(score(ranker.sample)), (0.5, 0.9, 0.99)) / peak
        probe = np.sum([s.probe for s in score.signals if isinstance(s, Look | Memory)], 0)
        refused = query.features[~query.wanted] @ probe / peak
        concepts = probe[ranker.model.look_width :]
        circumstances = [
            1,
            np.log(np.clip(peak, 0.2, 1.5)),
            *np.minimum(background, (0.25, 1, 1)),
            np.log1p(min(query.wanted.sum(), 30)),
            len(refused) / (len(query.wanted) + 2),
            refused.clip(0, 1).sum() / (len(refused) + 2),
            query.text is not None,
            np.clip(concepts.max(initial=0), 0, 1),
            *_step(profile),
            profile[-1],
            profile[:21][-1],
        ]
        return cls(peak, np.array(circumstances))

    def __call__(self, scores: Floats, weights: Floats = WEIGHTS) -> Floats:
        midpoint, steepness = weights @ self.circumstances
        logits = np.exp(steepness) * (scores / self.peak - midpoint)
        chances: Floats = (1 + np.tanh(logits / 2)) / 2
        return chances


def _step(scores: Floats) -> tuple[float, float]:
    """Otsu's threshold for falling scores, and the share of their variance that it explains."""
    if len(scores) < 2:
        return 0.5, 0.7
    above = np.arange(1, len(scores))
    explained = np.cumsum(scores - scores.mean())[:-1] ** 2 / (above * (len(scores) - above))
    edge = explained.argmax()
    return float(scores[edge : edge + 2].mean()), float(explained[edge] / max(scores.var(), 1e-9))
