"""JPEGs that a browser can show, whatever the original's format."""

import io
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from likewise.common.machine import replacing
from likewise.media.decoder_pool import Decoder
from likewise.media.picture import Source

THUMBNAIL_BOX = 1080, 360
PREVIEW_BOX = 2560, 2560
#: Of a picture that was put, the collection keeps this much.
KEPT_BOX = 1280, 1280


def render(
    decoder: Decoder, source: Source, box: tuple[int, int], second: float | None = None
) -> bytes:
    side = min(box)
    if second is not None and isinstance(source, Path):
        pixels = decoder.frame(source, side, second).pixels
    else:
        pixels = decoder.decode(source, side).pixels.copy()  # it may be the caller's own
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
