"""One query's regression, as its guesses change."""

from typing import NamedTuple

import numpy as np

from likewise.arrays import Bools, Floats, Ints, top
from likewise.ranking.background import Background
from likewise.ranking.belief import Belief
from likewise.ranking.blend import share_by_marks, share_of_parts
from likewise.ranking.instances import Instances
from likewise.ranking.model import Model
from likewise.ranking.pool import OUTSIDE, Pool
from likewise.ranking.query import Query
from likewise.ranking.ridge import Votes
from likewise.ranking.signals import BestPart, Look, Memory, Nearness, Score, Signal
from likewise.ranking.wording import Wording

NO_TARGET, NO_WEIGHT = -0.15, 0.7  # a yes has 1 for both
#: The best unmarked images are guesses, a weak yes. The nth counts 1 / (1 + n / GUESS_FADE).
GUESSES, GUESS_FADE = 30, 5
#: Before there is a belief, a guess counts this much, times this power of its share of the best.
CAUTIOUS_WEIGHT, CAUTIOUS_POWER = 0.5, 5
#: Recalled images weigh at most this many marks of each kind, and each gets a bonus of up to this
#: share of the best scores.
RECALLED_MARKS, RECALLED_BONUS = 12, 0.6
GUESSED_CONCEPTS = 0.2  # the weight of concepts that only guesses point to
#: What a concept counts, as the membership of the wanted images goes from one value to another.
EMPHASIS = (0.2, 1), (0.5, 2)
#: A regression on parts gives lower scores than one on wholes, and counts this many times.
PARTS_GAIN = 1.3
MOST_NEAR = 2000  # a kernel among more marks than this would slow a round


class Guesses(NamedTuple):
    places: Ints
    weights: Floats


class Fitting:
    def __init__(self, background: Background, query: Query, pool: Pool, unmarked: Bools) -> None:
        self._background, self.query, self.pool, self.unmarked = background, query, pool, unmarked
        self.is_recalled = np.isin(pool.rows, query.images.rows[query.own :]) & (
            pool.rows != OUTSIDE
        )
        #: The images of which nobody has said anything.
        self.open = unmarked & ~self.is_recalled
        weights = np.where(query.wanted, 1, NO_WEIGHT).astype(np.float32) * query.weights
        for side in (query.wanted, ~query.wanted):
            recalled = query.own + np.flatnonzero(side[query.own :])
            weights[recalled] *= RECALLED_MARKS / max(weights[recalled].sum(), RECALLED_MARKS)
        self._votes = Votes(
            query.images.features,
            np.where(query.wanted, 1, NO_TARGET).astype(np.float32),
            weights,
        )
        self._discounted = background.discounted(query.images)
        self._emphasis = _emphasis(background.model, query)
        self.wording = wording = Wording(background, query, pool, self.open)
        self._share = wording.share_of_parts
        self._instances, self._best_part = None, list[BestPart]()
        if background.parts:
            lead = Score(wording.signals).part_probe() if wording.is_heeded else None
            self._instances = Instances(background.parts, query, self._votes, lead)
        self.guess(Guesses(np.zeros(0, int), weights[:0]))

    def guess(self, guesses: Guesses) -> None:
        told, guessed = self.query.images, self.pool.at(guesses.places)
        votes = Votes(guessed.features, np.ones_like(guesses.weights), guesses.weights)
        discounted = np.vstack([self._discounted, self._background.discounted(guessed)])
        votes, model = self._votes.plus(votes), self._background.model
        bends = model.scale is not None and self.query.is_mark.any() and len(told) <= MOST_NEAR
        near = Nearness.between(model, votes.features, votes.features) if bends else None
        shares, left_out, parts = self._background.ridge.fit(votes, discounted, near)
        self._nearness = [Nearness(model, votes.features, parts)] if bends else []
        left_out, by_parts = left_out[: len(told)], np.zeros(len(self.pool), np.float32)
        if self._instances and len(shares):
            best_part, own = self._instances.fit(guessed, guesses.weights)
            by_parts = best_part(self.pool)
            standing_out = by_parts / best_part.spread, own / best_part.spread
            share = self._share_of_parts(shares.sum(0), left_out, *standing_out)
            whole, part = 1 - share, PARTS_GAIN * share
            self._best_part, by_parts = [best_part.times(part)], part * by_parts
            shares, left_out = whole * shares, whole * left_out + part * own
        self._shares = shares * self._emphasis
        self.scores = self.pool.features @ self._shares.sum(0) + self.wording.scores + by_parts
        self.scores += Score(self._nearness)(self.pool)
        emphasised = told.features @ (self._shares - shares).sum(0)
        self.left_out = left_out + emphasised + Score(self.wording.signals)(told)

    def clearest(self) -> Guesses:
        best, weights = self._leading()
        return self._as_guesses(best, weights)

    def likeliest(self, belief: Belief) -> Guesses:
        best, weights = self._leading()
        return self._as_guesses(best, np.maximum(weights, belief.chances(self.scores[best]) ** 2))

    def score(self, bonus: float = 0) -> Score:
        query, model = self.query, self._background.model
        own, recalled, guessed = np.split(self._shares, [query.own, len(query.images)])
        signals: list[Signal] = [
            Look(model, own.sum(0) + guessed.sum(0), own),
            *self.wording.signals,
            *self._best_part,
            *self._nearness,
        ]
        if query.recalled:
            rows, verdicts = query.images.rows[query.own :], query.verdicts[query.own :]
            signals.append(Memory(model, recalled, rows, bonus * verdicts * (rows != OUTSIDE)))
        return Score(signals)

    def _share_of_parts(
        self, probe: Floats, left_out: Floats, by_parts: Floats, left_out_by_parts: Floats
    ) -> float:
        """The words decide it, or else the first regression. Then the marks move it."""
        assert self._background.parts
        mean, spread = self._background.usual(probe)
        if self._share is None:
            wholes = (self.pool.features @ probe - mean)[self.open] / spread
            self._share = share_of_parts(wholes, by_parts[self.open], len(self._background.parts))
        foreseen = (left_out - mean) / spread, left_out_by_parts
        return share_by_marks(self._share, self.query, *foreseen)

    def _leading(self) -> tuple[Ints, Floats]:
        """The best open images, and how far each is a guess for being near the best of all."""
        has_aim = self.query.has_words or self.query.wanted.any()
        open_ = np.flatnonzero(self.open & has_aim)
        best = open_[top(self.scores[open_], GUESSES)]
        found = self.left_out[self.query.wanted & self.query.is_mark]
        peak = max(self.scores[best].max(initial=1e-9), found.max(initial=0))
        return best, CAUTIOUS_WEIGHT * (self.scores[best] / peak).clip(0) ** CAUTIOUS_POWER

    def _as_guesses(self, places: Ints, weights: Floats) -> Guesses:
        weights = (weights / (1 + np.arange(len(places)) / GUESS_FADE)).astype(np.float32)
        kept = weights > 1e-4
        return Guesses(places[kept], weights[kept])


def _emphasis(model: Model, query: Query) -> Floats:
    """How much each feature counts. A concept counts more the surer the examples are in it, and
    among concepts that fit, the more this user looks for it.
    """
    emphasis = np.ones(query.images.features.shape[1], np.float32)
    concepts, of_concepts = model.concepts, emphasis[model.look_width :]
    wanted = np.flatnonzero(query.wanted[: query.own])
    if concepts is None or not len(wanted):
        of_concepts[:] = GUESSED_CONCEPTS
        return emphasis
    membership = query.images.features[wanted, model.look_width :].mean(0)
    of_concepts[:] = np.interp(membership, *EMPHASIS)
    if query.user in concepts.users.tolist():
        habit = (1 + concepts.searches[concepts.users == query.user][0])[membership > 0.2]
        of_concepts[membership > 0.2] *= habit / habit.max(initial=1)
    return emphasis
