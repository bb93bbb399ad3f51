"""Files as one ZIP file, which is written as it is sent."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from zipstream import ZIP_DEFLATED, ZipStream

from likewise.machine import as_bytes


def as_zip(files: Sequence[Path], missing: Sequence[object]) -> Iterator[bytes]:
    """The names of what is `missing` are listed in a last entry."""
    archive = _archive()
    for number, path in enumerate(files, 1):
        archive.add_path(path, _name(number, path))
        yield from archive.all_files()
    if missing:
        archive.add(b"".join(map(as_line, missing)), "missing.txt")
    yield from archive.finalize()


def folder_as_zip(folder: Path) -> Iterator[bytes]:
    """A link in it becomes the file that it leads to."""
    archive = _archive()
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        archive.add_path(path.resolve(), path.relative_to(folder).as_posix())
        yield from archive.all_files()
    yield from archive.finalize()


def as_line(name: object) -> bytes:
    """A line break in a name is written as an escape, or it would make two names of one."""
    return as_bytes(str(name).replace("\n", "\\n").replace("\r", "\\r")) + b"\n"


def _archive() -> ZipStream:
    # Pictures do not shrink, but readers that stream, such as Java's, need deflated entries.
    return ZipStream(compress_type=ZIP_DEFLATED, compress_level=0)


def _name(number: int, path: Path) -> str:
    """Unique, in order, and one plain file on any system."""
    plain = re.sub(r'[\x00-\x1f\\/:*?"<>|\ud800-\udfff]', "_", path.name)
    return f"{number:04}-{plain.encode()[-200:].decode(errors='ignore')}"
