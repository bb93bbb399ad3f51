"""The sections of a JPEG XL or JPEG 2000 file, which our decoders do not hand out."""

import struct
from collections.abc import Iterator

JPEG_XL, JPEG_2000 = b"\0\0\0\x0cJXL ", b"\0\0\0\x0cjP  "


def sections(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    """The type and the content of each of the standard's "boxes"."""
    start = 0
    while start + 16 <= len(data):
        size, kind, long_size = struct.unpack_from(">I4sQ", data, start)
        header, size = (16, long_size) if size == 1 else (8, size or len(data))
        yield kind, memoryview(data)[start + header : start + size]
        start += max(size, header)
