"""Quantise the vectors of a picture's parts to under 8 kB, and score them while packed.

A record holds the mean part in bytes, and what each part adds to it in two bits a number. All is
rotated first, so that every number carries about as much as any other. Records are stored as they
are, so a change here is a change of format.
"""

import math
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from likewise.common.arrays import Floats, Ints

#: Records, one for each picture. That of a picture without parts is all zeros.
Codes = NDArray[np.void]

PARTS = 36
#: The best even step for a normal variable in two bits, in standard deviations.
_STEP = 0.9957
#: A coarser probe would turn a slight change in a search into a reshuffle of its near ties.
_BITS, _PROBE_BITS = 2, 6
#: So many pictures' bits stay in the processor's cache. Faiss is quickest on so many bytes.
_AT_ONCE, _RUN = 128, 64


@cache
def record(width: int) -> np.dtype[np.void]:
    padded = len(_flips(width))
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
    code["bits"], code["scales"] = _quantise(turned - step * code["mean"])
    code["boxes"] = np.rint(255 * boxes[kept].clip(0, 1))
    return code.tobytes()


def read(blobs: Sequence[bytes | None], width: int) -> Codes:
    nothing = bytes(record(width).itemsize)
    return np.frombuffer(b"".join(blob or nothing for blob in blobs), record(width))


def present(codes: Codes) -> NDArray[np.bool_]:
    found: NDArray[np.bool_] = codes["step"] > 0
    return found


class Products:
    """Gives (pictures, parts) inner products with any probe, computed from Hamming distances.

    Laying the bits out for Faiss takes as long as scoring them, so it is done once for all probes.
    """

    def __init__(self, codes: Codes) -> None:
        size = codes.dtype["bits"].itemsize // PARTS
        runs = codes["bits"].reshape(len(codes), PARTS, size).view(f"V{math.gcd(size, _RUN)}")
        self._codes, self._runs = codes, runs.transpose(2, 0, 1).copy().view("u1")
        self._scales = codes["scales"].astype(np.float32)

    def __call__(self, probe: Floats) -> Floats:
        import faiss

        turned, signs, worth = _prepared(probe.astype(np.float32).tobytes())
        found = np.empty(self._scales.shape, np.float32)
        for start in range(0, len(found), _AT_ONCE):
            some = slice(start, start + _AT_ONCE)
            apart = np.empty((*signs.shape[:2], found[some].size), np.int32)
            for arrays in zip(signs, self._runs[:, some], apart, strict=True):
                ours, theirs, out = map(faiss.swig_ptr, arrays)
                faiss.hammings(ours, theirs, *apart.shape[1:], signs.shape[2], out)
            apart = apart.sum(0, np.int32).astype(np.float32)
            own = (_BITS * len(turned) * worth.sum() - 2 * worth @ apart).reshape(-1, PARTS)
            shared = self._codes["mean"][some].astype("f4") @ turned * self._codes["step"][some]
            found[some] = own * self._scales[some] + shared[:, None]
        return found


@lru_cache(16)
def _prepared(probe: bytes) -> tuple[Floats, NDArray[np.uint8], Floats]:
    """The probe turned; its signs as (runs, bits, bytes); and what each of its bits is worth.

    It is repeated for each bit of a part, times what that bit is worth.
    """
    turned = _turn(np.frombuffer(probe, np.float32))
    repeated, middle = np.outer(_worth(_BITS), turned).ravel(), (2**_PROBE_BITS - 1) / 2
    step = max(np.abs(repeated).max() / middle, 1e-30)
    signs = _signs_of(np.rint(repeated / step + middle).astype("u1"), _PROBE_BITS)
    runs = signs.reshape(_PROBE_BITS, -1, math.gcd(signs.shape[1], _RUN)).transpose(1, 0, 2)
    return turned, runs.copy(), (step / 2 * _worth(_PROBE_BITS)).astype("f4")


def unpack(codes: Codes, width: int, chosen: Ints | None = None) -> Floats:
    """The vector of one chosen part of each picture, or else of every part in turn."""
    which = (
        np.s_[:, :] if chosen is None else np.s_[np.arange(len(codes))[:, None], chosen[:, None]]
    )
    signs = np.unpackbits(codes["bits"][which], axis=-1).view(np.int8) * np.int8(2) - np.int8(1)
    own = (signs[:, :, 0] + 2 * signs[:, :, 1]) * codes["scales"][which][..., None].astype("f4")
    own += (codes["mean"] * codes["step"][:, None])[:, None]
    return (_hartley(own.reshape(-1, own.shape[-1])) * _flips(width))[:, :width]


def boxes(codes: Codes) -> Floats:
    """(pictures, parts, 4)"""
    return np.asarray(codes["boxes"] / 255)


def _quantise(rows: Floats) -> tuple[NDArray[np.uint8], Floats]:
    """Their signs, and the scale of each row at which products come out right on average."""
    spread = np.sqrt(np.square(rows).mean(-1, keepdims=True)).clip(1e-12)
    levels = (rows / (_STEP * spread) + 2 ** (_BITS - 1)).clip(0, 2**_BITS - 1).astype("u1")
    along = (rows * (2.0 * levels - (2**_BITS - 1))).sum(-1)
    return _signs_of(levels, _BITS), np.square(rows).sum(-1) / np.maximum(along, 1e-12)


def _signs_of(levels: NDArray[np.uint8], bits: int) -> NDArray[np.uint8]:
    """A packed row for each bit of the levels, the lowest first."""
    return np.packbits(levels[..., None, :] >> np.arange(bits, dtype="u1")[:, None] & 1, axis=-1)


def _worth(count: int) -> Floats:
    return 2.0 ** np.arange(count)


def _turn(vectors: Floats) -> Floats:
    signs = _flips(vectors.shape[-1])
    padded = np.zeros((*vectors.shape[:-1], len(signs)), np.float32)
    padded[..., : vectors.shape[-1]] = vectors
    return _hartley(padded * signs)


def _hartley(rows: Floats) -> Floats:
    """A rotation that is its own inverse."""
    half = np.fft.rfft(rows, norm="ortho")
    both = half.real - half.imag, (half.real + half.imag)[..., -2:0:-1]
    return np.concatenate(both, axis=-1, dtype=np.float32)


@cache
def _flips(width: int) -> Floats:
    """As many as fill whole 64-bit words. NumPy promises never to change this generator."""
    return np.random.RandomState(0).choice([-1, 1], width + -width % 64).astype(np.float32)
