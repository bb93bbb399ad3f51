"""Convert a picture for export, so that plain Pillow sees the same pixels as Likewise."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageChops, ImageFile, PngImagePlugin

from likewise.media.decode import decode, tidy
from likewise.media.formats import suffix
from likewise.media.picture import LONGEST_SIDE

#: The formats that both torchvision and Hugging Face read, with their suffixes.
SUFFIXES = {"JPEG": ".jpg", "PNG": ".png", "WEBP": ".webp", "BMP": ".bmp"}
#: Two readings are compared at this size. Profiles for sRGB differ by so many levels of 255.
COMPARED_SIDE, TOLERANCE = 128, 8
#: Plain Pillow warns of a picture with more pixels than this, and refuses one with twice as many.
MOST_PIXELS = 2**30 // 4 // 3


class Portable(NamedTuple):
    suffix: str
    #: None if the file itself will do.
    content: bytes | None


def portable(path: Path) -> Portable:
    """Training scripts only convert to RGB: they turn nothing, and apply no profile or alpha."""
    with suppress(Exception), _as_installed(), Image.open(path, formats=[*SUFFIXES]) as image:
        if _loads_as_shown(image, path):
            return Portable(SUFFIXES.get(image.format or "", ".jpg"), None)
    format = "PNG" if suffix(path.name) == "png" else "JPEG"
    decode(path, LONGEST_SIDE).pixels.save(made := io.BytesIO(), format, quality=95, subsampling=0)
    return Portable(SUFFIXES[format], made.getvalue())


def _loads_as_shown(image: Image.Image, path: Path) -> bool:
    if image.width * image.height > MOST_PIXELS:
        return False
    image.draft(None, (COMPARED_SIDE, COMPARED_SIDE))
    (plain := image.convert("RGB")).info.clear()
    # Hugging Face reads the EXIF too, and fails where that is damaged.
    if image.getexif().get(ExifTags.Base.Orientation, 1) in range(2, 9):
        return False
    loaded, shown = tidy(plain, COMPARED_SIDE).pixels, decode(path, COMPARED_SIDE).pixels
    gaps = np.asarray(ImageChops.difference(loaded, shown))
    return loaded.size == shown.size and bool(gaps.max() <= TOLERANCE)


@contextmanager
def _as_installed() -> Iterator[None]:
    """A decoding process accepts longer texts in a PNG than Pillow does by default."""
    lenient, PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_CHUNK, ImageFile.SAFEBLOCK
    try:
        yield
    finally:
        PngImagePlugin.MAX_TEXT_CHUNK = lenient
