"""Decode one picture file to pixels. This runs inside a decoding process."""

import io
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from likewise.common.arrays import Floats, Ints
from likewise.errors import UnreadableImageError
from likewise.media import colour, fingerprint, hdr, high_bit_depth, orientation, raw, video
from likewise.media.formats import DECODERS, is_raw, is_video
from likewise.media.picture import LONGEST_SIDE, Details, Picture, check_size

_HEAD, _PNG_SIGNATURE = 1 << 16, b"\x89PNG"
_JPEG_END = b"\xff\xd9"


def decode(source: Path | bytes, side: int) -> Picture:
    """The first frame, reduced while keeping at least `side` pixels on its shorter side."""
    if isinstance(source, bytes):
        return _decode(io.BytesIO(source), side)
    if is_video(source.name):
        return video.still(source, side)
    with source.open("rb") as file:
        if is_raw(source.name) and (developed := raw.develop(file)):
            pixels, size, hashed = developed
            return _with_fingerprint(hashed, tidy(pixels, side, size))
        return _decode(file, side)


def tidy(image: Image.Image, side: int, size: tuple[int, int] | None = None) -> Picture:
    """An open image, upright, reduced and in sRGB. `size` is its size before a draft."""
    check_size(*image.size)
    image.load()
    width, height = size or image.size
    reduced = colour.reduce(image, _factor(*image.size, side))
    pixels = colour.to_srgb(reduced, image.info.get("icc_profile"))
    turn = orientation.turn(image)
    if turn is not None:
        pixels = pixels.transpose(turn)
        width, height = (height, width) if turn in orientation.SIDEWAYS else (width, height)
    pixels.info.clear()
    return Picture(pixels, Details(width, height))


def _factor(width: int, height: int, side: int) -> int:
    return max(1, min(width, height) // side, max(width, height) // LONGEST_SIDE)


def _decode(file: BinaryIO, side: int) -> Picture:
    head = _read(file, _HEAD)
    if head.startswith(high_bit_depth.JPEG_XL_SIGNATURES):
        check_size(*high_bit_depth.jpeg_xl_size(data := _read(file)))
        return _of_samples(
            high_bit_depth.jpeg_xl_samples(data), Image.Exif(), side, fills_its_type=True
        )
    try:
        return _with_pillow(file, head, side)
    except (OSError, SyntaxError, ValueError) as error:
        if head.startswith(_PNG_SIGNATURE):  # the damage may be confined to a metadata chunk
            with suppress(OSError, SyntaxError, ValueError):
                return _with_pillow(io.BytesIO(orientation.bare_png(_read(file))), head, side)
        if not isinstance(error, UnidentifiedImageError):
            raise
    if head.startswith(high_bit_depth.TIFF_SIGNATURES) and (picture := _decode_deep(file, side)):
        return picture
    reason = "damaged, or not a kind of picture that Likewise reads"
    raise UnreadableImageError(reason if head else "the file is empty")


def _with_pillow(file: BinaryIO, head: bytes, side: int) -> Picture:
    image: Image.Image = Image.open(file, formats=DECODERS)
    check_size(*image.size)
    if image.format in ("JPEG", "MPO"):
        hashed = fingerprint.of_jpeg(data := _read(file), image)
        return _with_fingerprint(hashed, _decode_jpeg(data, image, side))
    high_range = hdr.coding(head, image)
    if image.format == "AVIF" and (box := orientation.aperture(head, image.size)):
        image = image.crop(box)
    if image.format == "TIFF":
        bits = np.max(image.getexif().get(ExifTags.Base.BitsPerSample, 1))
        is_photo = image.mode.startswith("RGB") or image.info.get("icc_profile")
        if is_photo and bits > 8 and (picture := _decode_deep(file, side)):
            return picture
    image.load()
    picture = _with_fingerprint(fingerprint.of_loaded(image), tidy(image, side))
    return (
        replace(picture, pixels=hdr.to_srgb(picture.pixels, *high_range)) if high_range else picture
    )


def _with_fingerprint(hashed: str, picture: Picture) -> Picture:
    return replace(picture, details=replace(picture.details, fingerprint=hashed))


def _decode_jpeg(data: bytes, image: Image.Image, side: int) -> Picture:
    size, written = image.size, data.rstrip(b"\0")
    image.draft(None, (side, side))
    # An interrupted copy can leave zeros at the end of the file, which would decode as pixels.
    if len(written) == len(data) or written.endswith(_JPEG_END):
        with suppress(OSError):
            return tidy(image, side, size)
    # With an end marker, the decoder fills whatever is missing with grey.
    image = Image.open(io.BytesIO(written + _JPEG_END), formats=["JPEG"])
    image.draft(None, (side, side))
    missing_rows = (np.asarray(image.convert("L")) == 128).all(axis=1)
    if missing_rows.mean() > 0.2:
        raise UnreadableImageError(f"the file is cut short: {missing_rows.mean():.0%} is missing")
    return tidy(image, side, size)


def _decode_deep(file: BinaryIO, side: int) -> Picture | None:
    tags = high_bit_depth.tiff_tags(data := _read(file))
    check_size(tags.get(ExifTags.Base.ImageWidth, 1), tags.get(ExifTags.Base.ImageLength, 1))
    if (samples := high_bit_depth.tiff_samples(data, tags)) is None:
        return None
    # Photo editors use the full 16-bit range, but scientific cameras may store 12 bits in 16.
    is_edited = ExifTags.Base.InterColorProfile in tags or samples.max() > 4095
    return _of_samples(samples, tags, side, fills_its_type=samples.dtype == np.uint16 and is_edited)


def _of_samples(
    samples: Ints | Floats, tags: Image.Exif, side: int, *, fills_its_type: bool
) -> Picture:
    height, width = samples.shape[:2]
    image = high_bit_depth.as_image(
        samples, _factor(width, height, side), fills_its_type=fills_its_type
    )
    image.info["icc_profile"] = profile = tags.get(ExifTags.Base.InterColorProfile)
    image.getexif()[ExifTags.Base.Orientation] = turn = tags.get(ExifTags.Base.Orientation, 1)
    hashed = fingerprint.of(map(np.ndarray.tobytes, samples), samples.shape, turn, profile)
    return _with_fingerprint(hashed, tidy(image, side, (width, height)))


def _read(file: BinaryIO, count: int = -1) -> bytes:
    file.seek(0)
    return file.read(count)
