"""A picture's parts in under 8 kB, and their products with a probe, without unpacking them.

A record holds the mean part in bytes, and what each part adds to it in two bits a number. All is
rotated first, so that every number carries about as much as any other. Records are stored as they
are, so a change here is a change of format.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from likewise.arrays import Floats, Ints

#: Records, one for each picture. That of a picture without parts is all zeros.
Codes = NDArray[np.void]

PARTS = 36
#: The best even step for a normal variable, in standard deviations, by the number of bits.
_STEPS = {2: 0.9957, 4: 0.3352}
_BITS, _PROBE_BITS = 2, 4
_AT_ONCE = 128  # pictures whose bits stay in the processor's cache


@cache
def record(width: int) -> np.dtype[np.void]:
    padded = len(_signs(width))
    return np.dtype(
        [
            ("step", "<f4"),
            ("mean", "i1", padded),
            ("boxes", "u1", (PARTS, 4)),
            ("scales", "<f2", PARTS),
            ("bits", "u1", (PARTS, _BITS, padded // 8)),
        ]
    )


def pack(vectors: Floats, boxes: Floats) -> bytes:
    """One picture's record. Fewer parts than it has room for are repeated."""
    kept = np.arange(PARTS) % len(vectors)
    turned, code = _turn(vectors[kept]), np.zeros((), record(vectors.shape[1]))
    mean = turned.mean(0)
    code["step"] = step = max(np.abs(mean).max() / 127, 1e-12)
    code["mean"] = np.rint(mean / step)
    code["bits"], code["scales"] = _quantise(turned - step * code["mean"], _BITS)
    code["boxes"] = np.rint(255 * boxes[kept].clip(0, 1))
    return code.tobytes()


def read(blobs: Sequence[bytes | None], width: int) -> Codes:
    nothing = bytes(record(width).itemsize)
    return np.frombuffer(b"".join(blob or nothing for blob in blobs), record(width))


def present(codes: Codes) -> NDArray[np.bool_]:
    found: NDArray[np.bool_] = codes["step"] > 0
    return found


def products(codes: Codes, probe: Floats) -> Floats:
    """(pictures, parts). That of two rows of signs is their length, less twice their distance."""
    import faiss

    turned, bits, weights = _prepared(probe.astype(np.float32).tobytes())
    found = np.empty((len(codes), PARTS), np.float32)
    for start in range(0, len(codes), _AT_ONCE):
        some = codes[start : start + _AT_ONCE]
        theirs = np.ascontiguousarray(some["bits"]).reshape(-1, bits.shape[1])
        apart = np.empty((len(some) * PARTS, len(weights)), np.int32)
        pointers = map(faiss.swig_ptr, (theirs, bits))
        faiss.hammings(*pointers, len(theirs), *bits.shape, faiss.swig_ptr(apart))
        own = len(turned) * weights.sum() - 2 * (apart.astype(np.float32) @ weights)
        shared = some["mean"].astype(np.float32) @ turned * some["step"]
        found[start : start + _AT_ONCE] = own.reshape(-1, PARTS) * some["scales"] + shared[:, None]
    return found


@lru_cache(16)
def _prepared(probe: bytes) -> tuple[Floats, NDArray[np.uint8], Floats]:
    """The probe turned; its signs; and what a pair of one of those and one of a part's is worth."""
    turned = _turn(np.frombuffer(probe, np.float32))
    bits, scale = _quantise(turned, _PROBE_BITS)
    return turned, bits, np.outer(_worth(_BITS), scale * _worth(_PROBE_BITS)).ravel().astype("f4")


def unpack(codes: Codes, width: int, chosen: Ints | None = None) -> Floats:
    """The vector of one chosen part of each picture, or else of every part in turn."""
    which = (
        np.s_[:, :] if chosen is None else np.s_[np.arange(len(codes))[:, None], chosen[:, None]]
    )
    signs = np.unpackbits(codes["bits"][which], axis=-1).view(np.int8) * np.int8(2) - np.int8(1)
    own = (signs[:, :, 0] + 2 * signs[:, :, 1]) * codes["scales"][which][..., None].astype("f4")
    own += (codes["mean"] * codes["step"][:, None])[:, None]
    return (_hartley(own.reshape(-1, own.shape[-1])) * _signs(width))[:, :width]


def boxes(codes: Codes) -> Floats:
    """(pictures, parts, 4)"""
    return np.asarray(codes["boxes"] / 255)


def _quantise(rows: Floats, count: int) -> tuple[NDArray[np.uint8], Any]:
    """A row of signs for each bit, and the scale at which products come out right on average."""
    spread = np.sqrt(np.square(rows).mean(-1, keepdims=True)).clip(1e-12)
    levels = (rows / (_STEPS[count] * spread) + 2 ** (count - 1)).clip(0, 2**count - 1).astype("u1")
    bits = levels[..., None, :] >> np.arange(count, dtype="u1")[:, None] & 1
    along = (rows * (2.0 * levels - (2**count - 1))).sum(-1)
    return np.packbits(bits, axis=-1), np.square(rows).sum(-1) / np.maximum(along, 1e-12)


def _worth(count: int) -> Floats:
    return 2.0 ** np.arange(count)


def _turn(vectors: Floats) -> Floats:
    signs = _signs(vectors.shape[-1])
    padded = np.zeros((*vectors.shape[:-1], len(signs)), np.float32)
    padded[..., : vectors.shape[-1]] = vectors
    return _hartley(padded * signs)


def _hartley(rows: Floats) -> Floats:
    """A rotation that is its own inverse."""
    half = np.fft.rfft(rows, norm="ortho")
    both = half.real - half.imag, (half.real + half.imag)[..., -2:0:-1]
    return np.concatenate(both, axis=-1, dtype=np.float32)


@cache
def _signs(width: int) -> Floats:
    """As many as fill whole 64-bit words. NumPy promises never to change this generator."""
    return np.random.RandomState(0).choice([-1, 1], width + -width % 64).astype(np.float32)
