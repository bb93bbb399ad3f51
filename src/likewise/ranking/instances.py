"""Learn which part is wanted from marks on whole images: multiple-instance learning.

A yes says that some part is wanted, and a no that none is. So each image speaks through the part
that best fits what is known so far, and those parts are regressed against the collection's.
"""

from functools import cached_property

import numpy as np

from likewise.arrays import Floats, Ints, top, unit
from likewise.ranking import parts
from likewise.ranking.parts import Codes
from likewise.ranking.pool import Pool
from likewise.ranking.query import Query
from likewise.ranking.ridge import Ridge, Votes
from likewise.ranking.signals import BestPart

#: So many sampled images say how well a best part usually fits.
MEASURED = 256
#: Against the noise of two bits a number, the sample of parts weighs this much.
AGAINST_NOISE = 8000.0
#: The share of a score that goes to parts, as their best images stand out more than the wholes' do.
SHARE = (0.8, 1.1), (0.05, 0.7)
#: How much of that is kept, as the two agree more on which images those are.
AGREEMENT = (0.85, 0.97), (1, 0.4)
LEADERS = 15
#: And as the images grow in number. Among a handful, some part of one always stands out.
NUMBERS = (12, 40), (0.02, 1)
#: So many wanted images are compared part by part, with each other and with sampled ones.
COMPARED, STRANGERS = 12, 16
#: In choosing the part of each, what they share may count this much against the fit to the query.
SHARED = 0.5, 4.0
#: After so many yes marks, they say as much about the share of parts as the query does.
TELLING = 4


def share_of_parts(wholes: Floats, best_parts: Floats) -> float:
    """How far to go by parts, from both kinds of score for one query, in standard deviations.

    Parts find a cup on a full table, and the whole tells one kind of apple from another.
    """
    count = int(np.clip(len(wholes) // 30, 1, LEADERS))
    leaders = top(wholes, count)
    peak = max(float(best_parts[top(best_parts, count)].sum()), 1e-6)
    lead, agreement = peak / max(wholes[leaders].sum(), 1e-6), best_parts[leaders].sum() / peak
    return float(
        np.interp(lead, *SHARE)
        * np.interp(agreement, *AGREEMENT)
        * np.interp(len(wholes), *NUMBERS)
    )


def share_by_marks(share: float, query: Query, wholes: Floats, best_parts: Floats) -> float:
    """Move it towards whichever kind of score better foresaw the yeses, each without its vote."""
    if not (count := np.count_nonzero(yes := query.wanted & query.is_mark)):
        return share
    whole, part = (max(float(scores[yes].mean()), 0.1) ** 2 for scores in (wholes, best_parts))
    return float(share + (part / (part + whole) - share) * count / (count + TELLING))


class PartSample:
    """The collection's parts, as the weak no that a search's parts are set against."""

    def __init__(self, sample: Pool, weight: float) -> None:
        self._sample, self._weight = sample.at(parts.present(sample.parts)), weight
        self._mean, self._width = sample.vectors.mean(0), sample.vectors.shape[1]

    @cached_property
    def _drawn(self) -> Floats:
        codes = self._sample.parts
        codes = codes[np.arange(max(len(codes), 20 * parts.PARTS)) % len(codes)]
        chosen = np.random.default_rng(0).integers(parts.PARTS, size=len(codes))
        return parts.unpack(codes, self._width, chosen)

    @cached_property
    def ridge(self) -> Ridge:
        return self._ridge(self._weight)

    @cached_property
    def _ridge_of_noise(self) -> Ridge:
        return self._ridge(AGAINST_NOISE)

    def _ridge(self, weight: float) -> Ridge:
        looks = unit(self._drawn - self._centre)
        return Ridge(looks, np.full(len(looks), weight / len(looks), np.float32))

    def denoised(self, words: Floats) -> Floats:
        """Less the directions in which parts hardly vary, where a probe would only read noise."""
        return words - self._ridge_of_noise.discount(words)

    @cached_property
    def _centre(self) -> Floats:
        return np.asarray(self._drawn.mean(0))

    def shared(self, images: Codes) -> Floats:
        """(images, parts): how much better the other images match each part than strangers do."""
        count, looks = len(images), self._all_looks(images)
        alike = looks @ np.vstack([looks, self._strangers]).T
        matches = alike.reshape(count, parts.PARTS, -1, parts.PARTS).max(3)
        others = (matches[..., :count].sum(2) - 1) / (count - 1)
        return np.asarray(others - matches[..., count:].mean(2))

    @cached_property
    def _strangers(self) -> Floats:
        return self._all_looks(self._sample.parts[:STRANGERS])

    def _all_looks(self, codes: Codes) -> Floats:
        return unit(parts.unpack(codes, self._width) - self._centre)

    def best_part(self, probe: Floats) -> BestPart:
        return BestPart.against(probe, self._sample.at(slice(MEASURED)))

    def wholes(self, images: Pool) -> Floats:
        """Whole images, as if each were a part."""
        return unit(images.vectors - self._mean)

    def looks(self, images: Pool, chosen: Ints) -> Floats:
        """That of one part of each image, or of the whole where it has none."""
        looks = unit(parts.unpack(images.parts, self._width, chosen) - self._centre)
        return np.where(parts.present(images.parts)[:, None], looks, self.wholes(images))


class Instances:
    """One query's regression on parts. `votes` are those of its images."""

    def __init__(
        self, sample: PartSample, query: Query, votes: Votes, words: Floats | None
    ) -> None:
        self._sample, self._query = sample, query
        wholes = votes._replace(features=sample.wholes(query.images))
        self._lead = sample.ridge.fit(wholes).shares.sum(0) if words is None else words
        scores = parts.products(query.images.parts, self._lead)
        ways = [scores]
        wanted = np.flatnonzero(query.wanted & parts.present(query.images.parts))[:COMPARED]
        if len(wanted) > 1:
            shared = np.zeros_like(scores)
            shared[wanted] = sample.shared(query.images.parts[wanted])
            shared *= scores[wanted].std() / max(shared[wanted].std(), 1e-6)
            ways = [scores + weight * shared for weight in SHARED]
        tried = [self._through_best(way, wholes) for way in ways]
        fits = [sample.ridge.fit(votes) for votes in tried]
        best = int(np.argmax([fit.left_out @ query.verdicts for fit in fits]))
        self._votes = tried[best]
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
        """The signal, and what it would give each of the query's images without its vote."""
        sample, told = self._sample, self._query.images
        looks = sample.looks(guesses, parts.products(guesses.parts, self._lead).argmax(1))
        votes = self._votes.plus(Votes(looks, np.ones_like(weights), weights))
        shares, left_out = sample.ridge.fit(votes)
        signal = sample.best_part(probe := shares.sum(0))
        own = self._votes.features @ probe - left_out[: len(told)]
        return signal, signal(told) - own


def _overlaps(boxes: Floats, box: Floats) -> Floats:
    """Intersection over union."""
    shared = (np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2])).clip(0).prod(1)
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(1) + (box[2:] - box[:2]).prod()
    overlaps: Floats = shared / (areas - shared).clip(1e-9)
    return overlaps
