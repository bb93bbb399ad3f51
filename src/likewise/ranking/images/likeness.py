"""How alike two images are, on a scale that is the same for every encoder and collection."""

import numpy as np

from likewise.common.arrays import Floats, Memo, unit
from likewise.ranking.images.model import Model
from likewise.ranking.images.pool import Pool

#: So many sampled images are compared with all the others.
PROBES = 400
#: An image's near neighbour is its fourth nearest, since the first few may be copies.
NEIGHBOUR = 4
#: Two images are of one kind if they are this share as alike as near neighbours.
KIND = 0.7
#: How fast nearness falls with the cosine, and the offset that makes it 0 for unrelated images.
SHARPNESS, STRANGERS = 4.0, 0.04


class Likeness:
    def __init__(self, model: Model, sample: Floats, memo: Memo) -> None:
        self._model = model
        #: The cosine that near neighbours usually have here, and how many kinds the sample has.
        self.usual, self.variety = map(float, memo("likeness", lambda: self._measured(sample)))

    def _measured(self, sample: Floats) -> Floats:
        """Each image counts as its share of its kind."""
        looks = unit(self._model.centred(sample))
        alike = looks[:PROBES] @ looks.T
        usual = float(np.median(np.sort(alike)[:, -NEIGHBOUR - 1 :][:, 0]).clip(0.2, 0.95))
        return np.array([usual, len(looks) * np.mean(1 / (alike > KIND * usual).sum(1).clip(1))])

    def looks(self, pool: Pool) -> Floats:
        """The encoder's vectors, centred and of length one, whatever a model has made of them."""
        if self._model.projection is None or self._model.scale is not None:
            return pool.features[:, : self._model.look_width]
        return unit(self._model.centred(pool.vectors))

    def nearness(self, first: Floats, second: Floats) -> Floats:
        """Between two sets of `looks`: 1 for near neighbours, and 0 for strangers."""
        near: Floats = np.exp(SHARPNESS * (first @ second.T / self.usual - 1)) - STRANGERS
        return near.clip(0)
