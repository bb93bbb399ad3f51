"""A selection of images as a list, a CSV file or a ZIP file."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from likewise.machine import as_bytes
from likewise.server.schemas import displayed

if TYPE_CHECKING:
    from likewise.store.images import ImageInfo

PIECE = 1 << 20


def as_list(images: Sequence["ImageInfo"]) -> Iterator[bytes]:
    yield b"".join(as_bytes(str(next(iter(image.paths), image.id))) + b"\n" for image in images)


def as_csv(images: Sequence["ImageInfo"]) -> Iterator[bytes]:
    table = csv.writer(text := io.StringIO())
    table.writerow(["id", "path", "width", "height", "taken"])
    for image in images:
        taken = image.taken and datetime.fromtimestamp(max(image.taken, 0), UTC).isoformat(
            " ", "seconds"
        )
        names = map(_inert, (image.id, next(iter(image.paths), "")))
        table.writerow([*names, image.width, image.height, taken])
    yield text.getvalue().encode("utf-8-sig")  # the mark by which Excel knows UTF-8


def _inert(cell: object) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return re.sub(r"^(?=\s*[=+\-@]|[\t\r])", "'", displayed(cell))


class _Pipe(io.RawIOBase):
    def __init__(self) -> None:
        self.held = bytearray()

    def write(self, data: Any) -> int:
        self.held += data
        return len(data)

    def drain(self) -> bytes:
        held, self.held = self.held, bytearray()
        return bytes(held)


def as_zip(images: Sequence["ImageInfo"]) -> Iterator[bytes]:
    """The original files, streamed. Those that cannot be read are listed in a last entry."""
    pipe, missing = _Pipe(), []
    with zipfile.ZipFile(pipe, "w") as archive:
        for number, image in enumerate(images, 1):
            try:
                path = image.paths[0]
                entry = zipfile.ZipInfo.from_file(
                    path, _name(number, path), strict_timestamps=False
                )
                source = path.open("rb")
            except (IndexError, OSError):
                missing.append(image)
                continue
            with source, archive.open(entry, "w") as target:
                while piece := source.read(PIECE):
                    target.write(piece)
                    yield pipe.drain()
        if missing:
            archive.writestr("missing.txt", b"".join(as_list(missing)))
    yield pipe.drain()


def _name(number: int, path: Path) -> str:
    """Unique, in order, and one plain file on any system."""
    plain = re.sub(r'[\x00-\x1f\\/:*?"<>|\ud800-\udfff]', "_", path.name)
    return f"{number:04}-{plain.encode()[-200:].decode(errors='ignore')}"
