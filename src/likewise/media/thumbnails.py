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


def render(decoder: Decoder, path: Path, box: tuple[int, int]) -> bytes:
    pixels = decoder.decode(path, min(box)).pixels
    pixels.thumbnail(box)
    buffer = io.BytesIO()
    pixels.save(buffer, "JPEG", quality=85)
    return buffer.getvalue()


def thumbnail(decoder: Decoder, file: Callable[[], Path], digest: str, cache: Path) -> bytes:
    """The cached thumbnail, made again if it is missing or fails the checksum at its end."""
    kept = cache / "thumbnails" / digest[:2] / f"{digest}.jpg"
    with suppress(OSError):
        data = kept.read_bytes()
        if data[:-4] and data[-4:] == _checksum(data[:-4]):
            return data[:-4]
    data = render(decoder, file(), THUMBNAIL_BOX)
    with suppress(OSError), replacing(kept) as scratch:  # a cache may be full or read-only
        scratch.write_bytes(data + _checksum(data))
    return data


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)
