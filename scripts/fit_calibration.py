"""Fit the weights in likewise/ranking/calibration.py to simulated searches.

    python scripts/fit_calibration.py VECTORS.npz...

It uses the even-numbered topics. benchmarks/learning.py reports on the odd-numbered ones.
"""

import sys
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from likewise.evaluation.gallery import Gallery
from likewise.evaluation.sessions import DEPTH, marked_searches, open_with_words
from likewise.evaluation.team import Habits, simulate
from likewise.ranking.calibration import WEIGHTS

#: Galleries of few and many topics, with a share of their images, so that no one shape decides.
SHAPES = (5, 1), (10, 0.7), (20, 0.4), (40, 1), (40, 0.3)


def observe(file):
    """Each simulated search's curve, the scores of its hits, and which of those are wanted."""
    gallery, rng = Gallery.load(file), np.random.default_rng(100)
    for count, share in SHAPES:
        topics = rng.permutation(gallery.usable_topics()[::2])[:count]
        rows = np.flatnonzero(np.isin(gallery.topics, topics))
        rows = np.sort(rng.permutation(rows)[: max(int(share * len(rows)), 300)])
        with open_with_words(gallery, file, rows) as (collection, words):
            for learned in (False, True):
                if learned:
                    topic_of = {str(row): gallery.topics[row] for row in rows}
                    habits = Habits(searches=4 * count)
                    simulate(collection, topic_of, topics[::2].tolist(), habits, rng)
                    collection.learn()
                examples = rng.choice(rows, 20)
                for _, search, wanted in marked_searches(gallery, collection, words, examples, rng):
                    if len(wanted) == DEPTH:
                        yield (
                            search._round.curve,
                            np.array([hit.score for hit in search.hits]),
                            wanted,
                        )


def fit(observations):
    context = np.array([curve.circumstances for curve, _, _ in observations])
    scores = np.array([scores / curve.peak for curve, scores, _ in observations])
    wanted = np.array([wanted for _, _, wanted in observations])

    def loss(flat):
        midpoint, steepness = (flat.reshape(2, -1) @ context.T)[..., None]
        logits = np.exp(steepness) * (scores - midpoint)
        error = expit(logits) - wanted
        gradient = np.array([-error * np.exp(steepness), error * logits]).sum(2) @ context
        return (np.logaddexp(0, logits) - wanted * logits).mean(), gradient.ravel() / wanted.size

    return minimize(loss, WEIGHTS.ravel(), jac=True).x.reshape(2, -1)


if __name__ == "__main__":
    print(fit([one for file in sys.argv[1:] for one in observe(Path(file))]).round(2).tolist())
