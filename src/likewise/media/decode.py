"""Files to pictures. `Decoder` runs this in a process of its own."""

import io
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from likewise import limits
from likewise.errors import UnreadableImageError, import_extra
from likewise.media import colour, fingerprint, metadata, video
from likewise.media.formats import DECODERS, RAW_SUFFIXES, VIDEO_SUFFIXES, suffix
from likewise.media.picture import Details, Picture

LONGEST_SIDE = 4096
_TIFF_SIGNATURES = b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"
_JPEG_END = b"\xff\xd9"


def decode(source: Path | bytes, side: int) -> Picture:
    """The first frame, reduced as far as leaves `side` pixels on its shorter side."""
    if isinstance(source, bytes):
        return _decode(io.BytesIO(source), side)
    if suffix(source.name) in VIDEO_SUFFIXES:
        return video.poster(source, side)
    with source.open("rb") as file:
        is_raw = suffix(source.name) in RAW_SUFFIXES
        return (is_raw and _develop(file, side)) or _decode(file, side)


def tidy(image: Image.Image, side: int, size: tuple[int, int] | None = None) -> Picture:
    """An open image, upright, reduced and in sRGB. `size` is its size before a draft."""
    _check_size(*image.size)
    image.load()
    width, height = size or image.size
    reduced = colour.reduce(image, _factor(*image.size, side))
    pixels = colour.to_srgb(reduced, image.info.get("icc_profile"))
    turn = metadata.turn(image)
    if turn is not None:
        pixels = pixels.transpose(turn)
        width, height = (height, width) if turn in metadata.SIDEWAYS else (width, height)
    pixels.info.clear()
    return Picture(pixels, Details(width, height))


def _factor(width: int, height: int, side: int) -> int:
    return max(1, min(width, height) // side, max(width, height) // LONGEST_SIDE)


def _check_size(width: int, height: int) -> None:
    if not 0 < width * height <= limits.PIXELS:
        raise UnreadableImageError(
            f"{width:,} x {height:,} is outside the limit of {limits.PIXELS:,} pixels"
        )


def _decode(file: BinaryIO, side: int) -> Picture:
    signature = _read(file, 4)
    try:
        image: Image.Image = Image.open(file, formats=DECODERS)
    except UnidentifiedImageError:
        picture = _decode_deep(file, side) if signature in _TIFF_SIGNATURES else None
        if picture is None:
            reason = "damaged, or not a kind of picture that Likewise reads"
            raise UnreadableImageError(reason if signature else "the file is empty") from None
        return picture
    _check_size(*image.size)
    if image.format in ("JPEG", "MPO"):
        hashed = fingerprint.of_jpeg(_read(file), image)
        return _known_by(hashed, _decode_jpeg(file, image, side))
    if image.format == "AVIF" and (box := metadata.aperture(_read(file, 1 << 16), image.size)):
        image = image.crop(box)
    if image.format == "TIFF":
        bits = np.max(image.getexif().get(ExifTags.Base.BitsPerSample, 1))
        if image.mode == "RGB" and bits > 8 and (deep := _decode_deep(file, side)):
            return deep
    image.load()
    return _known_by(fingerprint.of_loaded(image), tidy(image, side))


def _known_by(hashed: str, picture: Picture) -> Picture:
    return replace(picture, details=replace(picture.details, fingerprint=hashed))


def _decode_jpeg(file: BinaryIO, image: Image.Image, side: int) -> Picture:
    size = image.size
    image.draft(None, (side, side))
    with suppress(OSError):
        return tidy(image, side, size)
    # With an end marker, the decoder fills whatever is missing with grey.
    image = Image.open(io.BytesIO(_read(file) + _JPEG_END), formats=["JPEG"])
    image.draft(None, (side, side))
    missing_rows = (np.asarray(image.convert("L")) == 128).all(axis=1)
    if missing_rows.mean() > 0.2:
        raise UnreadableImageError(f"the file is cut short: {missing_rows.mean():.0%} is missing")
    return tidy(image, side, size)


def _decode_deep(file: BinaryIO, side: int) -> Picture | None:
    """A colour or float TIFF of more than 8 bits, which Pillow clips or cannot open."""
    import cv2

    try:
        samples = cv2.imdecode(np.frombuffer(_read(file), np.uint8), cv2.IMREAD_UNCHANGED)
    except cv2.error:
        return None
    if samples is None:
        return None
    height, width = samples.shape[:2]
    factor = _factor(width, height, side)
    channels = np.atleast_3d(samples)[..., 2::-1].transpose(2, 0, 1)
    reduced = [Image.fromarray(channel.astype(np.float32)).reduce(factor) for channel in channels]
    pixels = colour.eight_bits(np.dstack([np.asarray(channel) for channel in reduced]))
    rgb = np.broadcast_to(pixels, (*pixels.shape[:2], 3))
    hashed = fingerprint.of([samples.data], samples.shape)
    return Picture(Image.fromarray(rgb), Details(width, height, hashed))


def _develop(file: BinaryIO, side: int) -> Picture | None:
    """A camera RAW file, or None if it only has the suffix of one."""
    rawpy = import_extra("rawpy", "raw")
    try:
        with rawpy.imread(file) as raw:
            width, height = raw.sizes.width, raw.sizes.height
            _check_size(width, height)
            size = (height, width) if raw.sizes.flip & 4 else (width, height)
            hashed = fingerprint.of([raw.raw_image.tobytes()], size, raw.sizes.flip)
            pixels = raw.postprocess(half_size=True, use_camera_wb=True)
    except (rawpy.LibRawFileUnsupportedError, rawpy.LibRawIOError):
        return None
    return _known_by(hashed, tidy(Image.fromarray(pixels), side, size))


def _read(file: BinaryIO, count: int = -1) -> bytes:
    file.seek(0)
    return file.read(count)
