"""The chance that a picture shows some words, from the encoder's own logit."""

from collections.abc import Callable
from functools import partial

import numpy as np

from likewise.arrays import Floats, logit, sigmoid, softmax, unit
from likewise.ranking import parts
from likewise.ranking.background import Background
from likewise.ranking.model import CHUNK
from likewise.ranking.pool import Pool, Rest, Scores
from likewise.ranking.query import Kinds, Text
from likewise.ranking.weights import Cues, chance

#: An encoder that has no logit gets one like SigLIP's, with this mean and standard deviation.
USUAL_LOGIT, USUAL_SPREAD = -15.0, 2.8
#: The pictures near a peak are counted up to so many. A peak over this logit is high.
MOST_NEAR, HIGH = 20, -2.0
#: This share of a picture's fit comes from its best part, whose logit is higher by chance by this.
FROM_PARTS, LUCK_OF_PARTS = 0.55, 2.3
#: In log odds: that someone has named a thing, and that a glimpse of it is enough.
EXPECTED, GLIMPSE = 2.0, 1.0

#: Gives the images that fit best along a direction, and the rest of the collection.
Survey = Callable[[Floats], tuple[Pool, Rest]]


class Words:
    """Two questions: does any picture show the words, and if so, does this one?

    The level at which pictures stop fitting moves with the phrase: it is far lower for "people"
    than for a sentence. The peak of the fits and the phrase's generality tell most of that.
    """

    def __init__(self, text: Text, background: Background, survey: Survey) -> None:
        self.direction, sample = unit(text.vector), background.sample
        cosines = sample.vectors @ self.direction
        scale = USUAL_SPREAD / max(float(cosines.std()), 1e-3)
        scale, bias = text.logit or (scale, USUAL_LOGIT - scale * float(cosines.mean()))
        #: The logit of each picture, between that of its whole and that of its best part.
        self.fits = Scores(partial(_fits, self.direction, scale, bias), {})
        self._of_a_kind = text.kinds and Scores(partial(_of_a_kind, text.kinds, scale), {})
        pool, rest = survey(self.direction)
        fits, counts = self.fits(pool), np.ones(len(pool))
        if rest.sampled.any() or not len(pool):
            others = rest.stand_for(len(sample)) if len(pool) else np.ones(len(sample))
            fits, counts = np.r_[fits, self.fits(sample)], np.r_[counts, others]
        # Softmax weights give a peak that neither unrelated pictures nor more of the same move.
        peak = float(np.average(fits, weights=counts * np.exp(fits - fits.max())))
        near = float(np.clip(counts @ np.exp(fits - peak), 1, MOST_NEAR))
        of_phrase = {"generality": text.generality, "is broad": float(bool(text.kinds))}
        self._of_any = {"peak": peak, **of_phrase}
        # Cousins fit well too, so the border follows a high peak more closely than a low one.
        excess = float(np.logaddexp(0, peak - HIGH))
        self._of_each = {"total": peak + float(np.log(near)), "excess": excess, **of_phrase}
        #: The chance that any picture shows the words.
        self.presence = float(chance("any shows", self._of_any))
        #: The same, for a class or for what must not show: whoever names those has seen some.
        self.expectation = float(sigmoid(logit(self.presence) + EXPECTED))

    def lessons(self, pool: Pool) -> dict[str, Cues]:
        kinds = self._of_a_kind(pool) if self._of_a_kind else 0.0
        fits, cues = self.fits(pool), self._of_each
        lead = cues["is broad"] * (fits - cues["total"])
        own = {"fit": fits, "kinds": kinds, "lead if broad": lead}
        return {"any shows": self._of_any, "this shows": own | cues}

    def if_present(self, pool: Pool) -> Floats:
        return chance("this shows", self.lessons(pool)["this shows"])

    def glimpsed(self, pool: Pool) -> Floats:
        """The chance that each picture has any of what must not show."""
        return self.expectation * sigmoid(logit(self.if_present(pool)) + GLIMPSE)

    def __call__(self, pool: Pool) -> Floats:
        return self.presence * self.if_present(pool)


def _fits(direction: Floats, scale: float, bias: float, pool: Pool) -> Floats:
    fits = scale * (pool.vectors @ direction).astype(float)
    if pool.parts.itemsize:
        lead = scale * parts.products(pool.parts, direction).max(1) - LUCK_OF_PARTS - fits
        fits += FROM_PARTS * lead * parts.present(pool.parts)
    return np.asarray(fits + bias)


def _of_a_kind(kinds: Kinds, scale: float, pool: Pool) -> Floats:
    """The log chance that, of all common nouns, each picture's is one of the kinds.

    A zebra fits "animals" far worse than it fits "a zebra".
    """
    batches = np.array_split(pool.vectors, len(pool) // CHUNK + 1)
    each = (softmax(scale * (some @ kinds.nouns.T))[:, kinds.places].sum(1) for some in batches)
    return np.asarray(np.log(np.concatenate([*each]).astype(float) + 1e-12))
