"""JPEGs that a browser can show, whatever the original's format."""

import io
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from likewise.machine import replacing
from likewise.media.decoder import Decoder

THUMBNAIL_BOX = 1080, 360
PREVIEW_BOX = 2560, 2560


def render(
    decoder: Decoder, path: Path, box: tuple[int, int], second: float | None = None
) -> bytes:
    side = min(box)
    picture = decoder.decode(path, side) if second is None else decoder.frame(path, side, second)
    pixels = picture.pixels
    pixels.thumbnail(box)
    buffer = io.BytesIO()
    pixels.save(buffer, "JPEG", quality=85)
    return buffer.getvalue()


def kept(cache: Path, name: str, make: Callable[[], bytes]) -> bytes:
    """The cached thumbnail, made again if it is missing or fails the checksum at its end."""
    file = cache / "thumbnails" / name[:2] / f"{name}.jpg"
    with suppress(OSError):
        data = file.read_bytes()
        if data[:-4] and data[-4:] == _checksum(data[:-4]):
            return data[:-4]
    data = make()
    with suppress(OSError), replacing(file) as scratch:  # a cache may be full or read-only
        scratch.write_bytes(data + _checksum(data))
    return data


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)
