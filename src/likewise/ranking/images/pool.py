"""`Pool`, a batch of images with their vectors, features and parts, and caches of pools."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from likewise.common.arrays import Bools, Floats, Ints, unit
from likewise.ranking.images.model import Model
from likewise.ranking.images.parts import Codes, Products, record

OUTSIDE = -1  # the row of a picture that is not in the collection
#: So many rows, with their parts, stay in the processor's cache from reading to scoring.
READ_AT_ONCE = 250


@dataclass(frozen=True, eq=False)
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
        return [self.rows, self.vectors, self.features, self.parts]

    @cached_property
    def part_products(self) -> Products:
        return Products(self.parts)

    def plus(self, other: "Pool") -> "Pool":
        return Pool(*map(np.concatenate, zip(self.columns, other.columns, strict=True)))

    def at(self, places: Ints | Bools | slice) -> "Pool":
        return Pool(*(column[places] for column in self.columns))


class Features(NamedTuple):
    """Makes pools of stored vectors, as one model sees them."""

    model: Model
    uses_parts: bool

    def pool(self, vectors: Floats, rows: Ints | None = None, parts: Codes | None = None) -> Pool:
        rows = np.full(len(vectors), OUTSIDE) if rows is None else rows
        if parts is None or not self.uses_parts:
            parts = np.zeros(len(vectors), record(vectors.shape[1]) if self.uses_parts else [])
        return Pool(rows, unit(vectors), self.model.features(vectors), parts)


class Scores:
    """Scores each pool once, and remembers that for as long as the pool lives."""

    def __init__(self, score: Callable[[Pool], Floats]) -> None:
        self._score, self.known = score, WeakKeyDictionary[Pool, Floats]()

    def __call__(self, pool: Pool) -> Floats:
        if (scores := self.known.get(pool)) is None:
            scores = self.known[pool] = self._score(pool)
        return scores


class Rest(NamedTuple):
    """The unmarked images outside a shortlist, as represented by the collection's sample."""

    size: int = 0
    #: Which of the sampled images are among them.
    sampled: Bools = np.zeros(0, bool)

    def stand_for(self, count: int) -> Floats:
        """How many of these images each of the first `count` sampled images represents."""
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
            room = _room_for(2 * end, new)
            _put(room, slice(self.count), self.first(self.count))
            self._room = room
        _put(self._room, slice(self.count, end), new)
        self.count = end

    def first(self, count: int) -> Pool:
        return self._room.at(slice(count))


class RecentRows:
    """Keeps the rows that were asked for last, so that a round need not read them again."""

    def __init__(self, read: Callable[[Ints], Pool], empty: Pool, size: int) -> None:
        self._read, self._room, self._lock = read, _room_for(size, empty), threading.Lock()
        #: The place of each row in the room. That of the row longest unused comes first.
        self._places: OrderedDict[int, int] = OrderedDict()
        self._last = empty

    def at(self, rows: Ints) -> Pool:
        """Asked twice running for the same rows, it gives the same pool, whose scores are known."""
        if len(rows) > len(self._room):
            return self._read(rows)
        if not np.array_equal(rows, (last := self._last).rows):
            last = self._last = self._gathered(rows)
        return last

    def _gathered(self, rows: Ints) -> Pool:
        asked, places = rows.tolist(), self._places
        with self._lock:
            for row in filter(places.__contains__, asked):
                places.move_to_end(row)
            lacking = sorted({row for row in asked if row not in places})
            for start in range(0, len(lacking), READ_AT_ONCE):
                new = self._read(np.array(some := lacking[start : start + READ_AT_ONCE]))
                for row in some:
                    is_full = len(places) == len(self._room)
                    places[row] = places.popitem(last=False)[1] if is_full else len(places)
                _put(self._room, np.array([places[row] for row in some]), new)
                if some == asked:
                    return new
            return self._room.at(np.array([places[row] for row in asked], int))


def _room_for(count: int, like: Pool) -> Pool:
    """An uninitialised pool of `count` rows. Pages that are never written take no memory."""
    return Pool(*(np.empty((count, *column.shape[1:]), column.dtype) for column in like.columns))


def _put(room: Pool, places: Ints | slice, pool: Pool) -> None:
    for target, column in zip(room.columns, pool.columns, strict=True):
        target[places] = column
