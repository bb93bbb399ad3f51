"""A tiny grey copy of a picture, by which to know an edit of it when the original is gone.

Sketches are stored, and so part of the format.
"""

from collections.abc import Sequence
from functools import cache
from math import ceil

import numpy as np
from PIL import Image

from likewise.common.arrays import Bools, Floats, Ints, unit

SIDE = 24
#: Sketches are compared at this size, which is also that of the smallest crop.
COMPARED = 12
#: Unrelated photos score below these, in sketch likeness and in the cosine of their colour layouts.
ALIKE, SAME_COLOURS = 0.6, 0.85
#: The prefilter's size and threshold. It passes nearly all copies, and one in ten other neighbours.
ROUGH, ROUGHLY = 8, 0.69
#: A sketch whose greys vary by less than this has too little gradient to compare.
FLAT = 3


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
    """Mixed second differences, which ignore horizontal and vertical structure like a horizon."""
    corners = np.diff(np.diff(greys, axis=1), axis=2).reshape(len(greys), -1)
    return unit(np.sign(corners) * np.sqrt(np.abs(corners)))


def may_hold(whole: bytes, others: Sequence[bytes]) -> Bools:
    """Whether each of the others may be this picture, or a crop of it. It is rough and quick."""
    greys = np.frombuffer(b"".join([whole, *others]), np.uint8).reshape(-1, SIDE, SIDE).astype("f4")
    spans = _rough_spans()
    # Every crop, with the crops last, so that NumPy works along long rows.
    rows = (spans.transpose(1, 0, 2) @ greys[0])[:, None]
    slopes, lengths = _slopes((rows @ spans.transpose(1, 2, 0)).reshape(1, ROUGH, ROUGH, -1))
    small = spans[0] @ greys @ spans[0].T
    pieces = np.divide(*_slopes(small[1:].reshape(len(others), -1)[:, _turns()])).mT
    is_flat = small.std((1, 2)) < FLAT
    fits = (pieces.reshape(-1, slopes.shape[1]) @ slopes[0] / lengths[0]).reshape(len(others), -1)
    return np.asarray((fits.max(1) >= ROUGHLY) | is_flat[0] & is_flat[1:])


@cache
def _turns() -> Ints:
    """(down, across, 8): where each cell of a rough sketch comes from, when turned or mirrored."""
    cells = np.arange(ROUGH**2).reshape(ROUGH, ROUGH)
    return np.stack([np.rot90(side, n) for side in (cells, cells.T) for n in range(4)], -1)


def _slopes(greys: Floats) -> tuple[Floats, Floats]:
    """From (sketches, down, across, crops) to (sketches, slopes, crops), and each crop's length."""
    each = (np.diff(greys, axis=axis).reshape(len(greys), -1, greys.shape[-1]) for axis in (1, 2))
    slopes = np.concatenate(list(each), 1)
    return slopes, np.sqrt(np.einsum("ijk,ijk->ik", slopes, slopes))[:, None] + 1e-3


@cache
def _rough_spans() -> Floats:
    """As `_spans`, down to half of a side, in steps of three quarters of a cell."""
    return np.array(
        [
            _span(start, length, ROUGH)
            for length in np.geomspace(SIDE, SIDE / 2, 6)
            for start in np.linspace(0, SIDE - length, ceil(1.3 * ROUGH * (SIDE / length - 1)) + 1)
        ]
    )


@cache
def _spans() -> Floats:
    """For each stretch of a side, the matrix that averages it down. The whole side is first."""
    lengths = range(SIDE, COMPARED - 1, -1)
    return np.array([_span(s, n, COMPARED) for n in lengths for s in range(SIDE - n + 1)])


def _span(start: float, length: float, cells: int) -> Floats:
    ends = np.linspace(start, start + length, cells + 1)[:, None] - np.arange(SIDE)
    return np.asarray(np.diff(ends.clip(0, 1), axis=0) * cells / length, np.float32)
