"""Draw a stable random sample of a collection, and weigh its subjects equally."""

import numpy as np

from likewise.common.arrays import Bools, Floats, Ints, unit

SAMPLE = 2000
CROWDING = 4.0  # the higher, the more alike two images must be to share their weight


def draw(visible: Bools, count: int, keys: Ints | None = None) -> Ints:
    """Visible rows, by a hash of their numbers or `keys`. It changes little as images are added."""
    rows = np.flatnonzero(visible)
    lots = (rows if keys is None else keys[rows]).astype(np.uint32) * np.uint32(2654435761)
    drawn = np.argpartition(lots, count)[:count] if count < len(rows) else np.arange(len(rows))
    return rows[drawn[np.argsort(lots[drawn])]]


def checksums(vectors: Floats) -> Ints:
    return np.asarray(vectors.view(np.uint32).sum(1, dtype=np.uint32))


def balance(vectors: Floats) -> Floats:
    """Weights that sum to one, and give each subject about the same, however many images it has.

    Without them, a subject that fills a collection would pass for what all images share.
    """
    vectors = unit(vectors)
    apart = 1 - vectors @ vectors.T
    apart *= -CROWDING / max(float(apart.mean()), 1e-6)
    weights: Floats = 1 / np.exp(apart.clip(max=0), out=apart).sum(1).clip(1)
    return weights / float(weights.sum())
