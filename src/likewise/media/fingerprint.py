"""A hash of a picture without its metadata. It is stored, and so part of the format."""

import hashlib
from collections.abc import Iterable, Iterator

from PIL import Image

from likewise.media import orientation

_START_OF_SCAN, _END = 0xDA, b"\xff\xd9"
_METADATA_MARKERS = {*range(0xE0, 0xF0), 0xFE}
_ROWS_AT_ONCE = 256


def of_jpeg(data: bytes, image: Image.Image) -> str:
    """Hash the compressed data, since a JPEG is seldom decoded at full size."""
    return of(_image_segments(data), *_settings(image))


def of_loaded(image: Image.Image) -> str:
    width, height = image.size
    tops = range(0, height, _ROWS_AT_ONCE)
    strips = (image.crop((0, y, width, min(y + _ROWS_AT_ONCE, height))).tobytes() for y in tops)
    return of(strips, image.mode, image.getpalette(), *_settings(image))


def of(pieces: Iterable[bytes | memoryview], *settings: object) -> str:
    hashed = hashlib.sha256(repr(settings).encode())
    for piece in pieces:
        hashed.update(piece)
    return hashed.hexdigest()[:32]


def _settings(image: Image.Image) -> tuple[object, ...]:
    """What else decides how the pixels look."""
    turn = orientation.turn(image)
    return image.size, None if turn is None else turn.value, image.info.get("icc_profile")


def _image_segments(data: bytes) -> Iterator[bytes]:
    start = 2
    while data[start : start + 1] == b"\xff" and start + 4 <= len(data):
        if (marker := data[start + 1]) == _START_OF_SCAN:
            yield data[start:].partition(_END)[0]
            return
        end = start + 2 + int.from_bytes(data[start + 2 : start + 4])
        if marker not in _METADATA_MARKERS:
            yield data[start:end]
        start = end
    yield data  # the segments cannot be parsed, so the whole file is hashed
