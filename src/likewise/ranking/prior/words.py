"""The chance that a picture shows some words, from the encoder's own logit."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np

from likewise.common.arrays import Bools, Floats, logit, sigmoid, softmax, unit
from likewise.ranking.images import parts
from likewise.ranking.images.model import CHUNK
from likewise.ranking.images.pool import NO_REST, Pool, Rest, Scores
from likewise.ranking.prior.weights import Cues, Weights, chance, fitted
from likewise.ranking.query import Text

#: An encoder that has no logit gets one like SigLIP's, with this mean and standard deviation.
USUAL_LOGIT, USUAL_SPREAD = -15.0, 2.8
#: An encoder whose logits for common nouns spread more than this is shrunk toward this logit.
SPREAD_OF_NOUNS, PIVOT = 2.4, -6.0
#: The pictures near a peak are counted up to so many. A peak over this logit is high.
MOST_NEAR, HIGH = 20, -2.0
#: Up to this share of a fit comes from the best part, whose logit is higher by chance by this.
FROM_PARTS, LUCK_OF_PARTS = 0.7, 2.3
#: The share is half of that where the best part trails the best whole by this.
EVEN = 1.3
#: Added log odds: that a named thing is present, and that a picture shows a negated thing.
EXPECTED, GLIMPSE = 2.0, 1.0


class Kinds(NamedTuple):
    """The places of the nouns that are kinds of a broad word, and the vectors of all nouns."""

    places: tuple[int, ...]
    nouns: Floats


@dataclass(frozen=True, eq=False)
class Words:
    """Two questions: does any picture show the words, and if so, does this one?

    The level at which pictures stop fitting moves with the phrase: it is far lower for "people"
    than for a sentence. The peak of the fits and the phrase's generality tell most of that.
    """

    direction: Floats
    scale: float
    bias: float
    #: How much of a fit comes from the best part.
    share: float
    generality: float
    kinds: Kinds | None
    #: The collection's highest fit, the peak of its fits, and that plus the log of their count.
    best: float
    peak: float
    total: float
    weights: Weights = field(default_factory=fitted)

    @classmethod
    def fit(cls, text: Text, sample: Pool, pool: Pool, visible: Bools, rest: Rest) -> Self:
        """`pool` holds the images that fit best, of which only the `visible` ones count.

        `sample` stands for the `rest`.
        """
        direction, (scale, bias) = unit(text.vector), _logit(text, sample.vectors)
        if not visible.any():
            pool, visible, rest = sample, np.ones(len(sample), bool), NO_REST
        counts: dict[Pool, Floats] = {pool: visible * 1.0}
        counts |= {sample: rest.stand_for(len(sample))} if rest.sampled.any() else {}
        logits = [_logits(direction, scale, bias, images) for images in counts]
        # A thing fits some part better than any whole picture, and a scene does not.
        whole, part = logits[0][:, visible].max(1)
        share = FROM_PARTS * float(sigmoid(part + EVEN - whole))
        each = [np.array([1 - share, share]) @ both for both in logits]
        fits, sizes = np.concatenate(each), np.concatenate([*counts.values()])
        fits, sizes = fits[sizes > 0], sizes[sizes > 0]
        # Softmax weights give a peak that neither unrelated pictures nor more of the same move.
        peak = float(np.average(fits, weights=sizes * np.exp(fits - fits.max())))
        total = peak + float(np.log(np.clip(sizes @ np.exp(fits - peak), 1, MOST_NEAR)))
        kinds = Kinds((*text.kinds,), text.nouns) if text.nouns is not None and text.kinds else None
        words = cls(direction, scale, bias, share, text.generality, kinds, fits.max(), peak, total)
        words.fits.known.update(zip(counts, each, strict=True))
        return words

    @cached_property
    def fits(self) -> Scores:
        """The logit of each picture, between that of its whole and that of its best part."""
        shares, both = (
            np.array([1 - self.share, self.share]),
            (self.direction, self.scale, self.bias),
        )
        return Scores(lambda pool: shares @ _logits(*both, pool))

    @cached_property
    def _of_a_kind(self) -> Scores | None:
        kinds = self.kinds
        return kinds and Scores(partial(_of_a_kind, self.scale * kinds.nouns, kinds.places))

    @cached_property
    def presence(self) -> float:
        """The chance that any picture shows the words."""
        return float(chance("any shows", self._cues | {"peak": self.peak}, self.weights))

    @property
    def expectation(self) -> float:
        """`presence` for a class, raised because a class that a user names probably exists."""
        return float(sigmoid(logit(self.presence) + EXPECTED))

    def leads(self, pool: Pool) -> Floats:
        """How much better each picture fits than any in the collection did."""
        return np.asarray((self.fits(pool) - self.best - 1e-4).clip(0))

    def presence_with(self, pool: Pool) -> Floats:
        """For each picture, what `presence` would be if it had been in the collection."""
        if not (leads := self.leads(pool)).any():
            return np.full(len(pool), self.presence)
        peaks = np.where(leads > 0, self.best + leads, self.peak)
        return chance("any shows", self._cues | {"peak": peaks}, self.weights)

    @property
    def _cues(self) -> dict[str, Floats | float]:
        return {"generality": self.generality, "is broad": float(bool(self.kinds))}

    def lessons(self, pool: Pool) -> dict[str, Cues]:
        fits, kinds = self.fits(pool), self._of_a_kind(pool) if self._of_a_kind else 0.0
        own = {"fit": fits, "kinds": kinds, "lead if broad": bool(self.kinds) * (fits - self.total)}
        # Similar subjects fit well too, so the threshold follows a high peak more closely.
        level = {"total": self.total, "excess": float(np.logaddexp(0, self.peak - HIGH))}
        return {
            "any shows": {"peak": self.peak} | self._cues,
            "this shows": own | level | self._cues,
        }

    def if_present(self, pool: Pool) -> Floats:
        return chance("this shows", self.lessons(pool)["this shows"], self.weights)

    def glimpsed(self, pool: Pool) -> Floats:
        """The chance that each picture has any of what must not show."""
        expected = sigmoid(logit(self.presence_with(pool)) + EXPECTED)
        return np.asarray(expected * sigmoid(logit(self.if_present(pool)) + GLIMPSE))

    def __call__(self, pool: Pool) -> Floats:
        return np.asarray(self.presence_with(pool) * self.if_present(pool))


def _logit(text: Text, sample: Floats) -> tuple[float, float]:
    """The scale and the bias that put an encoder's cosines on the scale of the fitted weights."""
    if text.logit and text.nouns is not None:
        spread = text.logit[0] * float((sample[:100] @ text.nouns[::5].T).std())
        factor = min(SPREAD_OF_NOUNS / max(spread, 1e-3), 1)
        return factor * text.logit[0], PIVOT + factor * (text.logit[1] - PIVOT)
    cosines = sample @ unit(text.vector)
    scale = USUAL_SPREAD / max(float(cosines.std()), 1e-3)
    return text.logit or (scale, USUAL_LOGIT - scale * float(cosines.mean()))


def _logits(direction: Floats, scale: float, bias: float, pool: Pool) -> Floats:
    """Two rows: for whole pictures, and for their best parts."""
    best = wholes = scale * (pool.vectors @ direction).astype(float)
    if pool.parts.itemsize:
        best = scale * pool.part_products(direction).max(1) - LUCK_OF_PARTS
        best = np.where(parts.present(pool.parts), best, wholes)
    return np.array([wholes + bias, best + bias])


def _of_a_kind(nouns: Floats, kinds: Sequence[int], pool: Pool) -> Floats:
    """The log chance that each picture's noun is one of the kinds: "a zebra" for "animals"."""
    batches = np.array_split(pool.vectors, len(pool) // CHUNK + 1)
    each = [softmax(some @ nouns.T)[:, list(kinds)].sum(1) for some in batches]
    return np.asarray(np.log(np.concatenate(each).astype(float) + 1e-12))
