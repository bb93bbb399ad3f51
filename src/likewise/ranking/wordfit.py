"""The chance that a picture shows some words, from the encoder's own logit."""

from collections.abc import Callable

import numpy as np

from likewise.arrays import Floats, log_mean_exp, sigmoid, unit
from likewise.ranking import parts
from likewise.ranking.background import Background
from likewise.ranking.pool import Pool, Rest, Scores
from likewise.ranking.query import Text
from likewise.ranking.settings import Cues, Settings

#: An encoder that has no logit gets one like SigLIP's, with this mean and standard deviation.
USUAL_LOGIT, USUAL_SPREAD = -15.0, 2.8
#: The floor is the logit of this quantile of the sample: of pictures that surely lack the thing.
FLOOR = 0.1
#: In a larger collection, the pictures near a peak are counted for each so many, and up to so many.
COUNTED, MOST_NEAR = 3000, 250


def breadth(near: float, size: int) -> float:
    """The logarithm of a number of pictures near a peak, among `size`, in the range of the fit."""
    return float(np.log(np.clip(near / max(size / COUNTED, 1), 1, MOST_NEAR)))


class Logits:
    """The encoder's logit of some words, for whole pictures and for their best parts."""

    def __init__(self, text: Text, background: Background, settings: Settings) -> None:
        self.direction = unit(text.vector)
        cosines = background.sample.vectors @ self.direction
        scale = USUAL_SPREAD / max(float(cosines.std()), 1e-3)
        self.scale, self._bias = text.logit or (scale, USUAL_LOGIT - scale * float(cosines.mean()))
        self.floor = self.scale * float(np.quantile(cosines, FLOOR)) + self._bias
        #: What it looks for in a part.
        self.probe, self._bias_of_parts = None, self._bias - settings.luck_of_parts
        if background.parts and settings.parts_in_words:
            self.probe = background.parts.denoised(self.direction)
            lost = (self.direction - self.probe) @ background.parts.centre
            self._bias_of_parts += self.scale * float(lost)

    def __call__(self, pool: Pool) -> tuple[Floats, Floats]:
        wholes = pool.vectors @ self.direction * self.scale + self._bias
        if self.probe is None:
            return wholes, wholes
        best = parts.products(pool.parts, self.probe).max(1) * self.scale + self._bias_of_parts
        return wholes, np.where(parts.present(pool.parts), best, wholes)


class WordFit:
    """Two logistic regressions: does any picture show the words, and if so, does this one?

    The first needs the logit itself. The second also needs the peak of the logits, because the
    level at which pictures stop fitting moves with the phrase: it is far lower for "people" than
    for a sentence. In a large collection, the many middling images of the `rest` move that peak.
    """

    def __init__(
        self, logits: Logits, background: Background, pool: Pool, rest: Rest, settings: Settings
    ) -> None:
        self._settings, floor = settings, logits.floor
        self.direction, self.probe = logits.direction, logits.probe

        # A thing fits some part better than any whole picture, and a scene does not.
        wholes, best_parts = logits(pool)
        lead = best_parts.max(initial=floor) + settings.luck_of_parts - wholes.max(initial=floor)
        share = 0.0 if self.probe is None else settings.parts_in_words * float(sigmoid(lead))

        def blend(wholes: Floats, best_parts: Floats) -> Floats:
            return wholes + share * (best_parts - wholes)

        fits = blend(wholes, best_parts)
        #: The logit of each picture, between that of its whole and that of its best part.
        self.fits = Scores(lambda images: blend(*logits(images)), {pool: fits})

        # Softmax weights give the peak and its breadth, which no unrelated picture moves.
        fits, size = np.r_[fits, floor], len(pool) + rest.size
        counts = np.r_[np.ones(len(fits)), rest.stand_for(len(background.sample))]
        if len(rest.sampled):
            fits = np.r_[fits, self.fits(background.sample)]
        fits, counts = fits[counts > 0], counts[counts > 0]
        self._peak = float(np.average(fits, weights=counts * np.exp(fits - fits.max())))
        self._range = self._peak - floor + 1
        #: The log odds that a unit of the probe's product with a part is worth.
        slope = settings.odds("words", {"fit": 1, "shortfall": -1 / self._range})
        self.worth_of_parts = float(slope) * share * logits.scale
        self.breadth = breadth(counts @ np.exp(fits - self._peak), size)
        mean = log_mean_exp(fits + np.log(counts), size + 1)
        self.cues_of_presence = {
            "one": 1.0,
            "mean fit": mean,
            "floor": floor,
            # Nonsense fits every picture a little, and none much better.
            "contrast": np.log(max(mean - floor, 0) + 0.5),
            "share of parts": share,
        }
        #: The chance that any picture shows the words.
        self.presence = float(sigmoid(settings.odds("words present", self.cues_of_presence)))

    def cues(self, pool: Pool) -> Cues:
        fits = self.fits(pool)
        # Where the peak is near the floor, as a broad word's is, each unit of the logit means more.
        shortfall = (self._peak - fits) / self._range
        return {"one": 1.0, "fit": fits, "peak of fits": self._peak, "shortfall": shortfall}

    def odds(self, pool: Pool) -> Floats:
        """The log odds that each picture shows the words, if any does."""
        return np.asarray(self._settings.odds("words", self.cues(pool)), np.float64)


#: Fits words to the whole collection.
Survey = Callable[[Text], WordFit]
