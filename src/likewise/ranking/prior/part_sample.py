"""A sample of the collection's parts, which serve as weak negative examples."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from likewise.common.arrays import Floats, Ints, Memo, unit
from likewise.common.machine import LruCache
from likewise.ranking.images import parts
from likewise.ranking.images.parts import Codes
from likewise.ranking.images.pool import Pool
from likewise.ranking.ridge import Ridge

#: So many sampled images say how well a best part usually fits.
MEASURED = 256
#: Wanted images are compared part by part with so many sampled ones.
STRANGERS, COMPARISONS_KEPT = 16, 100


class BestPart(NamedTuple):
    """A probe's product with each image's best part, less that of a usual image."""

    probe: Floats
    #: The mean and standard deviation of the product with the best part, and with the whole.
    usual: Floats
    usual_of_whole: Floats

    def __call__(self, pool: Pool) -> Floats:
        scores: Floats = pool.part_products(self.probe).max(1) - self.usual[0]
        # An image without parts gets the z-score of its whole vector, on the parts' scale.
        bare, (mean, spread) = ~parts.present(pool.parts), self.usual_of_whole
        scores[bare] = (pool.vectors[bare] @ self.probe - mean) * self.usual[1] / spread
        return scores


class PartSample:
    def __init__(self, sample: Pool, weight: float, memo: Memo) -> None:
        present, self._weight, self._memo = parts.present(sample.parts), weight, memo
        self._sample = sample if present.all() else sample.at(present)
        self._measured = self._sample.at(slice(MEASURED))
        self.centre_of_wholes, self._width = sample.vectors.mean(0), sample.vectors.shape[1]
        self._compared, self._shared = LruCache(COMPARISONS_KEPT), LruCache(COMPARISONS_KEPT)

    def __len__(self) -> int:
        return len(self._sample)

    @cached_property
    def _drawn(self) -> Floats:
        return self._memo("parts", self._draw)

    def _draw(self) -> Floats:
        codes = self._sample.parts
        codes = codes[np.arange(max(len(codes), 20 * parts.PARTS)) % len(codes)]
        chosen = np.random.default_rng(0).integers(parts.PARTS, size=len(codes))
        return parts.unpack(codes, self._width, chosen)

    @cached_property
    def ridge(self) -> Ridge:
        looks = unit(self._drawn - self.centre)
        weights = np.full(len(looks), self._weight / len(looks), np.float32)
        return Ridge(looks, weights, self._memo, "ridge-of-parts")

    @cached_property
    def centre(self) -> Floats:
        return np.asarray(self._drawn.mean(0))

    def shared(self, images: Codes) -> Floats:
        """(images, parts): how much better the other images match each part than strangers do."""
        return self._shared.get(images.tobytes(), lambda: self._among(images))

    def _among(self, images: Codes) -> Floats:
        count, each = len(images), [self._against_strangers(code) for code in images[:, None]]
        looks = np.vstack([looks for looks, _ in each])
        others = (_best_matches(looks, looks).sum(1) - 1) / (count - 1)
        return np.asarray(others.reshape(count, -1) - [usual for _, usual in each])

    def _against_strangers(self, image: Codes) -> tuple[Floats, Floats]:
        """The looks of its parts, and how well a stranger matches each. Every round asks again."""

        def compare() -> tuple[Floats, Floats]:
            looks = self._all_looks(image)
            return looks, _best_matches(looks, self._strangers).mean(1)

        return self._compared.get(image.tobytes(), compare)

    @cached_property
    def _strangers(self) -> Floats:
        return self._all_looks(self._sample.parts[:STRANGERS])

    def _all_looks(self, codes: Codes) -> Floats:
        return unit(parts.unpack(codes, self._width) - self.centre)

    def best_part(self, probe: Floats) -> BestPart:
        both = self._measured.part_products(probe).max(1), self._measured.vectors @ probe
        return BestPart(probe, *(np.array([one.mean(), max(one.std(), 1e-6)]) for one in both))

    def wholes(self, images: Pool) -> Floats:
        """Whole images, as if each were a part."""
        return unit(images.vectors - self.centre_of_wholes)

    def looks(self, images: Pool, chosen: Ints) -> Floats:
        """That of one part of each image, or of the whole where it has none."""
        looks = unit(parts.unpack(images.parts, self._width, chosen) - self.centre)
        return np.where(parts.present(images.parts)[:, None], looks, self.wholes(images))


def _best_matches(looks: Floats, others: Floats) -> Floats:
    """(looks, other images): the cosine with the nearest part of each. `others` has all parts."""
    return np.asarray((others @ looks.T).reshape(-1, parts.PARTS, len(looks)).max(1).T)
