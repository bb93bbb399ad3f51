"""The chance that a picture shows some words, from the encoder's own logit."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from likewise.arrays import Floats, logit, sigmoid, softmax, unit
from likewise.ranking import parts
from likewise.ranking.background import Background
from likewise.ranking.model import CHUNK
from likewise.ranking.pool import Pool, Rest, Scores
from likewise.ranking.query import Text
from likewise.ranking.weights import Cues, chance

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
        scale, bias = _logit(text, sample.vectors)
        both = Scores(partial(_logits, self.direction, scale, bias), {})
        pool, rest = survey(self.direction)
        # A thing fits some part better than any whole picture, and a scene does not.
        whole, part = both(pool if len(pool) else sample).max(1)
        share = FROM_PARTS * float(sigmoid(part + EVEN - whole))
        #: The logit of each picture, between that of its whole and that of its best part.
        self.fits = Scores(lambda images: np.array([1 - share, share]) @ both(images), {})
        self._of_a_kind = None
        if text.nouns is not None and text.kinds:
            self._of_a_kind = Scores(partial(_of_a_kind, scale * text.nouns, text.kinds), {})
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
        best = scale * parts.products(pool.parts, direction).max(1) - LUCK_OF_PARTS
        best = np.where(parts.present(pool.parts), best, wholes)
    return np.array([wholes + bias, best + bias])


def _of_a_kind(nouns: Floats, kinds: Sequence[int], pool: Pool) -> Floats:
    """The log chance that each picture's noun is one of the kinds: "a zebra" for "animals"."""
    batches = np.array_split(pool.vectors, len(pool) // CHUNK + 1)
    each = [softmax(some @ nouns.T)[:, kinds].sum(1) for some in batches]
    return np.asarray(np.log(np.concatenate(each).astype(float) + 1e-12))
