"""A tiny grey copy of a picture, by which to know an edit of it when the original is gone.

Sketches are stored, and so part of the format.
"""

from functools import cache

import numpy as np
from PIL import Image

from likewise.arrays import Floats, unit

SIDE = 24
#: Sketches are compared at this size, which is also that of the smallest crop.
COMPARED = 12
#: Other photos are less alike than this: in their sketches, and in the layout of their colours.
ALIKE, SAME_COLOURS = 0.6, 0.85


def of(pixels: Image.Image) -> bytes:
    return pixels.convert("L").resize((SIDE, SIDE), Image.Resampling.BOX).tobytes()


def likeness(first: bytes, second: bytes) -> float:
    """Up to 1: how well their edges agree, once either is cropped, turned or mirrored to fit."""
    one, other = (
        np.frombuffer(s, np.uint8).reshape(SIDE, SIDE).astype("f4") for s in (first, second)
    )
    if not (np.ptp(one) or np.ptp(other)):
        return float(first == second)
    return max(_within(one, other), _within(other, one))


def look_alike(first: Image.Image, second: Image.Image) -> bool:
    """Whether two pictures show one scene, in their edges and in their colours."""
    small = (np.asarray(one.resize((8, 8), Image.Resampling.BOX), "f4") for one in (first, second))
    ours, theirs = (unit((one - one.mean((0, 1))).ravel()) for one in small)
    return bool(ours @ theirs >= SAME_COLOURS) and likeness(of(first), of(second)) >= ALIKE


def _within(whole: Floats, piece: Floats) -> float:
    spans = _spans()
    crops = np.einsum("aiy,yx,bjx->abij", spans, whole, spans, optimize=True)
    small = spans[0] @ piece @ spans[0].T
    turned = np.array([np.rot90(side, turns) for side in (small, small.T) for turns in range(4)])
    return float((_edges(crops.reshape(-1, COMPARED, COMPARED)) @ _edges(turned).T).max())


def _edges(greys: Floats) -> Floats:
    """What is left when all that only goes across or down, such as a horizon, is taken away."""
    corners = np.diff(np.diff(greys, axis=1), axis=2).reshape(len(greys), -1)
    return unit(np.sign(corners) * np.sqrt(np.abs(corners)))


@cache
def _spans() -> Floats:
    """For each stretch of a side, the matrix that averages it down. The whole side is first."""
    found = []
    for length in range(SIDE, COMPARED - 1, -1):
        for start in range(SIDE - length + 1):
            ends = np.linspace(start, start + length, COMPARED + 1)[:, None] - np.arange(SIDE)
            found.append(np.diff(ends.clip(0, 1), axis=0) * COMPARED / length)
    return np.array(found, np.float32)
