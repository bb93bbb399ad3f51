"""Learn which part is wanted from marks on whole images: multiple-instance learning.

A yes says that some part is wanted, and a no that none is. So each image speaks through the part
that best fits what is known so far, and those parts are regressed against the collection's.
"""

import numpy as np

from likewise.common.arrays import Floats
from likewise.ranking.images import parts
from likewise.ranking.images.pool import Pool
from likewise.ranking.prior.part_sample import BestPart, PartSample
from likewise.ranking.query import Query
from likewise.ranking.ridge import Votes

#: So many wanted images are compared part by part.
COMPARED = 12
#: In choosing the part of each, what they share may count this much against the fit to the query.
SHARED = 0.5, 4.0


class MultipleInstanceRegression:
    """One query's regression on parts. `votes` are those of its images."""

    def __init__(
        self, sample: PartSample, query: Query, votes: Votes, words: Floats | None
    ) -> None:
        self._sample, self._query = sample, query
        wholes = votes._replace(features=sample.wholes(query.images))
        self._lead = sample.ridge.fit(wholes).shares.sum(0) if words is None else words
        scores = query.images.part_products(self._lead)
        ways = [scores]
        wanted = np.flatnonzero(query.wanted & parts.present(query.images.parts))[:COMPARED]
        if len(wanted) > 1:
            shared = np.zeros_like(scores)
            shared[wanted] = sample.shared(query.images.parts[wanted])
            shared *= scores[wanted].std() / max(shared[wanted].std(), 1e-6)
            ways = [scores + weight * shared for weight in SHARED]
        tried = [self._through_best(way, wholes) for way in ways]
        discounted = np.split(
            sample.ridge.discount(np.vstack([v.features for v in tried])), len(tried)
        )
        fits = list(map(sample.ridge.fit, tried, discounted))
        best = int(np.argmax([fit.left_out @ query.verdicts for fit in fits]))
        self._votes, self._discounted = tried[best], discounted[best]
        if words is None:
            self._lead = fits[best].shares.sum(0)

    def _through_best(self, scores: Floats, wholes: Votes) -> Votes:
        """Each image's vote, cast by its best part. If a yes pointed, that part lies there."""
        query = self._query
        for place, box in query.boxes.items():
            overlaps = _overlaps(parts.boxes(query.images.parts[place]), np.array(box))
            scores[place, overlaps < overlaps.max() / 2] = -np.inf
        looks = self._sample.looks(query.images, scores.argmax(1))
        looks[: query.examples] = wholes.features[: query.examples]  # these are wanted as a whole
        return wholes._replace(features=looks)

    def fit(self, guesses: Pool, weights: Floats) -> tuple[BestPart, Floats]:
        """The fitted score, and how much of their own scores the voters owe to their own votes."""
        sample = self._sample
        looks = sample.looks(guesses, guesses.part_products(self._lead).argmax(1))
        votes = self._votes.plus(Votes(looks, np.ones_like(weights), weights))
        discounted = np.vstack([self._discounted, sample.ridge.discount(looks)])
        shares, left_out = sample.ridge.fit(votes, discounted)
        return sample.best_part(probe := shares.sum(0)), votes.features @ probe - left_out


def _overlaps(boxes: Floats, box: Floats) -> Floats:
    """Intersection over union."""
    shared = (np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2])).clip(0).prod(1)
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(1) + (box[2:] - box[:2]).prod()
    overlaps: Floats = shared / (areas - shared).clip(1e-9)
    return overlaps
