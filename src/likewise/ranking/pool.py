"""Images as a ranker sees them."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from likewise.arrays import Bools, Floats, Ints
from likewise.ranking.parts import Codes

OUTSIDE = -1  # the row of a picture that is not in the collection


@dataclass(frozen=True)
class Pool:
    rows: Ints
    #: The encoder's vectors, at length one.
    vectors: Floats
    #: What the model makes of them.
    features: Floats
    #: The records are empty where the ranker uses no parts.
    parts: Codes

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def columns(self) -> list[NDArray[Any]]:
        return list(vars(self).values())

    def plus(self, other: "Pool") -> "Pool":
        return Pool(*map(np.concatenate, zip(self.columns, other.columns, strict=True)))

    def at(self, places: Ints | Bools | slice) -> "Pool":
        return Pool(*(column[places] for column in self.columns))


class Rest(NamedTuple):
    """The open images that a shortlist lacks. The collection's sample stands for them."""

    size: int = 0
    #: Which of the sampled images are among them.
    sampled: Bools = np.zeros(0, bool)

    def stand_for(self, count: int) -> Floats:
        """For how many of them each of the first so many sampled images stands."""
        is_among = self.sampled[:count]
        return is_among * (self.size / max(int(is_among.sum()), 1))


#: For a pool that holds every image.
NO_REST = Rest()


class GrowingPool:
    """Takes new rows at the cost of those rows alone. What it has handed out never changes."""

    def __init__(self, empty: Pool) -> None:
        self._room, self.count = empty, 0

    def append(self, new: Pool) -> None:
        end = self.count + len(new)
        if end > len(self._room):
            # Room that is never written to takes no memory.
            room = Pool(*(np.empty((2 * end, *c.shape[1:]), c.dtype) for c in new.columns))
            _put(room, 0, self.first(self.count))
            self._room = room
        _put(self._room, self.count, new)
        self.count = end

    def first(self, count: int) -> Pool:
        return self._room.at(slice(count))


def _put(room: Pool, start: int, pool: Pool) -> None:
    for target, column in zip(room.columns, pool.columns, strict=True):
        target[start : start + len(column)] = column
