"""The interface of a nearest-neighbour index."""

from collections.abc import Callable, Iterator
from typing import Any, Protocol

from numpy.typing import NDArray

from likewise.common.arrays import Bools, Floats, Ints, unit

#: Gives the vectors or parts of the rows from one number up to another, in batches.
Scan = Callable[[int, int], Iterator[NDArray[Any]]]


class Index(Protocol):
    """Holds a key for each row. Rows are only ever added, so it never needs rebuilding."""

    def count(self) -> int:
        """How many rows it holds."""

    def catch_up(self, rows: int, scan: Scan) -> None:
        """Read and add whichever of the first `rows` rows it lacks. One thread at a time."""

    def nearest(self, probes: Floats, k: int, allowed: Bools, *, thorough: bool = False) -> Ints:
        """The sorted union of each probe's best `k` allowed rows, or all if there are fewer.

        A `thorough` search takes longer, and misses fewer.
        """


def keys(vectors: Floats, centre: Floats) -> Floats:
    """Directions from the collection's centre. What all images share would only waste bits."""
    return unit(unit(vectors) - centre)
