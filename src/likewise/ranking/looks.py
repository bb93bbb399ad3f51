"""What the wanted images look like: a ridge regression on examples, marks and guesses."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from likewise.arrays import Bools, Floats, Ints, top
from likewise.ranking.background import Background
from likewise.ranking.instances import Instances
from likewise.ranking.model import Model
from likewise.ranking.pool import Pool, Scores
from likewise.ranking.query import Query
from likewise.ranking.ridge import Votes

#: A yes votes for the score 1 with the weight 1, and a no for this score with this weight.
NO_TARGET, NO_WEIGHT = -0.15, 0.7
#: The peak of some scores is the mean of so many of the best.
PEAK = 3
#: So many sampled images say how far scores usually spread.
MEASURED = 500
#: At most this share of the score comes from parts. It follows this power of their lead.
MOST_FROM_PARTS, DECISIVENESS = 0.85, 4
#: The regression on parts gives lower scores, so they are multiplied by this.
GAIN_OF_PARTS = 1.3
#: A concept counts from half to double, as the wanted images' membership goes from 0.2 to 1.
EMPHASIS = (0.2, 1), (0.5, 2)
#: That is its weight where only guesses point to it.
GUESSED_CONCEPT = 0.2


class Looks(NamedTuple):
    """A score that is about 1 for an image just like the yeses, and 0 for a stranger.

    The query's own images get theirs without their own votes, or each would prove itself.
    """

    score: Scores
    #: The mean score of the best few images that are open or marked yes.
    peak: float
    #: The standard deviation of the wholes' score in the collection's sample.
    spread: float
    #: A row for each vote: its share of the probe for wholes. The query's images come first.
    shares: Floats
    share_of_parts: float = 0
    part_probe: Floats | None = None


class Regression:
    def __init__(self, background: Background, query: Query, words: Floats | None) -> None:
        """`words` is what the words look for in a part, if they are to be believed."""
        self._background, self._query = background, query
        weights = np.where(query.wanted, 1, -NO_WEIGHT).astype(np.float32) * query.verdicts
        targets = np.where(query.wanted, 1, NO_TARGET).astype(np.float32)
        self._votes = Votes(query.images.features, targets, weights)
        self._discounted = background.ridge.discount(query.images.features)
        self._emphasis = _emphasis(background.model, query)
        self._instances = background.parts and Instances(
            background.parts, query, self._votes, words
        )

    def fit(self, pool: Pool, is_open: Bools, guesses: Ints, weights: Floats) -> Looks:
        """`guesses` are places in the pool, which vote as yeses with these weights."""
        query, ridge, guessed = self._query, self._background.ridge, pool.at(guesses)
        told, is_yes = query.images, query.wanted & ~query.is_example

        def held_out(score: Callable[[Pool], Floats], owed: Floats) -> Scores:
            return Scores(score, {told: score(told) - owed[: len(told)]})

        def peak(score: Scores) -> float:
            scores = np.r_[score(pool)[is_open], score(told)[is_yes]]
            return max(float(scores[top(scores, PEAK)].sum()) / min(PEAK, len(scores) or 1), 0.01)

        votes = self._votes.plus(Votes(guessed.features, np.ones_like(weights), weights))
        fit = ridge.fit(votes, np.vstack([self._discounted, ridge.discount(guessed.features)]))
        shares, owed = (
            fit.shares * self._emphasis,
            votes.features @ fit.shares.sum(0) - fit.left_out,
        )
        probe = shares.sum(0)
        wholes = held_out(lambda images: images.features @ probe, owed)
        spread = float((self._background.sample.features[:MEASURED] @ probe).std()) + 1e-3
        if not self._instances:
            return Looks(wholes, peak(wholes), spread, shares)
        # Parts find a cup on a full table, and the whole tells one kind of apple from another.
        # So each counts by how far its best images stand out.
        best_part, owed = self._instances.fit(guessed, weights)
        parts = held_out(best_part, owed)
        lead = (peak(parts) / best_part.usual[1] / (peak(wholes) / spread)) ** DECISIVENESS
        share = MOST_FROM_PARTS * float(lead / (1 + lead))
        both = Scores(lambda of: (1 - share) * wholes(of) + share * GAIN_OF_PARTS * parts(of), {})
        return Looks(both, peak(both), spread, shares, share, best_part.probe)


def _emphasis(model: Model, query: Query) -> Floats:
    """How much each feature counts. A concept counts more the surer the examples are in it, and
    among concepts that fit, the more this user looks for it.
    """
    emphasis = np.ones(query.images.features.shape[1], np.float32)
    concepts, of_concepts = model.concepts, emphasis[model.look_width :]
    wanted = np.flatnonzero(query.wanted[: query.own])
    if concepts is None or not len(wanted):
        of_concepts[:] = GUESSED_CONCEPT
        return emphasis
    membership = query.images.features[wanted, model.look_width :].mean(0)
    of_concepts[:] = np.interp(membership, *EMPHASIS)
    if query.user in concepts.users.tolist():
        fitting = membership > EMPHASIS[0][0]
        habit = (1 + concepts.searches[concepts.users == query.user][0])[fitting]
        of_concepts[fitting] *= habit / habit.max(initial=1)
    return emphasis
