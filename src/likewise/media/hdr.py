"""Pictures of high dynamic range (ITU-R BT.2100), as an ordinary screen shows them."""

import struct
from contextlib import suppress
from functools import cache

import numpy as np
from PIL import Image, ImageFilter

from likewise.common.arrays import Floats

PQ, HLG, BT_2020, P3 = 16, 18, 9, 12
#: The brightness of white paper, in candelas a square metre (BT.2408).
WHITE = 203
#: Tone mapping compresses highlights above this share of white.
KNEE = 0.75
_TO_SRGB = {
    BT_2020: ((1.6605, -0.5876, -0.0728), (-0.1246, 1.1329, -0.0083), (-0.0182, -0.1006, 1.1187)),
    P3: ((1.2249, -0.2249, 0), (-0.0421, 1.0421, 0), (-0.0196, -0.0786, 1.0983)),
}


def coding(head: bytes, image: Image.Image) -> tuple[int, int] | None:
    """The primaries and the transfer of an AVIF or HEIF picture, if it has a high range."""
    if image.format not in ("AVIF", "HEIF") or image.info.get("icc_profile"):
        return None
    with suppress(struct.error):
        # The first is the picture's. A later one may be that of a gain map's result.
        kind, primaries, transfer = struct.unpack_from(">4sHH", head.partition(b"colr")[2])
        return (primaries, transfer) if kind == b"nclx" and transfer in (PQ, HLG) else None
    return None


def to_srgb(pixels: Image.Image, primaries: int, transfer: int) -> Image.Image:
    codes = np.linspace(0, 1, 256, dtype=np.float32)
    light = (_of_pq(codes) if transfer == PQ else _of_hlg(codes))[np.asarray(pixels)] / WHITE
    light = (light @ np.array(_TO_SRGB.get(primaries, np.eye(3)), np.float32).T).clip(0)
    peak = light.max(2, keepdims=True).clip(KNEE)
    light *= (KNEE + (1 - KNEE) * np.tanh((peak - KNEE) / (1 - KNEE))) / peak
    shown = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return Image.fromarray(np.rint(255 * shown).astype(np.uint8))


@cache
def table(primaries: int, transfer: int) -> ImageFilter.Color3DLUT:
    """`to_srgb` as a lookup table, which is quick enough for every frame of a video."""
    steps = np.arange(0, 256, 5, dtype=np.uint8)
    blue, green, red = np.meshgrid(steps, steps, steps, indexing="ij")
    colours = Image.fromarray(np.stack([red, green, blue], -1).reshape(-1, len(steps), 3))
    shown = np.asarray(to_srgb(colours, primaries, transfer), np.float32) / 255
    return ImageFilter.Color3DLUT(len(steps), shown.ravel())


def _of_pq(codes: Floats) -> Floats:
    root = codes ** (1 / 78.84375)
    ratio: Floats = (root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)
    return 10_000 * ratio ** (1 / 0.1593018)


def _of_hlg(codes: Floats) -> Floats:
    """On a screen of 1,000 candelas."""
    bright = (np.exp((codes - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return 1000 * np.where(codes <= 0.5, codes**2 / 3, bright) ** 1.2
