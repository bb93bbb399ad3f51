"""A fair sample of the collection, as the weak no that every search is set against."""

from functools import cached_property

import numpy as np

from likewise.arrays import Floats, unit
from likewise.ranking.belief import Reader
from likewise.ranking.model import Model
from likewise.ranking.part_sample import PartSample
from likewise.ranking.pool import OUTSIDE, Pool
from likewise.ranking.ridge import Ridge
from likewise.ranking.sample import balance

#: The whole sample weighs as much as this many marks: against looks, and against words.
WEIGHT, WEIGHT_OF_WORDS = 70.0, 15.0
#: That is for a collection of this variety or more. In one of a few subjects, much of the sample
#: is what the search wants, so its weight falls with the cube of the variety, to this share.
VARIED, LEAST = 85, 0.07
DISCOUNTS_KEPT = 4000


class Background:
    def __init__(self, model: Model, sample: Pool, vectors: Floats) -> None:
        """`vectors` are the sample's, as the encoder gave them."""
        self.model, self.sample, self.reader = model, sample, Reader(model, vectors)
        self.balance = balance(vectors if model.scale is None else model.centred(vectors))
        self._weights = self.balance * float(np.clip((self.reader.variety / VARIED) ** 3, LEAST, 1))
        self.ridge = Ridge(sample.features, WEIGHT * self._weights)
        self._discounted: dict[int, Floats] = {}
        self.parts = (
            PartSample(sample, WEIGHT * float(self._weights.sum()))
            if sample.parts.itemsize
            else None
        )

    @cached_property
    def ridge_of_words(self) -> Ridge:
        looks = unit(self.sample.vectors - self.balance @ self.sample.vectors)
        return Ridge(looks, WEIGHT_OF_WORDS * self._weights)

    def discounted(self, images: Pool) -> Floats:
        """The ridge's discount of their features. A search's rounds ask for much the same rows."""
        rows, kept = images.rows.tolist(), self._discounted
        lacking = [place for place, row in enumerate(rows) if row != OUTSIDE and row not in kept]
        found = self.ridge.discount(images.features[lacking])
        kept.update(zip(images.rows[lacking].tolist(), found, strict=True))
        if len(kept) > DISCOUNTS_KEPT:
            self._discounted = {}
        # In a batch of their own, so that the same round twice gives the very same numbers.
        outside = iter(self.ridge.discount(images.features[images.rows == OUTSIDE]))
        each = [next(outside) if row == OUTSIDE else kept[row] for row in rows]
        return np.array(each, np.float32).reshape(images.features.shape)

    def get_ready_for_words(self) -> None:
        """Work out now what is otherwise left to the first search by words."""
        blank = np.zeros_like(self.sample.vectors[0])
        self.ridge_of_words.discount(blank)
        if self.parts:
            self.parts.ridge.discount(self.parts.denoised(blank))

    def usual(self, probe: Floats) -> tuple[float, float]:
        """The mean and standard deviation that a probe of the features has in the sample."""
        scores = self.sample.features @ probe
        return float(scores.mean()), max(float(scores.std()), 1e-6)
