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
from likewise.evaluation.sessions import marked_searches, open_with_words
from likewise.evaluation.team import Habits, simulate
from likewise.ranking.calibration import WEIGHTS


def observe(file):
    """Each simulated search's curve, the scores of its hits, and which of those are wanted."""
    gallery, rng = Gallery.load(file), np.random.default_rng(100)
    topics = gallery.usable_topics()[::2]
    with open_with_words(gallery, file) as (collection, words):
        for learned in (False, True):
            if learned:
                topic_of = {str(row): topic for row, topic in enumerate(gallery.topics)}
                simulate(collection, topic_of, topics[::2].tolist(), Habits(searches=200), rng)
                collection.learn()
            for _, search, wanted in marked_searches(gallery, collection, words, topics, rng):
                yield search._round.curve, np.array([hit.score for hit in search.hits]), wanted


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
