"""What speaks for or against each hypothesis."""

from typing import Any, NamedTuple

import numpy as np

from likewise.arrays import Floats, top, unit
from likewise.ranking.belief.hypotheses import (
    BORDERS,
    CHANCES,
    DOUBTS,
    SOFTNESS,
    bins,
    histogram,
    log_likelihood,
)
from likewise.ranking.model import Model
from likewise.ranking.pool import Pool
from likewise.ranking.query import Query, Text

#: The best images are looked at closely: each of the first few dozen, and ever fewer after them.
WITNESSES, WITNESSED_RANKS = 200, 3000
PEAK_IMAGES = 3
NEIGHBOUR, NEARNESS, STRANGERS = 4, 4.0, 0.04
#: So many sampled images are compared with all others. Two are of one kind if they are this
#: share as alike as near neighbours.
PROBES, KIND = 400, 0.7
CLOSEST = 100  # the most wanted images that the witnesses are compared with
#: Log odds are read against this level. A plain match is about so far above it.
UNRELATED, PLAIN_MATCH = -14.0, 10.0
#: A description counts as so many marks, and all of a kind as at most so many.
VOUCHING, MOST_VOUCHING = 4, 8
#: For an encoder with no log odds of its own: what a standard deviation is worth.
PER_DEVIATION = 2.8


class Cues(NamedTuple):
    #: The mean of the best scores, which is the unit of a level.
    peak: float
    names: tuple[str, ...]
    #: (hypotheses, cues)
    table: Floats
    log_likelihood: Floats


class Reader:
    """Reads a search's cues against a fair sample of its collection."""

    def __init__(self, model: Model, vectors: Floats) -> None:
        self._sample = unit(vectors)
        self._model, looks = model, unit(model.centred(vectors))
        alike = looks[:PROBES] @ looks.T
        nearest = np.sort(alike)[:, -NEIGHBOUR - 1 :][:, 0]
        #: How alike near neighbours usually are here, since each encoder has its own scale.
        self.usual = float(np.median(nearest).clip(0.2, 0.95))
        #: How many kinds of image the sample has. Each image counts as its share of its kind.
        self.variety = len(looks) * float(np.mean(1 / (alike > KIND * self.usual).sum(1).clip(1)))

    def __call__(
        self,
        query: Query,
        pool: Pool,
        scores: Floats,
        stand_for: Floats,
        left_out: Floats,
        vouched: Floats,
    ) -> Cues:
        """`stand_for` is how many unmarked images each score stands for. The first are the pool's.

        `left_out` has a score for each of the query's images, from all but its own vote.
        `vouched` is how far the description of each of the pool's says that it is wanted.
        """
        marks, verdicts = left_out[query.is_mark], query.verdicts[query.is_mark]
        open_ = np.flatnonzero(stand_for[: len(pool)])
        order = open_[top(scores[open_], WITNESSED_RANKS)]
        leading = np.sort(np.r_[scores[order[:PEAK_IMAGES]], marks[verdicts > 0]])[-PEAK_IMAGES:]
        peak = max(float(leading.mean()) if len(leading) else 0, 0.02)
        levels = scores / peak
        images = histogram(levels, stand_for)
        wanted, doubtful = CHANCES @ images, DOUBTS @ images
        spread = np.sqrt(stand_for @ levels**2 / max(float(stand_for.sum()), 1))
        yes, no = verdicts.clip(0), (-verdicts).clip(0)
        likelihood = log_likelihood(marks / peak, verdicts)
        for side in filter(np.any, (vouched.clip(0), vouched.clip(max=0))):
            weights = side * min(VOUCHING, MOST_VOUCHING / abs(side.sum()))
            likelihood = likelihood + log_likelihood(levels[: len(pool)], weights)
        stands_in = not query.has_words and query.wanted.any()  # a yes, for an example
        cues: dict[str, Any] = {
            "border": BORDERS,
            "softness": np.log(SOFTNESS),
            "border's score": np.log(BORDERS * peak),
            "border's lead": np.log(BORDERS / (spread + 0.01)),
            "count": np.log(wanted + 0.1),
            "none": np.exp(-wanted),
            "doubt": (doubtful + 0.01) / (wanted + 0.02),  # low if the border lies in a valley
            "crowding": np.log(doubtful / SOFTNESS + 0.5),
            "count with yeses": np.log(wanted + yes.sum() + 0.5),
            "spread": np.log(spread + 0.01),
            "yeses": np.log1p(yes.sum()),
            "noes": np.log1p(no.sum()),
            "examples": np.log1p(max(query.wanted[: query.examples].sum(), stands_in)),
            "level of yeses": (yes @ marks / peak + 0.8) / (yes.sum() + 1),
            "level of noes": (no @ marks / peak + 0.6) / (no.sum() + 1),
            "yeses below": np.log1p((1 - CHANCES) @ histogram(marks / peak, yes)),
            "noes above": np.log1p(CHANCES @ histogram(marks / peak, no)),
            "marks' fit": -np.log1p(likelihood.max() - likelihood),
            "has words": query.has_words,
        }
        ranks = np.unique(np.geomspace(1, max(len(order), 1), WITNESSES).round()).astype(int)
        places = order[ranks[: len(order)] - 1]
        gaps = np.diff(ranks, prepend=0)[: len(order)].astype(np.float32)
        cues |= self._closely(query, pool.at(places), levels[places], gaps, vouched[places])
        table = np.empty((len(BORDERS), len(cues)), np.float32)
        for column, cue in enumerate(cues.values()):
            table[:, column] = cue
        return Cues(peak, tuple(cues), table, likelihood)

    def _closely(
        self,
        query: Query,
        witnesses: Pool,
        levels: Floats,
        gaps: Floats,
        vouched: Floats,
    ) -> dict[str, Any]:
        """Cues in the encoder's own terms, which no guess has touched."""
        places = bins(levels)
        inside, border = (_shares(table[:, places] * gaps) for table in (CHANCES, DOUBTS))
        outside = _shares((DOUBTS * (1 - CHANCES))[:, places] * gaps)
        looks = self.looks(witnesses)
        alike = looks @ looks.T - self.usual
        np.fill_diagonal(alike, 0)
        near_inside = inside @ alike
        by_words, by_look = np.zeros((2, len(witnesses)), np.float32)
        usual, spread = 0.0, 1.0
        if query.text is not None:
            by_words, usual, spread = self.fit_of_words(query.text, witnesses)
        by_words = by_words + vouched.clip(0) * np.maximum(PLAIN_MATCH - by_words, 0)
        if query.wanted.any():
            wanted = self.looks(query.images.at(np.flatnonzero(query.wanted)[:CLOSEST]))
            by_look = (looks @ wanted.T).max(1) - self.usual
        concepts = witnesses.features[:, self._model.look_width :].max(1, initial=0)
        first = _shares(np.ones((1, len(witnesses)), np.float32)[:, :PEAK_IMAGES])
        cues = {
            "alike, inside": np.einsum("ij,ij->i", near_inside, inside),
            "alike, across": np.einsum("ij,ij->i", near_inside, outside),
        }
        for name, fit in (("words", by_words), ("look", by_look)):
            cues |= {f"{name}, inside": inside @ fit, f"{name}, border": border @ fit}
            cues[f"{name}, best"] = first @ np.sort(fit)[-PEAK_IMAGES:]
        return cues | {
            "concepts": inside @ concepts,
            "words, usual": usual,  # high for vague words, which fit everything a little
            "words' lead": (inside @ by_words - usual) / spread,
            "variety": np.log(self.variety),
        }

    def nearness(self, first: Floats, second: Floats) -> Floats:
        """Between two sets of `looks`: 1 for near neighbours, and 0 for strangers."""
        near: Floats = np.exp(NEARNESS * (first @ second.T / self.usual - 1)) - STRANGERS
        return near.clip(0)

    def looks(self, pool: Pool) -> Floats:
        """The encoder's own, whatever a model has made of them."""
        if self._model.projection is None or self._model.scale is not None:
            return pool.features[:, : self._model.look_width]
        return unit(self._model.centred(pool.vectors))

    def fit_of_words(self, text: Text, pool: Pool) -> tuple[Floats, float, float]:
        """The log odds of each image, and their mean and standard deviation in the sample."""
        direction = unit(text.vector)
        usual = self._sample @ direction
        mean, spread = float(usual.mean()), max(float(usual.std()), 1e-3)
        scale, bias = text.logit or (
            PER_DEVIATION / spread,
            UNRELATED - PER_DEVIATION * mean / spread,
        )
        bias -= UNRELATED
        return pool.vectors @ direction * scale + bias, mean * scale + bias, spread * scale


def _shares(weights: Floats) -> Floats:
    """Each row scaled to a sum of one. A hypothesis that wants nothing is judged by the best."""
    weights = weights + 1e-4 * (np.arange(weights.shape[1]) == 0).astype(np.float32)
    shares: Floats = weights / weights.sum(1, keepdims=True).clip(1e-9)
    return shares
