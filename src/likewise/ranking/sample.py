"""A fair sample of a collection, which stands for all that a search does not want."""

import numpy as np

from likewise.arrays import Bools, Ints

SAMPLE = 2000


def draw(visible: Bools, count: int) -> Ints:
    """Visible rows, spread evenly. The draw changes little as images are added."""
    rows = np.flatnonzero(visible)
    lots = rows.astype(np.uint32) * np.uint32(2654435761)  # Fibonacci hashing
    drawn = np.argpartition(lots, count)[:count] if count < len(rows) else np.arange(len(rows))
    return rows[drawn[np.argsort(lots[drawn])]]
