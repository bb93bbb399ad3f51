"""Statistics of the collection's sample, whose images serve as weak negative examples."""

import numpy as np

from likewise.common.arrays import Floats, Memo
from likewise.ranking.images.likeness import Likeness
from likewise.ranking.images.model import Model
from likewise.ranking.images.pool import Pool
from likewise.ranking.images.sample import balance
from likewise.ranking.prior.part_sample import PartSample
from likewise.ranking.ridge import Ridge

#: The sample weighs as much as so many marks, if the collection has so many kinds of picture.
WEIGHT, VARIED = 70.0, 85.0
#: With fewer kinds much of the sample is wanted, so it weighs less, down to this share.
LEAST = 0.07
#: Parts are slow to score, so only so many sampled images stand for those beyond a shortlist.
DRAWN_WITH_PARTS = 500


class Background:
    def __init__(self, model: Model, sample: Pool, vectors: Floats, memo: Memo) -> None:
        """`vectors` are the sample's, as the encoder gave them."""
        self.model, self.sample, self.likeness = model, sample, Likeness(model, vectors, memo)
        weight = WEIGHT * float(np.clip((self.likeness.variety / VARIED) ** 3, LEAST, 1))
        compared = vectors if model.scale is None else model.centred(vectors)
        shares = memo("balance", lambda: balance(compared))
        self.ridge = Ridge(sample.features, weight * shares, memo)
        self.parts = PartSample(sample, weight, memo) if sample.parts.itemsize else None
        self.drawn = sample.at(slice(DRAWN_WITH_PARTS if self.parts else None))

    def get_ready_for_words(self) -> None:
        """Work out now what is otherwise left to the first search by words."""
        if self.parts:
            self.parts.ridge.discount(self.parts.centre)
