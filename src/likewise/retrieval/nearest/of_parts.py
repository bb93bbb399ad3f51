"""A nearest-neighbour index of parts, which returns the images that hold them."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from likewise.common.arrays import Bools, Floats, Ints
from likewise.ranking.images import parts
from likewise.ranking.images.parts import PARTS, Codes
from likewise.retrieval.nearest.base import Scan
from likewise.retrieval.nearest.fast_scan import FastScanIndex

#: It keeps so many directions of each part.
AXES = 256
#: So many parts are asked for, for each image that is wanted, since one thing fills several.
PARTS_PER_HIT = 3


class PartIndex:
    """An index in which each row of the collection has a run of rows, one for each part."""

    def __init__(self, file: Path, width: int, draw: Callable[[int], Codes]) -> None:
        def training(count: int) -> Floats:
            codes = draw(count // 8)
            codes = codes[parts.present(codes)]
            chosen = np.random.default_rng(0).integers(PARTS, size=(8, len(codes)))
            return np.vstack([parts.unpack(codes, width, each) for each in chosen])

        self._width, self._index = width, FastScanIndex(file, training, AXES)

    def count(self) -> int:
        return self._index.count() // PARTS

    def catch_up(self, rows: int, scan: Scan) -> None:
        def unpacked(start: int, stop: int) -> Iterator[Floats]:
            batches = scan(start // PARTS, stop // PARTS)
            return (parts.unpack(codes, self._width) for codes in batches)

        self._index.catch_up(rows * PARTS, unpacked)

    def nearest(self, probes: Floats, k: int, allowed: Bools, *, thorough: bool = False) -> Ints:
        found = self._index.nearest(
            probes, PARTS_PER_HIT * k, np.repeat(allowed, PARTS), thorough=thorough
        )
        return np.unique(found // PARTS)
