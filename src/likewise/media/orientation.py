"""Read a picture's orientation and crop. Damaged metadata is ignored."""

import struct
from contextlib import suppress

from PIL import ExifTags, Image

_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


SIDEWAYS = {_TURNS[orientation] for orientation in (5, 6, 7, 8)}


def turn(image: Image.Image) -> Image.Transpose | None:
    """The transpose that makes an image upright. TIFF and HEIF decoders have applied it already."""
    with suppress(Exception):
        return _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    return None


def bare_png(png: bytes) -> bytes:
    """A PNG with only the chunks that its pixels need."""
    kept, start = [png[:8]], 8
    while start < len(png):
        end = start + 12 + int.from_bytes(png[start : start + 4])
        if png[start + 4 : start + 8] in (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND"):
            kept.append(png[start:end])
        start = end
    return b"".join(kept)


def aperture(head: bytes, size: tuple[int, int]) -> tuple[int, int, int, int] | None:
    """The crop in an AVIF file's `clap` box, which Pillow does not apply."""
    with suppress(Exception):
        numbers = struct.unpack_from(">8i", head.partition(b"mdat")[0].split(b"\0\0\0(clap")[1])
        width, height, right, down = (numbers[n] / numbers[n + 1] for n in (0, 2, 4, 6))
        left, top = round((size[0] - width) / 2 + right), round((size[1] - height) / 2 + down)
        if 0 <= left < left + width <= size[0] and 0 <= top < top + height <= size[1]:
            return left, top, left + round(width), top + round(height)
    return None
