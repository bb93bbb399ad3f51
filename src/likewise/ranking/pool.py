"""Images as a ranker sees them."""

from typing import NamedTuple

import numpy as np

from likewise.arrays import Floats, Ints


class Pool(NamedTuple):
    #: The encoder's vectors, at length one.
    vectors: Floats
    #: What the model makes of them.
    features: Floats

    def plus(self, other: "Pool") -> "Pool":
        return Pool(*map(np.concatenate, zip(self, other, strict=True)))

    def at(self, places: Ints | slice) -> "Pool":
        return Pool(self.vectors[places], self.features[places])


class GrowingPool:
    """Takes new rows at the cost of those rows alone. What it has handed out never changes."""

    def __init__(self, empty: Pool) -> None:
        self._room, self.count = empty, 0

    def append(self, new: Pool) -> None:
        end = self.count + len(new.vectors)
        if end > len(self._room.vectors):
            # Room that is never written to takes no memory.
            room = Pool(*(np.empty((2 * end, part.shape[1]), part.dtype) for part in new))
            _put(room, 0, self.first(self.count))
            self._room = room
        _put(self._room, self.count, new)
        self.count = end

    def first(self, count: int) -> Pool:
        return self._room.at(slice(count))


def _put(room: Pool, start: int, pool: Pool) -> None:
    for target, part in zip(room, pool, strict=True):
        target[start : start + len(part)] = part
