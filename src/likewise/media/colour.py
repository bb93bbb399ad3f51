"""Any pixels to small, opaque, 8-bit sRGB."""

import io
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms

from likewise.common.arrays import Floats, Ints

BAND_PIXELS = 4_000_000
WHITE_LEVELS = np.array([1, 2**8 - 1, 2**10 - 1, 2**12 - 1, 2**16 - 1, 2**31 - 1, 2**32 - 1])


def reduce(image: Image.Image, factor: int) -> Image.Image:
    """Shrink by a whole factor and make opaque, in bands, so that no full-size copy is made."""
    step = factor * max(1, BAND_PIXELS // (image.width * factor))
    background = _background(image)
    bands = [
        _opaque(
            image.crop((0, top, image.width, min(top + step, image.height))), background
        ).reduce(factor)
        for top in range(0, image.height, step)
    ]
    whole = Image.new(bands[0].mode, (bands[0].width, sum(band.height for band in bands)))
    for number, band in enumerate(bands):
        whole.paste(band, (0, number * step // factor))
    return whole


def _background(image: Image.Image) -> str:
    """The colour behind transparent pixels: white, or dark grey if the picture is nearly white."""
    if not image.has_transparency_data or image.mode.startswith(("I", "F")):
        return "white"
    few = image.resize((min(image.width, 256), min(image.height, 256)), Image.Resampling.NEAREST)
    pixels = np.asarray(few.convert("RGBA"))
    shown = pixels[pixels[..., 3] > 64][:, :3]
    return "#444" if len(shown) and (shown.min(1) > 215).mean() > 0.7 else "white"


def _opaque(band: Image.Image, background: str) -> Image.Image:
    if band.mode.startswith(("I", "F")):
        return Image.fromarray(np.asarray(band).astype(np.float32))
    if band.has_transparency_data:
        return Image.alpha_composite(
            Image.new("RGBA", band.size, background), band.convert("RGBA")
        ).convert("RGB")
    return band if band.mode in ("L", "RGB", "CMYK") else band.convert("RGB")


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if image.mode == "F":
        image = Image.fromarray(eight_bits(np.asarray(image), None))
    if profile:
        with suppress(OSError, TypeError, ImageCms.PyCMSError):  # a damaged or unfitting profile
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            srgb = ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, source, srgb, outputMode="RGB") or image
    return image.convert("RGB")


def eight_bits(values: Ints | Floats, white: float | None) -> NDArray[np.uint8]:
    """Scale deep samples, whose `white` may be unknown: 12 bits in 16, or floats in any unit.

    Then samples that fill a usual range keep their tones. Any others are stretched over the range
    they have, leaving out dead and hot pixels.
    """
    low, high = (0, white) if white else _range(values)
    scaled = np.nan_to_num((values.astype(np.float64) - low) * (255 / (high - low)))
    pixels: NDArray[np.uint8] = np.rint(scaled.clip(0, 255)).astype(np.uint8)
    return pixels


def _range(values: Ints | Floats) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    low, high = np.percentile(finite, [0.2, 99.8]) if finite.size else (0, 1)
    white = WHITE_LEVELS[int(np.searchsorted(1.02 * WHITE_LEVELS[:-1], high))]
    fills_range = low >= -0.02 * white and high <= 1.02 * white and high - low >= white / 6
    return (0, white) if fills_range or low == high else (low, high)
