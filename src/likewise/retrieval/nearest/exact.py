"""A brute-force index, against which the other indexes are tested."""

import numpy as np

from likewise.common.arrays import Bools, Floats, Ints, top, unit
from likewise.retrieval.nearest.base import Scan, keys


class ExactIndex:
    def __init__(self, sample: Floats) -> None:
        self._centre = unit(sample).mean(0)
        self._keys = sample[:0]

    def count(self) -> int:
        return len(self._keys)

    def catch_up(self, rows: int, scan: Scan) -> None:
        new = [keys(batch, self._centre) for batch in scan(len(self._keys), rows)]
        self._keys = np.concatenate([self._keys, *new])

    def nearest(self, probes: Floats, k: int, allowed: Bools, *, thorough: bool = False) -> Ints:
        rows = np.flatnonzero(allowed)
        best = [top(scores[rows], k) for scores in probes @ self._keys.T]
        found: Ints = rows[np.unique(best)]
        return found
