"""A fair sample of the collection, as the weak no that every search is set against."""

import numpy as np

from likewise.arrays import Floats
from likewise.ranking.likeness import Likeness
from likewise.ranking.model import Model
from likewise.ranking.part_sample import PartSample
from likewise.ranking.pool import OUTSIDE, Pool
from likewise.ranking.ridge import Ridge
from likewise.ranking.sample import balance
from likewise.ranking.settings import Settings

#: However few subjects the collection has, its sample keeps this share of its weight.
LEAST = 0.07
DISCOUNTS_KEPT = 4000
#: Parts are slow to score, so only so many sampled images stand for those beyond a shortlist.
DRAWN_WITH_PARTS = 500


class Background:
    def __init__(self, model: Model, sample: Pool, vectors: Floats, settings: Settings) -> None:
        """`vectors` are the sample's, as the encoder gave them."""
        self.model, self.sample, self.likeness = model, sample, Likeness(model, vectors)
        share = float(np.clip((self.likeness.variety / settings.varied) ** 3, LEAST, 1))
        weight = settings.background * share
        shares = balance(vectors if model.scale is None else model.centred(vectors))
        self.ridge = Ridge(sample.features, weight * shares)
        self.parts = PartSample(sample, weight) if sample.parts.itemsize else None
        self.drawn = sample.at(slice(DRAWN_WITH_PARTS if self.parts else None))
        self._discounted: dict[int, Floats] = {}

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
        if self.parts:
            self.parts.ridge.discount(self.parts.denoised(np.zeros_like(self.sample.vectors[0])))
