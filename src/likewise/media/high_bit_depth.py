"""Decode what Pillow clips or cannot open: TIFF of more than 8 bits, and JPEG XL."""

import io
from contextlib import suppress

import numpy as np
from PIL import ExifTags, Image

from likewise.common.arrays import Floats, Ints
from likewise.media import colour, containers

Tag = ExifTags.Base
TIFF_SIGNATURES = b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"
JPEG_XL_SIGNATURES = b"\xff\x0a", containers.JPEG_XL
_PLANAR, _CMYK = 2, 5
#: The aspect ratios that a JPEG XL header can name in place of a width.
_ASPECT_RATIOS = 1, 1.2, 4 / 3, 1.5, 16 / 9, 1.25, 2


def tiff_tags(data: bytes) -> Image.Exif:
    tags = Image.Exif()
    with suppress(Exception):
        tags.load_from_fp(io.BytesIO(data))
    return tags


def tiff_samples(data: bytes, tags: Image.Exif) -> Ints | Floats | None:
    """(rows, columns, channels), or None."""
    import imagecodecs

    with suppress(imagecodecs.TiffError, ValueError, IndexError):
        samples = imagecodecs.tiff_decode(data, index=0)
        is_planar = samples.ndim == 3 and tags.get(Tag.PlanarConfiguration) == _PLANAR
        if tags.get(Tag.PhotometricInterpretation) != _CMYK:
            return np.atleast_3d(np.moveaxis(samples, 0, -1) if is_planar else samples)
    return None


def jpeg_xl_size(data: bytes) -> tuple[int, int]:
    """From the bits after the signature of its codestream, which may lie in a container."""
    stream = memoryview(data)
    if data.startswith(containers.JPEG_XL):
        found = (
            (kind, content) for kind, content in containers.sections(data) if kind[:3] == b"jxl"
        )
        parts = (content[4 * (kind == b"jxlp") :] for kind, content in found if kind[3] in b"cp")
        stream = next(parts, stream)
    bits = int.from_bytes(stream[2:14], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << count)
        return value

    def length() -> int:
        return 8 * (take(5) + 1) if is_small else take((9, 13, 18, 30)[take(2)]) + 1

    is_small = take(1)
    height, shape = length(), take(3)
    return int(height * _ASPECT_RATIOS[shape - 1]) if shape else length(), height


def jpeg_xl_samples(data: bytes) -> Ints | Floats:
    import imagecodecs

    samples = imagecodecs.jpegxl_decode(data, index=0, numthreads=1)
    return np.atleast_3d(samples[0] if samples.ndim == 4 else samples)


def as_image(samples: Ints | Floats, factor: int, *, fills_its_type: bool) -> Image.Image:
    """Reduced by a whole factor, in 8 bits. A second or fourth channel is alpha."""
    planes = (
        Image.fromarray(one.astype(np.float32)) for one in np.moveaxis(samples[..., :4], -1, 0)
    )
    reduced = np.dstack([np.asarray(plane.reduce(factor)) for plane in planes])
    full = 256**samples.itemsize - 1 if samples.dtype.kind == "u" else 1
    colours, alpha = np.split(reduced, [3 if reduced.shape[2] > 2 else 1], axis=2)
    pixels = colour.eight_bits(colours, full if fills_its_type else None)
    pixels = np.dstack([pixels, colour.eight_bits(alpha, full)])
    return Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
