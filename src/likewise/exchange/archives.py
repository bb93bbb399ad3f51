"""Files as one ZIP file, which is written as it is sent."""

import re
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from zipstream import ZIP_DEFLATED, ZipStream

from likewise.machine import as_bytes


def as_zip(files: Iterable[tuple[str, Path | None]]) -> Iterator[bytes]:
    """Each is a name with its file. The names that have none are listed in a last entry."""
    # Pictures do not shrink, but readers that stream, such as Java's, need deflated entries.
    archive = ZipStream(compress_type=ZIP_DEFLATED, compress_level=0)
    numbers, missing = count(1), []
    for name, path in files:
        if path is None:
            missing.append(name)
        else:
            archive.add_path(path, _name(next(numbers), path))
            yield from archive.all_files()
    if missing:
        entry, content = missing_list(missing)
        archive.add(content, entry)
    yield from archive.finalize()


def missing_list(names: Iterable[object]) -> tuple[str, bytes]:
    """The file in which an export names what it had to leave out."""
    return "missing.txt", b"".join(map(as_line, names))


def as_line(name: object) -> bytes:
    """A line break in a name is written as an escape, or it would make two names of one."""
    return as_bytes(str(name).replace("\n", "\\n").replace("\r", "\\r")) + b"\n"


def _name(number: int, path: Path) -> str:
    """Unique, in order, and one plain file on any system."""
    plain = re.sub(r'[\x00-\x1f\\/:*?"<>|\ud800-\udfff]', "_", path.name)
    return f"{number:04}-{plain.encode()[-200:].decode(errors='ignore')}"
