"""From a query and its marks to a score for every image."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from likewise.arrays import Bools, Floats, top, unit
from likewise.ranking.model import Model
from likewise.ranking.phrasing import gist
from likewise.ranking.pool import Pool
from likewise.ranking.ridge import Ridge
from likewise.ranking.signals import Look, Memory, Score, Signal, Words

NO_TARGET, NO_WEIGHT = -0.15, 0.7  # a yes has 1 for both
#: The best unmarked images are taken as a weak yes, this many at a time.
GUESSES, GUESS_WEIGHT, GUESS_ROUNDS = 30, 0.5, 2
#: What the words add to their best hits' scores. That halves after so many yes marks.
WORDS_WEIGHT, WORDS_HALF_LIFE = 0.35, 5
#: Words with another gist recall at most this share of a phrase's marks, as their cosine rises
#: between these. It is small because an encoder puts "cat" as near to "dog" as to "cats".
NEAR_SHARE, NEAR_COSINES = 0.05, (0.94, 0.98)
GUESSED_CONCEPTS = 0.2  # the weight of concepts that only guesses point to
PHRASE_MARKS = 15  # the most marks that a remembered phrase is worth


@dataclass(frozen=True)
class Query:
    #: The features of the examples and marked images, and which of them are wanted.
    features: Floats
    wanted: Bools
    text: Floats | None = None
    user: str | None = None
    #: The words whose vector is `text`.
    words: str = ""


class Votes(NamedTuple):
    features: Floats
    targets: Floats
    weights: Floats

    def plus(self, features: Floats, target: float, weights: Floats) -> "Votes":
        kept = weights > 1e-4
        return Votes(
            np.concatenate([self.features, features[kept]]),
            np.concatenate([self.targets, np.full(kept.sum(), target, np.float32)]),
            np.concatenate([self.weights, weights[kept]]),
        )


class Ranker:
    """Ranks with one model. `sample` is a fair draw of the collection's vectors."""

    def __init__(self, model: Model, sample: Floats) -> None:
        self.model = model
        self.sample = self.pool(sample)
        self._ridge = Ridge(self.sample.features)
        texts = () if model.phrases is None else model.phrases.texts.tolist()
        self._gists = np.array([gist(text) for text in texts], str)

    def pool(self, vectors: Floats) -> Pool:
        return Pool(unit(vectors), self.model.features(vectors))

    def fit(self, query: Query, pool: Pool, unmarked: Bools) -> Score:
        """Learn from the marks, then from the best `unmarked` images of the pool as a weak yes."""
        marks = Votes(
            query.features,
            np.where(query.wanted, 1, NO_TARGET).astype(np.float32),
            np.where(query.wanted, 1, NO_WEIGHT).astype(np.float32),
        )
        votes = self._recall(query, marks)
        signals: list[Signal] = []
        if query.text is not None:
            words = Words.standardised(query.text, self.sample)
            leading = np.sort(words(pool)[unmarked])[-10:]
            yes = float(votes.weights[votes.targets > 0].sum())
            peak = max(float(leading.mean()) if len(leading) else 1, 1)
            signals.append(words.times(WORDS_WEIGHT / (1 + yes / WORDS_HALF_LIFE) / peak))
        others, emphasis = Score(signals)(pool), self._emphasis(query)
        shares = self._ridge.shares(*votes) * emphasis
        for _ in range(GUESS_ROUNDS if signals or query.wanted.any() else 0):
            scores = np.where(unmarked, pool.features @ shares.sum(0) + others, 0)
            best = top(scores, GUESSES)
            share = (scores[best] / max(scores.max(initial=0), 1e-9)).clip(0) ** 2
            weights = GUESS_WEIGHT * share / (1 + np.arange(len(best)) / 5)
            shares = self._ridge.shares(*votes.plus(pool.features[best], 1, weights)) * emphasis
        own, recalled, guessed = np.split(shares, [len(marks.targets), len(votes.targets)])
        if len(recalled):
            signals.append(Memory(self.model, recalled.sum(0), self._recalled(query)))
        return Score([Look(self.model, own.sum(0) + guessed.sum(0), own), *signals])

    def _recalled(self, query: Query) -> Floats:
        """How far each of the model's phrases stands for the query's words, from 0 to 1."""
        if (phrases := self.model.phrases) is None or query.text is None:
            return np.zeros(0, np.float32)
        if (same := self._gists == gist(query.words)).any():
            shares: Floats = same.astype(np.float32)
            return shares
        return np.interp(phrases.vectors @ unit(query.text), NEAR_COSINES, (0, NEAR_SHARE))

    def _recall(self, query: Query, votes: Votes) -> Votes:
        if (phrases := self.model.phrases) is None:
            return votes
        weights = self._recalled(query)[:, None] * phrases.support.clip(0, PHRASE_MARKS)
        votes = votes.plus(phrases.wanted, 1, weights[:, 0])
        return votes.plus(phrases.unwanted, NO_TARGET, NO_WEIGHT * weights[:, 1])

    def _emphasis(self, query: Query) -> Floats:
        """How much each feature counts. A concept counts more the surer the examples are in it,
        and among concepts that fit, the more this user looks for it.
        """
        emphasis = np.ones(query.features.shape[1], np.float32)
        concepts, of_concepts = self.model.concepts, emphasis[self.model.look_width :]
        if concepts is None or not query.wanted.any():
            of_concepts[:] = GUESSED_CONCEPTS
            return emphasis
        membership = query.features[query.wanted, self.model.look_width :].mean(0)
        of_concepts[:] = np.interp(membership, (0.3, 1), (1, 2))
        if query.user in concepts.users.tolist():
            habit = (1 + concepts.searches[concepts.users == query.user][0])[membership > 0.2]
            of_concepts[membership > 0.2] *= habit / habit.max(initial=1)
        return emphasis
