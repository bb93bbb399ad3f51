"""What the wanted images look like: a ridge regression on examples, marks and guesses."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from likewise.common.arrays import Bools, Floats, Ints, top
from likewise.ranking.images.model import Model
from likewise.ranking.images.pool import Pool, Scores
from likewise.ranking.prior.background import Background
from likewise.ranking.prior.multiple_instance import MultipleInstanceRegression
from likewise.ranking.prior.part_sample import BestPart
from likewise.ranking.prior.weights import Cues, Weights, chance, fitted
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
GAIN = 1.3
#: A concept counts from half to double, as the wanted images' membership goes from 0.2 to 1.
EMPHASIS = (0.2, 1), (0.5, 2)
#: Its weight where only guesses point to it, and the number of yeses that halves it.
GUESSED_CONCEPT, HALVING_YESES = 0.2, 3
#: Of so many of the best images, the first few are compared with their nearest few.
COMPARED, LEADERS, NEIGHBOURS = 100, 5, 8
#: A later image is compared with so many of the examples.
EXAMPLES_KEPT = 16
#: Bursts and copies would make distances look too small, so each is taken to be this much larger.
LEAST_DISTANCE = 0.15


class Around(NamedTuple):
    """Cosines among the best images and the examples, which tell if the subject is present."""

    #: Mean cosines of the best images: with the examples, for the nearest one and the nearest few;
    #: and with their own nearest few. That is None if there is only one image.
    nearest: float
    ours: float
    theirs: float | None
    #: The looks of some of the examples, and the highest cosine of any open image with one.
    examples: Floats
    closest: float

    def leads(self, pool: Pool) -> Floats:
        """How much nearer to an example each image is than any in the collection was."""
        return np.asarray((_nearest(pool, self.examples) - self.closest - 1e-5).clip(0))

    def cues(self, leads: Floats | float = 0) -> Cues:
        """The features for "any is alike", with the cosines to the examples raised by `leads`."""
        far, nearest = 1 + LEAST_DISTANCE, np.minimum(self.nearest + leads, 1)
        ours = np.minimum(self.ours + leads, nearest)
        remoteness = 0 if self.theirs is None else np.log((far - ours) / (far - self.theirs))
        return {"nearest": nearest, "remoteness": remoteness}


def _nearest(pool: Pool, looks: Floats) -> Floats:
    return np.asarray((pool.features[:, : looks.shape[1]] @ looks.T).max(1))


@dataclass(frozen=True, eq=False)
class Looks:
    """A score that is about 1 for an image just like the yeses, and 0 for a stranger."""

    probe: Floats
    part: BestPart | None
    #: How much of the score comes from the best part.
    share: float
    #: The mean score of the best few images that are open or marked yes.
    peak: float
    #: Tells whether anything is like the examples. None once a yes has shown that it is.
    around: Around | None
    weights: Weights = field(default_factory=fitted)
    #: A row for each vote: its share of the probe. The query's images come first.
    shares: Floats | None = None

    @cached_property
    def score(self) -> Scores:
        """Scores pools. The query's own images get leave-one-out scores."""
        probe, part, share = self.probe, self.part, self.share
        return Scores(lambda pool: _mixed(pool.features @ probe, part and part(pool), share))

    @property
    def presence(self) -> float:
        """The chance that any image is like the examples."""
        return float(chance("any is alike", self.around.cues(), self.weights)) if self.around else 1

    def chances(self, pool: Pool) -> Floats:
        """The chance that each image shows the same thing as the examples and the yes marks."""
        leads = self.around.leads(pool) if self.around else 0
        each = (chance(*lesson, self.weights) for lesson in self.lessons(pool, leads).items())
        return np.asarray(math.prod(each))

    def lifted(self, pool: Pool, leads: Floats | float) -> Floats:
        """The score, raised to at least `peak` for a new picture that beats all earlier ones."""
        score = self.score(pool).astype(float)
        return np.where(leads > 0, score.clip(self.peak), score)

    def lessons(self, pool: Pool, leads: Floats | float = 0) -> dict[str, Cues]:
        score = self.lifted(pool, leads)
        lessons: dict[str, Cues] = {"this is alike": {"look": score, "share": score / self.peak}}
        return lessons | ({"any is alike": self.around.cues(leads)} if self.around else {})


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
        self._examples = query.images.features[query.is_example, : background.model.look_width]
        self._examples = self._examples[:: len(self._examples) // EXAMPLES_KEPT + 1]
        self._instances = background.parts and MultipleInstanceRegression(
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

    def _around(self, scores: Floats) -> Around:
        query, of = self._query, self._background.likeness.looks
        open_ = np.flatnonzero(self._is_open)
        best = of(self._pool.at(open_[top(scores[open_], COMPARED)]))
        ours = np.sort((best @ of(query.images.at(query.is_example)).T).max(1))[-NEIGHBOURS:]
        theirs = np.sort(best[:LEADERS] @ best.T)[:, -NEIGHBOURS - 1 : -1]
        closest = _nearest(self._pool, self._examples)[open_].max(initial=-1 if len(open_) else 1)
        means = ours.mean() if ours.size else 0, theirs.mean() if theirs.size else None
        return Around(ours.max(initial=0), *means, self._examples, closest)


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
