"""A fitted search. Everything that is said of its hits comes from here."""

from typing import NamedTuple

import numpy as np

from likewise.arrays import Floats, Ints, logit, looked_up, sigmoid, top
from likewise.ranking.background import Background
from likewise.ranking.boxes import boxes
from likewise.ranking.outliers import misfits
from likewise.ranking.pool import OUTSIDE, Pool
from likewise.ranking.posterior import CONSIDERED, SLIPS, Inputs, Posterior, representatives
from likewise.ranking.prior import Prior
from likewise.ranking.query import Query
from likewise.ranking.weights import Cues

#: An image is near the border if its chance is this far from 0 and from 1. The border is in doubt
#: if more of those are likely to be on the wrong side than one, and this share of the matches.
UNSURE, TOLERATED = 0.15, 0.1
#: Evidence is counted from the median of so many sampled images.
USUAL = 100
#: In a part's score, words count about so many times what the looks do.
WORDS_IN_PARTS = 5


class Leads(NamedTuple):
    """Where an index finds the wanted images."""

    #: Directions among the encoder's vectors, and one among their parts.
    probes: list[Floats]
    part_probe: Floats | None
    #: Sets of rows that no direction would find.
    rows: list[Ints]


class Reasons(NamedTuple):
    #: What each kind of evidence adds to an image's log odds.
    signals: dict[str, float]
    #: What each of the query's images, and each of the model's concepts, adds to its looks.
    images: Floats
    concepts: Floats


class Scorer:
    """Gives the log odds that images are wanted. Their sigmoid is the relevance."""

    def __init__(self, query: Query, prior: Prior, background: Background) -> None:
        self._query, self._prior, self._background = query, prior, background
        marks = np.flatnonzero(~query.is_example)
        told, verdicts = self._inputs(query.images), query.verdicts[marks]
        self._posterior = Posterior(told.at(marks), verdicts)
        self._held_out = self._posterior.odds(told)
        self._held_out[marks] = self._posterior.held_out
        recalled = query.own + np.argsort(query.images.rows[query.own :])
        self._recalled = recalled[query.images.rows[recalled] != OUTSIDE]

    def __call__(self, pool: Pool) -> Floats:
        return self._posterior.odds(self._inputs(pool)) + self._memory(pool)

    def count(self, *pools: tuple[Pool, Floats, Floats]) -> tuple[float, int, int]:
        """How many images are wanted: the median, and a 90% interval.

        Each pool comes with its scores, and with how many images each of its own stands for.
        """
        drawn = [(pool, *representatives(scores, counts)) for pool, scores, counts in pools]
        inputs = zip(*(self._inputs(pool.at(places)) for pool, places, _ in drawn), strict=True)
        scores = [its[places] for (_, its, _), (_, places, _) in zip(pools, drawn, strict=True)]
        counts = np.concatenate([counts for *_, counts in drawn])
        images, presence = Inputs(*map(np.concatenate, inputs)), self._prior.presence
        return self._posterior.count(images, np.concatenate(scores), counts, presence)

    def suggest(self, pool: Pool, places: Ints, scores: Floats, k: int) -> Ints:
        """Which `k` of some places in a pool to mark next, as positions among those places."""
        worth = -1.5 * np.logaddexp(0, -scores) - np.logaddexp(0, scores)
        likely = top(worth, max(k, CONSIDERED))
        images = self._inputs(pool.at(places[likely[:CONSIDERED]]))
        chosen = self._posterior.suggest(images, scores[likely[:CONSIDERED]], k)
        return np.concatenate([likely[chosen], likely[CONSIDERED:k]])

    def borderline(self, pool: Pool, places: Ints, scores: Floats, k: int) -> Ints:
        """As `suggest`, from both sides of the border, and none if that is not in doubt."""
        chances = sigmoid(scores)
        errors = np.minimum(chances, 1 - chances)
        near = np.flatnonzero(errors > UNSURE)
        if errors[near].sum() < 1 + TOLERATED * np.count_nonzero(scores >= 0):
            return near[:0]
        near = near[self.suggest(pool, places[near], scores[near], 4 * k)]
        is_match = scores[near] >= 0
        turns = np.where(is_match, is_match.cumsum(), (~is_match).cumsum())
        chosen = near[np.argsort(turns, kind="stable")[:k]]
        return chosen[top(scores[chosen], k)]

    def doubtful(self) -> tuple[Ints, Floats]:
        """The places of the search's own wanted images that look mistaken, and how each fits."""
        query, looks = self._query, self._prior.looks
        wanted = np.flatnonzero(query.wanted[: query.own])
        held_out = looks.score(query.images)[wanted] if looks else np.zeros(0)
        theirs = self._background.likeness.looks(query.images.at(wanted))
        places, fits = misfits(theirs, held_out, sigmoid(self._held_out[wanted]))
        return wanted[places], fits

    def explain(self, image: Pool) -> Reasons:
        steps = [(name, logit(chances)) for name, chances in self._prior.steps(image)]
        marked = self._posterior.odds(self._inputs(image))
        steps += [("marks", marked)] * bool((~self._query.is_example).any())
        steps += [("memory", marked + self._memory(image))] * bool(len(self._recalled))
        _, usual = next(self._prior.steps(self._background.sample.at(slice(USUAL))))
        signals = {"usual": (before := float(logit(float(np.median(usual)))))}
        for name, [odds] in steps:
            signals[name], before = signals.get(name, 0) + float(odds) - before, float(odds)
        looks, width = self._prior.looks, self._background.model.look_width
        shares = looks.shares * image.features[0] / looks.peak if looks else image.features[:0]
        return Reasons(signals, shares.sum(1)[: len(self._query.images)], shares.sum(0)[width:])

    def leads(self) -> Leads:
        prior, query, directions = self._prior, self._query, self._background.model.directions
        words = [
            one.direction for one in (prior.words, *prior.clauses) if one and prior.trust > 0.1
        ]
        probes = [*words[:1], np.sum(words[1:], 0)] if words[1:] else words
        probes += [*directions(prior.looks.shares.sum(0))] if prior.looks else []
        probes += [*directions(self._posterior.direction())] if not query.is_example.all() else []
        recalled = query.images.rows[self._recalled][query.wanted[self._recalled]]
        return Leads(probes, self._part_probe(), [*prior.listed(), recalled])

    def boxes(self, images: Pool) -> Floats | None:
        """Where each image matches best, if parts count. They must all have some."""
        probe, sample = self._part_probe(), self._background.parts
        return boxes(images, probe, sample) if probe is not None and sample else None

    def lessons(self, pool: Pool) -> dict[str, Cues]:
        return self._prior.lessons(pool)

    def _part_probe(self) -> Floats | None:
        if not (prior := self._prior).looks or prior.looks.part_probe is None:
            return prior.words.direction if prior.words else None
        words = WORDS_IN_PARTS * prior.trust * prior.words.direction if prior.words else 0
        return np.asarray(prior.looks.part_probe + words, np.float32)

    def _inputs(self, pool: Pool) -> Inputs:
        looks = self._prior.looks
        shares = looks.score(pool) / max(looks.peak, 0.1) if looks else np.zeros(len(pool))
        return Inputs(logit(self._prior(pool)), shares, pool.features)

    def _memory(self, pool: Pool) -> Floats:
        """A recalled image is a hit, and gets the likelihood ratio of its own mark too."""
        query, places = self._query, self._recalled
        ratios = 2 * np.arctanh((1 - 2 * SLIPS) * query.verdicts[places])
        return looked_up(query.images.rows[places], ratios, pool.rows)
