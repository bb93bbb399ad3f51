"""`Scorer`, a fitted search, which scores, counts, suggests and explains images."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from likewise.common.arrays import Floats, Ints, logit, sigmoid, top
from likewise.ranking.images.boxes import boxes
from likewise.ranking.images.likeness import Likeness
from likewise.ranking.images.pool import OUTSIDE, Features, Pool
from likewise.ranking.marks.outliers import find_outliers
from likewise.ranking.marks.posterior import (
    CONSIDERED,
    SLIPS,
    Inputs,
    Posterior,
    representatives,
    sampling_error,
)
from likewise.ranking.prior.combining import Prior
from likewise.ranking.prior.part_sample import PartSample
from likewise.ranking.prior.weights import Cues
from likewise.ranking.query import Listed, Query

#: An image is near the border if its chance is this far from 0 and from 1. The border is in doubt
#: if more of those are likely to be on the wrong side than one, and this share of the matches.
UNSURE, TOLERATED = 0.15, 0.1
#: Evidence is counted from the median of so many sampled images.
USUAL = 100
#: In a part's score, words count about so many times what the looks do.
WORDS_IN_PARTS = 5


class RetrievalProbes(NamedTuple):
    """Where an index finds the wanted images."""

    #: Directions among the encoder's vectors, and one among their parts.
    probes: list[Floats]
    part_probe: Floats | None
    #: Sets of rows that no direction would find.
    rows: list[Ints]


#: Gives the images at some places among the scores that come with it.
At = Callable[[Ints], Pool]


@dataclass(frozen=True, eq=False)
class Scorer:
    """Gives the log odds that images are wanted. Their sigmoid is the relevance.

    It is plain data, and needs no other image to score one, so it can be stored.
    """

    features: Features
    prior: Prior
    posterior: Posterior
    #: A recalled image is a hit, and gets the log likelihood ratio of its own mark too.
    memory: Listed
    #: The mean part and the mean whole, if parts count.
    usual: tuple[Floats, Floats] | None

    @classmethod
    def fit(cls, query: Query, prior: Prior, features: Features, parts: PartSample | None) -> Self:
        marks, rows = np.flatnonzero(~query.is_example), query.images.rows
        posterior = Posterior.fit(_inputs(prior, query.images).at(marks), query.verdicts[marks])
        recalled = query.own + np.argsort(rows[query.own :])
        recalled = recalled[rows[recalled] != OUTSIDE]
        memory = Listed(rows[recalled], 2 * np.arctanh((1 - 2 * SLIPS) * query.verdicts[recalled]))
        usual = (parts.centre, parts.centre_of_wholes) if parts else None
        return cls(features, prior, posterior, memory, usual)

    def __call__(self, pool: Pool) -> Floats:
        return self.posterior.odds(_inputs(self.prior, pool)) + self.memory(pool)

    def count(self, at: At, scores: Floats, counts: Floats) -> tuple[float, int, int]:
        """How many images are wanted: the median, and a 90% interval.

        `counts` says how many images each of these stands for.
        """
        places, stand_for = representatives(scores, counts)
        images, error = _inputs(self.prior, at(places)), sampling_error(scores, counts)
        return self.posterior.count(images, scores[places], stand_for, self.prior.presence, error)

    def suggest(self, at: At, scores: Floats, k: int) -> Ints:
        """The places of the `k` images to mark next."""
        worth = -1.5 * np.logaddexp(0, -scores) - np.logaddexp(0, scores)
        likely = top(worth, max(k, CONSIDERED))
        images = _inputs(self.prior, at(likely[:CONSIDERED]))
        chosen = self.posterior.suggest(images, scores[likely[:CONSIDERED]], k)
        return np.concatenate([likely[chosen], likely[CONSIDERED:k]])

    def borderline(self, at: At, scores: Floats, k: int) -> Ints:
        """As `suggest`, from both sides of the border, and none if that is not in doubt."""
        chances = sigmoid(scores)
        errors = np.minimum(chances, 1 - chances)
        unsure = np.flatnonzero(errors > UNSURE)
        if errors[unsure].sum() < 1 + TOLERATED * np.count_nonzero(scores >= 0):
            return unsure[:0]
        near = unsure[self.suggest(lambda places: at(unsure[places]), scores[unsure], 4 * k)]
        is_match = scores[near] >= 0
        turns = np.where(is_match, is_match.cumsum(), (~is_match).cumsum())
        chosen = near[np.argsort(turns, kind="stable")[:k]]
        return chosen[top(scores[chosen], k)]

    def doubtful(self, query: Query, likeness: Likeness) -> tuple[Ints, Floats]:
        """For the query that it was just fitted to, the positions of the search's own wanted
        images that look mistaken, and how each fits.
        """
        looks, wanted = self.prior.looks, np.flatnonzero(query.wanted[: query.own])
        odds = self.posterior.odds(_inputs(self.prior, query.images))
        odds[~query.is_example] = self.posterior.held_out
        held_out = looks.score(query.images)[wanted] if looks else np.zeros(0)
        theirs = likeness.looks(query.images.at(wanted))
        places, fits = find_outliers(theirs, held_out, sigmoid(odds[wanted]))
        return wanted[places], fits

    def signals(self, image: Pool, sample: Pool) -> dict[str, float]:
        """What each kind of evidence adds to an image's log odds, from those of a usual image."""
        steps = [(name, logit(chances)) for name, chances in self.prior.steps(image)]
        marked = self.posterior.odds(_inputs(self.prior, image))
        steps += [("marks", marked)] * self._has_marks
        steps += [("memory", marked + self.memory(image))] * bool(len(self.memory.rows))
        _, usual = next(self.prior.steps(sample.at(slice(USUAL))))
        signals = {"usual": (before := float(logit(float(np.median(usual)))))}
        for name, [odds] in steps:
            signals[name], before = signals.get(name, 0) + float(odds) - before, float(odds)
        return signals

    def votes(self, image: Pool) -> tuple[Floats, Floats]:
        """What each vote, and each of the model's concepts, adds to an image's looks.

        The query's images are the first votes. A scorer that was stored has forgotten them.
        """
        looks, shares = self.prior.looks, image.features[:0]
        if looks and looks.shares is not None:
            shares = looks.shares * image.features[0] / looks.peak
        return shares.sum(1), shares.sum(0)[self.features.model.look_width :]

    def leads(self, *, with_words: bool = True) -> RetrievalProbes:
        """A caller who has the rows that fit the words best can do without their direction."""
        prior, probes = self.prior, list[Floats]()
        if prior.words and prior.trust > 0.1:
            probes += [prior.words.direction] * with_words
            probes += [np.sum([one.direction for one in prior.clauses], 0)] * bool(prior.clauses)
        probes += [*self.features.model.directions(prior.looks.probe)] if prior.looks else []
        rows = [one.rows[one.chances >= one.chances.max(initial=0) / 4] for one in prior.listed()]
        return RetrievalProbes(
            probes, self._part_probe(), [*rows, self.memory.rows[self.memory.chances > 0]]
        )

    def boxes(self, images: Pool) -> Floats | None:
        """Where each image matches best, if parts count. They must all have some."""
        probe = self._part_probe()
        return boxes(images, probe, *self.usual) if probe is not None and self.usual else None

    def lessons(self, pool: Pool) -> dict[str, Cues]:
        """The cues of the regressions that the search rests on, so that those can be fitted."""
        prior = self.prior
        if prior.looks and prior.has_yes:
            return prior.looks.lessons(pool)
        return prior.words.lessons(pool) if prior.words and not self._has_marks else {}

    @property
    def _has_marks(self) -> bool:
        return bool(len(self.posterior.centres))

    def _part_probe(self) -> Floats | None:
        if not (prior := self.prior).looks or prior.looks.part is None:
            return prior.words.direction if prior.words else None
        words = WORDS_IN_PARTS * prior.trust * prior.words.direction if prior.words else 0
        return np.asarray(prior.looks.part.probe + words, np.float32)


def _inputs(prior: Prior, pool: Pool) -> Inputs:
    looks = prior.looks
    shares = looks.score(pool) / max(looks.peak, 0.1) if looks else np.zeros(len(pool))
    return Inputs(logit(prior(pool)), shares, pool.features)
