"""The images that have a part near a probe, whatever else they show."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from likewise.arrays import Bools, Floats, Ints
from likewise.ranking import parts
from likewise.ranking.nearest.fast_scan import FastScanIndex
from likewise.ranking.parts import PARTS, Codes

AXES = 256
#: So many parts are asked for, for each image that is wanted, since one thing fills several.
PARTS_PER_HIT = 3
_AT_ONCE = 256


class PartIndex:
    """An index in which each row of the collection has a run of rows, one for each part."""

    def __init__(
        self, file: Path, fetch: Callable[[Ints], Codes], width: int, draw: Callable[[int], Ints]
    ) -> None:
        def training(count: int) -> Floats:
            codes = fetch(draw(count // 8))
            codes = codes[parts.present(codes)]
            chosen = np.random.default_rng(0).integers(PARTS, size=(8, len(codes)))
            return np.vstack([parts.unpack(codes, width, each) for each in chosen])

        self._fetch, self._width = fetch, width
        self._index = FastScanIndex(file, training, AXES)

    def catch_up(self, rows: int) -> None:
        self._index.catch_up(rows * PARTS, self._scan)

    def nearest(self, probe: Floats, k: int, allowed: Bools) -> Ints:
        found = self._index.nearest(probe[None], PARTS_PER_HIT * k, np.repeat(allowed, PARTS))
        return np.unique(found // PARTS)

    def _scan(self, start: int, stop: int) -> Iterator[Floats]:
        for first in range(start // PARTS, stop // PARTS, _AT_ONCE):
            rows = np.arange(first, min(first + _AT_ONCE, stop // PARTS))
            yield parts.unpack(self._fetch(rows), self._width)
