"""A selection of images as a list, a CSV file or a ZIP file."""

import csv
import io
import os
import re
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from zipstream import ZIP_DEFLATED, ZipStream

from likewise.machine import as_bytes
from likewise.messages import displayed
from likewise.records import ImageInfo

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def as_list(images: Sequence[ImageInfo]) -> Iterator[bytes]:
    yield b"".join(as_line(next(iter(image.paths), image.id)) for image in images)


def as_line(name: object) -> bytes:
    """A line break in a name is written as an escape, or it would make two names of one."""
    return as_bytes(str(name).replace("\n", "\\n").replace("\r", "\\r")) + b"\n"


def as_csv(images: Sequence[ImageInfo], *, spreadsheet: bool = False) -> Iterator[bytes]:
    table = csv.writer(text := io.StringIO())
    table.writerow(["id", "path", "width", "height", "taken"])
    for image in images:
        moment = None if image.taken is None else _EPOCH + timedelta(seconds=image.taken)
        taken = moment and moment.isoformat(" ", "seconds")
        names = map(inert, (image.id, next(iter(image.paths), "")))
        table.writerow([*names, image.width, image.height, taken])
    yield text.getvalue().encode("utf-8-sig" if spreadsheet else "utf-8")  # for Excel


def inert(cell: object) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return re.sub(r"^(?=\s*[=+\-@]|[\t\r])", "'", displayed(cell))


def as_zip(
    images: Sequence[ImageInfo], file_of: Callable[[ImageInfo], Path | None]
) -> Iterator[bytes]:
    """The original files, streamed. Those that cannot be read are listed in a last entry."""
    # Pictures do not shrink. But only deflated entries can be read as a stream, as Java does.
    archive, missing = ZipStream(compress_type=ZIP_DEFLATED, compress_level=0), []
    for number, image in enumerate(images, 1):
        if (path := file_of(image)) and os.access(path, os.R_OK):
            archive.add_path(path, _name(number, path))
            yield from archive.all_files()
        else:
            missing.append(image)
    if missing:
        archive.add(b"".join(as_list(missing)), "missing.txt")
    yield from archive.finalize()


def _name(number: int, path: Path) -> str:
    """Unique, in order, and one plain file on any system."""
    plain = re.sub(r'[\x00-\x1f\\/:*?"<>|\ud800-\udfff]', "_", path.name)
    return f"{number:04}-{plain.encode()[-200:].decode(errors='ignore')}"
