"""Array types and the few operations that every layer shares."""

import io
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
#: Gives the array of some name. It makes the array only if it has not kept one.
Memo = Callable[[str, Callable[[], Floats]], Floats]


def no_memo(_: str, make: Callable[[], Floats]) -> Floats:
    return make()


def unit(vectors: Floats) -> Floats:
    """Scale each row to length one. A row of zeros stays as it is."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    scaled: Floats = vectors / np.maximum(lengths, 1e-12)
    return scaled


def top(scores: Floats, k: int) -> Ints:
    """The positions of the `k` highest scores, best first."""
    if k >= len(scores):
        return np.argsort(-scores, kind="stable")
    best = np.sort(np.argpartition(-scores, k)[:k])
    return best[np.argsort(-scores[best], kind="stable")]


def pack(arrays: dict[str, NDArray[Any]]) -> bytes:
    """Named arrays as the bytes of an .npz file."""
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def unpack(data: bytes) -> dict[str, NDArray[Any]]:
    return dict(np.load(io.BytesIO(data), allow_pickle=False))


def is_whole(data: bytes) -> bool:
    """Whether packed arrays pass their checksums."""
    try:
        unpack(data)
    except Exception:  # damage can fall anywhere, and each reader has errors of its own
        return False
    return True


def as_mask(rows: Ints, count: int) -> Bools:
    """Which of the first `count` rows are among these."""
    mask = np.zeros(count, bool)
    mask[rows[rows < count]] = True
    return mask


def looked_up(keys: Ints, values: Floats, wanted: Ints) -> Floats:
    """The value of each wanted key, or 0. The keys are in rising order."""
    if not len(keys):
        return np.zeros(len(wanted), np.float32)
    places = np.searchsorted(keys, wanted) % len(keys)
    found: Floats = values[places] * (keys[places] == wanted)
    return found


def ramp(value: float, ends: tuple[float, float]) -> float:
    """From 0 at the first end to 1 at the second."""
    return float(np.interp(value, ends, (0, 1)))


def sigmoid(odds: Floats | float) -> Floats:
    """From log odds to a chance. SciPy's would cost a first search a tenth of a second."""
    return np.asarray(1 / (1 + np.exp(-np.maximum(odds, -500, dtype=float))))


def softmax(odds: Floats) -> Floats:
    """Along the last axis."""
    weights = np.exp(odds - odds.max(-1, keepdims=True))
    return np.asarray(weights / weights.sum(-1, keepdims=True))


def logit(chance: Floats | float) -> Floats:
    return np.asarray(np.log(np.maximum(chance, 1e-300) / np.maximum(1 - chance, 1e-15)))
