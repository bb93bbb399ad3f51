"""A click model that corrects for position, and shares evidence between like images.

People look less at what is lower, so an image's clicks are set against those that its places
would get anyway: "clicks over expected clicks" (Zhang and Jones, 2007). That ratio is smoothed over
looks by a Gaussian process, whose size is averaged over by its marginal likelihood. That is the
product of how well each image's clicks are foretold by the others', so blind clicks count little.

That ratio cannot praise what is already at the top, so likeness to all that was clicked counts too.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from likewise.common.arrays import Bools, Floats, Ints, logit, sigmoid, softmax, top
from likewise.ranking.images.model import kernel

SHARPNESS = 3.0
#: Each hypothesis is two variances: of what like images share, and of what is an image's own.
#: All are as likely at first. The first says that clicks are blind, or the order says nothing.
OF_CLICKS = (0, 0), (0, 0.3), (0.5, 0.1), (2, 0.3)
OF_ORDER, ORDER_NOISE = ((0, 0.2), (0.3, 0), (1, 0)), 0.8
#: How many of the most-seen images share their click evidence with similar images.
SMOOTHED = 300
#: Before any click, attention falls with this power of the place. That is worth so many clicks.
FALL, FALL_CLICKS = 0.5, 20
#: A visitor who clicks more than this in a visit has no more say for it.
MOST_CLICKS = 5
#: A few clicks may be slips, so lifts, and likeness to clicks, have half their weight at so many.
HALF_CLICKS = 2, 12
#: The words never rule an image in or out by more than this chance, since they may be a label.
DOUBT = 0.002
#: Log odds for each of `cues`, and a constant. `python -m benchmarks.clicks fit` gives them.
WEIGHTS, BIAS = np.array([0.51, 0.52, 4.08, 8.65, 22.03]), 0.82


class Impressions(NamedTuple):
    """An entry for each image in each visit's list."""

    images: Ints
    #: From 0.
    places: Ints
    clicked: Bools
    #: The number of the entry's visit, and the visitor of each visit.
    visits: Ints
    visitors: Ints


class Tally(NamedTuple):
    """For each image: its clicks, and as many as a usual image would get in its places."""

    clicks: Floats
    expected: Floats

    @classmethod
    def of(cls, shown: Impressions, count: int) -> Self:
        """All of a visitor's visits together weigh as one."""
        from scipy.optimize import isotonic_regression

        _, visitor, visits = np.unique(shown.visitors, return_inverse=True, return_counts=True)
        theirs = np.bincount(visitor[shown.visits[shown.clicked]], minlength=len(visits))
        weights = (1 / np.maximum(visits, theirs / MOST_CLICKS))[visitor][shown.visits]
        clicks = weights * shown.clicked
        seen = np.bincount(shown.places, weights) + 1e-9
        usual = (np.arange(len(seen)) + 1.0) ** -FALL
        rates = np.bincount(shown.places, clicks) / seen + FALL_CLICKS * usual / (usual @ seen)
        rates = isotonic_regression(rates, weights=seen, increasing=False).x
        expected = weights * (rates * clicks.sum() / (rates @ seen))[shown.places]
        return cls(
            *(np.bincount(shown.images, one, count).astype(float) for one in (clicks, expected))
        )


class Lifts(NamedTuple):
    """How much more than usual images are clicked: 0 is as usual, and -1 is never."""

    #: The looks of the images that were seen most, and their weights in each of `shared`.
    centres: Floats
    weights: Floats
    #: What each tallied image adds to those two of its own.
    own: Floats
    #: The chance that clicks depend on the pictures, and not only on their positions.
    trust: float

    @classmethod
    def fit(cls, tally: Tally, smoothed: Ints, looks: Floats) -> Self:
        """`looks` are those of the `smoothed` images. The others get only a part of their own."""
        noise = 1 / tally.expected.clip(1e-9)
        ratios = tally.clicks * noise - 1
        near = kernel(looks, looks, SHARPNESS)
        chances, solved = _regress(near, ratios[smoothed], noise[smoothed], OF_CLICKS)
        shared, own = np.transpose(OF_CLICKS) * chances
        parts = ratios * own.sum() / (own.sum() + noise)
        parts[smoothed] = own @ solved
        clicks = tally.clicks[smoothed]
        lift = shared @ solved * chances[shared > 0].sum()
        weights = np.column_stack([lift, clicks / max(clicks.sum(), 1e-9)])
        # A single click may be a slip, so it lifts its image as it does that image's nearest.
        own = np.outer(parts, (1, 0))
        apart = 1 - (near - np.eye(len(near))).max(1, initial=0)
        own[smoothed] -= weights.clip(0) * (apart / np.maximum(clicks, 1))[:, None]
        say = tally.clicks.sum() / (tally.clicks.sum() + np.array(HALF_CLICKS))
        return cls(looks, (say * weights).astype(np.float32), say * own, 1 - float(chances[0]))

    def shared(self, looks: Floats) -> Floats:
        """Two columns: the click lift of similar images, and the similarity to clicked images."""
        return kernel(looks, self.centres, SHARPNESS) @ self.weights

    def verdicts(self, tally: Tally, smoothed: Ints) -> Floats:
        """Each smoothed image as a mark, from 1 to -1. It is 0 if its own clicks disagree."""
        cues = self.shared(self.centres) + self.own[smoothed]
        odds = (cues - cues.sum(0) / max(len(cues), 1)) @ WEIGHTS[-2:]
        agrees = odds * (tally.clicks - tally.expected)[smoothed] > 0
        clicks = tally.clicks.sum()
        say = self.trust**2 * clicks / (clicks + MOST_CLICKS)
        return np.asarray(say * agrees * np.tanh(odds / 2))


def cues(looks: Floats, words: Floats | None, clicks: Floats | None) -> Floats:
    """A row for each item of a list, in the engine's order. `words` are its log odds by the query.

    The columns: query odds, the item's rank, similar items' ranks, and the two of `clicks`.
    """
    from scipy.special import ndtri

    count = len(looks)
    places = ndtri(1 - (np.arange(count) + 0.5) / count)
    some = np.linspace(0, count - 1, min(count, SMOOTHED)).round().astype(int)
    near = kernel(looks, looks[some], SHARPNESS)
    chances, solved = _regress(near[some], places[some], np.full(len(some), ORDER_NOISE), OF_ORDER)
    near[some, np.arange(len(some))] = 0  # an item does not vouch for itself
    alike = near @ (np.transpose(OF_ORDER)[0] * chances @ solved)
    asked = np.zeros(count) if words is None else logit(DOUBT + (1 - 2 * DOUBT) * sigmoid(words))
    clicks = np.zeros((count, 2)) if clicks is None else clicks - clicks.mean(0)
    return np.column_stack([asked, places, alike - alike.mean(), clicks])


def odds_in_list(looks: Floats, words: Floats | None, clicks: Floats | None) -> Floats:
    return np.asarray(cues(looks, words, clicks) @ WEIGHTS + BIAS)


def most_seen(tally: Tally, is_known: Bools) -> Ints:
    """The images with the most expected clicks. Choosing by real clicks would bias the lifts."""
    worth = tally.expected * is_known
    return top(worth, min(SMOOTHED, int(np.count_nonzero(worth))))


def _regress(
    near: Floats, values: Floats, noise: Floats, hypotheses: Sequence[tuple[float, float]]
) -> tuple[Floats, Floats]:
    """Each hypothesis's posterior, and its inverse covariance times the values, of any mean."""
    from scipy.linalg import cho_factor, cho_solve

    evidence, solved = [], []
    for shared, own in hypotheses:
        covariance = shared * near + 1 + np.diag(noise + own)
        factor = cho_factor(covariance, overwrite_a=True, check_finite=False)
        solved.append(cho_solve(factor, values, check_finite=False))
        evidence.append(-values @ solved[-1] / 2 - np.log(factor[0].diagonal()).sum())
    return softmax(np.array(evidence)), np.array(solved)
