"""What the wanted images look like: a ridge regression on examples, marks and guesses."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from likewise.arrays import Bools, Floats, Ints, top
from likewise.ranking.background import Background
from likewise.ranking.instances import Instances
from likewise.ranking.model import Model
from likewise.ranking.part_sample import BestPart
from likewise.ranking.pool import Pool, Scores
from likewise.ranking.query import Query
from likewise.ranking.ridge import Votes
from likewise.ranking.weights import Cues, Weights, chance, fitted

#: A yes votes for the score 1 with the weight 1, and a no for this score with this weight.
NO_TARGET, NO_WEIGHT = -0.15, 0.7
#: The peak of some scores is the mean of so many of the best.
PEAK = 3
#: So many sampled images say how far scores usually spread.
MEASURED = 500
#: At most this share of the score comes from parts. It follows this power of their lead.
MOST_FROM_PARTS, DECISIVENESS = 0.85, 4
#: The regression on parts gives lower scores, so they are multiplied by this.
GAIN = 1.3
#: A concept counts from half to double, as the wanted images' membership goes from 0.2 to 1.
EMPHASIS = (0.2, 1), (0.5, 2)
#: Its weight where only guesses point to it, and the number of yeses that halves it.
GUESSED_CONCEPT, HALVING_YESES = 0.2, 3
#: Of so many of the best images, the first few are compared with their nearest few.
COMPARED, LEADERS, NEIGHBOURS = 100, 5, 8
#: Bursts and copies would make distances look too small, so each is taken to be this much larger.
LEAST_DISTANCE = 0.15


@dataclass(frozen=True, eq=False)
class Looks:
    """A score that is about 1 for an image just like the yeses, and 0 for a stranger."""

    probe: Floats
    part: BestPart | None
    #: How much of the score comes from the best part.
    share: float
    #: The mean score of the best few images that are open or marked yes.
    peak: float
    #: The cues of whether anything is like the examples. None once a yes has shown that it is.
    around: Cues | None
    weights: Weights = field(default_factory=fitted)
    #: A row for each vote: its share of the probe. The query's images come first.
    shares: Floats | None = None

    @cached_property
    def score(self) -> Scores:
        """The query's own images get theirs without their own votes, or each would prove itself."""
        probe, part, share = self.probe, self.part, self.share
        return Scores(lambda pool: _mixed(pool.features @ probe, part and part(pool), share))

    @property
    def presence(self) -> float:
        """The chance that any image is like the examples."""
        return float(chance("any is alike", self.around, self.weights)) if self.around else 1

    def chances(self, pool: Pool) -> Floats:
        """That each image is what the examples and the yeses are."""
        each = (chance(*lesson, self.weights) for lesson in self.lessons(pool).items())
        return np.asarray(math.prod(each))

    def lessons(self, pool: Pool) -> dict[str, Cues]:
        score = self.score(pool).astype(float)
        lessons: dict[str, Cues] = {"this is alike": {"look": score, "share": score / self.peak}}
        return lessons | ({"any is alike": self.around} if self.around else {})


def _mixed(wholes: Floats, parts: Floats | None, share: float) -> Floats:
    return wholes if parts is None else (1 - share) * wholes + share * GAIN * parts


class Regression:
    def __init__(
        self, background: Background, query: Query, words: Floats | None, pool: Pool, is_open: Bools
    ) -> None:
        """`words` is what the words look for in a part, if they are to be believed."""
        self._background, self._query, self._pool, self._is_open = background, query, pool, is_open
        weights = np.where(query.wanted, 1, -NO_WEIGHT).astype(np.float32) * query.verdicts
        targets = np.where(query.wanted, 1, NO_TARGET).astype(np.float32)
        # A search with yeses of its own has said what it wants, so other people's concepts fade.
        yeses = np.count_nonzero(query.wanted[query.examples : query.own])
        self._kept = np.ones(query.images.features.shape[1], np.float32)
        self._kept[background.model.look_width :] = 1 / (1 + (yeses / HALVING_YESES) ** 2)
        self._votes = Votes(query.images.features * self._kept, targets, weights)
        self._discounted = background.ridge.discount(self._votes.features)
        self._emphasis = _emphasis(background.model, query) * self._kept
        self._instances = background.parts and Instances(
            background.parts, query, self._votes, words
        )

    def fit(self, guesses: Ints, weights: Floats) -> Looks:
        """`guesses` are places in the pool, which vote as yeses with these weights."""
        query, pool, ridge = self._query, self._pool, self._background.ridge
        told, guessed, is_yes = query.images, pool.at(guesses), query.wanted & ~query.is_example

        def peak(scores: Mapping[Pool, Floats]) -> float:
            both = np.r_[scores[pool][self._is_open], scores[told][is_yes]]
            return max(float(both[top(both, PEAK)].sum()) / min(PEAK, len(both) or 1), 0.01)

        features = guessed.features * self._kept
        votes = self._votes.plus(Votes(features, np.ones_like(weights), weights))
        fit = ridge.fit(votes, np.vstack([self._discounted, ridge.discount(features)]))
        shares = fit.shares * self._emphasis
        probe, owed = shares.sum(0), votes.features @ fit.shares.sum(0) - fit.left_out
        scores = {pool: pool.features @ probe, told: told.features @ probe - owed[: len(told)]}
        part, share = None, 0.0
        if self._instances:
            # Parts find a cup on a full table, and the whole tells one kind of apple from another.
            # So each counts by how far its best images stand out.
            part, owed = self._instances.fit(guessed, weights)
            parts = {pool: part(pool), told: part(told) - owed[: len(told)]}
            spread = float((self._background.sample.features[:MEASURED] @ probe).std()) + 1e-3
            lead = (peak(parts) / part.usual[1] / (peak(scores) / spread)) ** DECISIVENESS
            share = MOST_FROM_PARTS * float(lead / (1 + lead))
            scores = {of: _mixed(scores[of], parts[of], share) for of in scores}
        is_unproven = query.is_example.any() and not is_yes.any()
        around = self._around(scores[pool]) if is_unproven else None
        looks = Looks(probe, part, share, peak(scores), around, shares=shares)
        looks.score.known.update(scores)
        return looks

    def _around(self, scores: Floats) -> Cues:
        """An absent subject's best images are further from the example than from each other."""
        query, of = self._query, self._background.likeness.looks
        open_ = np.flatnonzero(self._is_open)
        best = of(self._pool.at(open_[top(scores[open_], COMPARED)]))
        ours = np.sort((best @ of(query.images.at(query.is_example)).T).max(1))[-NEIGHBOURS:]
        theirs = np.sort(best[:LEADERS] @ best.T)[:, -NEIGHBOURS - 1 : -1]
        far = 1 + LEAST_DISTANCE
        remoteness = math.log((far - ours.mean()) / (far - theirs.mean())) if theirs.size else 0
        return {"nearest": float(ours.max(initial=0)), "remoteness": remoteness}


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
