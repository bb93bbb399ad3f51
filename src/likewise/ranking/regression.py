"""What the wanted images look like: a ridge regression on examples, marks and guesses."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from likewise.arrays import Bools, Floats, Ints, top
from likewise.ranking.background import Background
from likewise.ranking.instances import Instances
from likewise.ranking.model import Model, kernel
from likewise.ranking.part_sample import BestPart
from likewise.ranking.pool import Pool, Scores
from likewise.ranking.query import Query
from likewise.ranking.ridge import Votes
from likewise.ranking.settings import Settings

#: The peak of some scores is the mean of so many of the best.
PEAK = 3
#: So many sampled images say how far scores usually spread.
MEASURED = 500
#: How sharply the share of parts follows their lead over the wholes.
DECISIVENESS = 4
#: A kernel among more votes than this would slow a round.
MOST_IN_KERNEL, SHARPNESS = 2000, 4.0
#: With so many examples and yeses, a search has said for itself what it wants.
TAUGHT = 4
#: A concept counts from half to double, as the wanted images' membership goes from 0.2 to 1.
EMPHASIS = (0.2, 1), (0.5, 2)


class Wholes(NamedTuple):
    """The fitted score of a whole image."""

    model: Model
    #: A row for each vote: its share of the probe.
    shares: Floats
    #: The looks at the centres of a Gaussian kernel, if there is one, and the weight of each.
    centres: Floats
    weights: Floats
    #: A probe that knows no concept. Where it gives more, it holds.
    plain: Floats | None = None

    def __call__(self, pool: Pool) -> Floats:
        scores: Floats = pool.features @ self.shares.sum(0)
        if len(self.weights):
            looks = pool.features[:, : self.model.look_width]
            scores += kernel(looks, self.centres, SHARPNESS) @ self.weights
        return scores if self.plain is None else np.maximum(scores, pool.features @ self.plain)


S = TypeVar("S", Wholes, BestPart)


class Fitted(Scores, Generic[S]):
    """A score for any image. The query's own get theirs without what they owe to their own votes,
    or a mark would say nothing of how good the score is.
    """

    def __init__(self, score: S, owed: Floats, told: Pool) -> None:
        super().__init__(score.__call__, {told: score(told) - owed[: len(told)]})
        self.score: S = score


class Looks(NamedTuple):
    """A score that is about 1 for an image just like the yeses, and 0 for a stranger."""

    wholes: Fitted[Wholes]
    #: The standard deviation of the score in the collection's sample.
    spread: float
    parts: Fitted[BestPart] | None = None
    share_of_wholes: float = 1
    share_of_parts: float = 0
    #: The mean score of the best few images that are not marked no.
    peak: float = 0

    def __call__(self, pool: Pool) -> Floats:
        scores = self.share_of_wholes * self.wholes(pool)
        return scores + self.share_of_parts * self.parts(pool) if self.parts else scores


class Regression:
    def __init__(
        self, background: Background, query: Query, words: Floats | None, settings: Settings
    ) -> None:
        """`words` is what the words look for in a part, if they are to be believed."""
        self._background, self._query, self._settings = background, query, settings
        weights = np.where(query.wanted, 1, settings.no_weight).astype(np.float32) * query.weights
        for side in (query.wanted, ~query.wanted):
            recalled = query.own + np.flatnonzero(side[query.own :])
            weights[recalled] *= settings.recalled / max(weights[recalled].sum(), settings.recalled)
        targets = np.where(query.wanted, 1, settings.no_target).astype(np.float32)
        self._votes = Votes(query.images.features, targets, weights)
        self._discounted = background.discounted(query.images)
        self._emphasis = _emphasis(background.model, query, settings)
        self._instances = None
        if background.parts and settings.parts_in_looks:
            self._instances = Instances(background.parts, query, self._votes, words)

    def fit(self, pool: Pool, open_: Bools, guesses: Ints, weights: Floats) -> Looks | None:
        """`guesses` are places in the pool. None if nothing has voted."""
        told, guessed = self._query.images, pool.at(guesses)
        if not len(told) + len(guessed):
            return None

        def peak(score: Callable[[Pool], Floats]) -> float:
            is_yes = self._query.wanted & self._query.is_mark
            scores = np.r_[score(pool)[open_], score(told)[is_yes]]
            return max(float(scores[top(scores, PEAK)].sum()) / min(PEAK, len(scores) or 1), 0.01)

        wholes = Fitted(*self._wholes(guessed, weights), told)
        spread = float(wholes.score(self._background.sample.at(slice(MEASURED))).std()) + 1e-3
        looks = Looks(wholes, spread)
        if self._instances:
            # Parts find a cup on a full table, and the whole tells one kind of apple from another.
            # So each counts by how far its best images stand out.
            parts = Fitted(*self._instances.fit(guessed, weights), told)
            lead = (peak(parts) / parts.score.usual[1] / (peak(wholes) / spread)) ** DECISIVENESS
            share = self._settings.parts_in_looks * float(lead / (1 + lead))
            looks = Looks(wholes, spread, parts, 1 - share, share * self._settings.gain_of_parts)
        return looks._replace(peak=peak(looks.__call__))

    def _wholes(self, guessed: Pool, weights: Floats) -> tuple[Wholes, Floats]:
        background, model = self._background, self._background.model
        votes = self._votes.plus(Votes(guessed.features, np.ones_like(weights), weights))
        discounted = np.vstack([self._discounted, background.discounted(guessed)])
        looks, near, weight = votes.features[:, : model.look_width], None, self._settings.kernel
        if model.scale is not None and self._query.is_mark.any() and len(looks) <= MOST_IN_KERNEL:
            near = weight * kernel(looks, looks, SHARPNESS)
        shares, left_out, multiples = background.ridge.fit(votes, discounted, near)
        own = votes.features @ shares.sum(0) - left_out + (0 if near is None else near @ multiples)
        weights = multiples[:0] if near is None else weight * multiples
        wholes = Wholes(model, shares * self._emphasis, looks, weights)
        if model.concepts is None or self._query.wanted[: self._query.own].sum() < TAUGHT:
            return wholes, own
        # Other people's concepts may add to what the search's own yeses show, but never take away.
        is_look = np.arange(votes.features.shape[1]) < model.look_width
        plain = background.ridge.fit(votes._replace(features=votes.features * is_look))
        probe, scores = plain.shares.sum(0) * is_look, votes.features @ wholes.shares.sum(0)
        held_out = np.maximum(scores - own, plain.left_out)
        return wholes._replace(plain=probe), np.maximum(scores, votes.features @ probe) - held_out


def _emphasis(model: Model, query: Query, settings: Settings) -> Floats:
    """How much each feature counts. A concept counts more the surer the examples are in it, and
    among concepts that fit, the more this user looks for it.
    """
    emphasis = np.ones(query.images.features.shape[1], np.float32)
    concepts, of_concepts = model.concepts, emphasis[model.look_width :]
    wanted = np.flatnonzero(query.wanted[: query.own])
    if concepts is None or not len(wanted):
        of_concepts[:] = settings.guessed_concepts
        return emphasis
    membership = query.images.features[wanted, model.look_width :].mean(0)
    of_concepts[:] = np.interp(membership, *EMPHASIS)
    if query.user in concepts.users.tolist():
        fitting = membership > EMPHASIS[0][0]
        habit = (1 + concepts.searches[concepts.users == query.user][0])[fitting]
        of_concepts[fitting] *= habit / habit.max(initial=1)
    return emphasis
