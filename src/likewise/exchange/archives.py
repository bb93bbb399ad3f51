"""Many files as one new folder, or as one ZIP file that is written as it is sent."""

import os
import re
import shutil
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from likewise.common.machine import as_bytes, scratch_folder
from likewise.common.messages import displayed
from likewise.errors import LikewiseError
from likewise.exchange import files
from likewise.indexing.folders import real_path

MISSING = "missing.txt"
#: What some system forbids or hides.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f\\/:*?"<>|]|^[. ]|[. ]$')
_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?=$|\.)", re.IGNORECASE)
#: A folder counts as empty in spite of what a killed export, or a look with the Finder, has left.
_LITTER = re.compile(r"likewise-unfinished-[\da-f]{8}(\.lock)?|\.DS_Store")


class Link(NamedTuple):
    """Only a folder can hold one."""

    target: Path


#: A name, with its bytes, a file to copy, a link, or None for a folder.
Entry = tuple[str, bytes | Path | Link | None]


def check_new(path: Path, indexed: Iterable[str]) -> None:
    """An export replaces nothing, and puts no picture where `index` would find it."""
    with _writing(path):
        _check_empty(path)
    if any(map(Path(real_path(path)).is_relative_to, indexed)):
        raise LikewiseError(f"{path} lies among your indexed photos. Name a place elsewhere.")


def _check_empty(path: Path) -> None:
    names = (one.name for one in path.iterdir()) if path.is_dir() else ()
    if path.exists() and not (path.is_dir() and all(map(_LITTER.fullmatch, names))):
        raise LikewiseError(f"{path} holds something already. Give a new name.")


def write_folder(entries: Iterable[Entry], folder: Path) -> None:
    """Nothing appears until all is written.

    An empty folder is filled and not replaced, since it may be a disk, or where a shell stands.
    """
    with _writing(folder):
        is_there = (target := folder.resolve()).is_dir()
        with scratch_folder(target if is_there else target.parent) as scratch:
            (root := scratch / "export").mkdir()
            for entry in entries:
                _put(root, *entry)
            _check_empty(target)
            for made in list(root.iterdir()) if is_there else [root]:
                made.rename(target / made.relative_to(root))


def _put(root: Path, name: str, content: bytes | Path | Link | None) -> None:
    path = root / name
    (path if content is None else path.parent).mkdir(parents=True, exist_ok=True)
    if isinstance(content, Link):
        path.symlink_to(content.target)
    elif isinstance(content, Path):
        shutil.copyfile(content, path)
        with suppress(OSError):  # it is the only date that some photos have
            os.utime(path, (content.stat().st_mtime,) * 2)
    elif content is not None:
        path.write_bytes(content)


def write_zip(entries: Iterable[Entry], file: Path | IO[bytes]) -> None:
    with _writing("the ZIP file"), files.written(file) as stream:
        for piece in as_zip(entries):
            stream.write(piece)


def as_zip(entries: Iterable[Entry]) -> Iterator[bytes]:
    from zipstream import ZIP_DEFLATED, ZipStream

    # Pictures do not shrink, but readers that stream, such as Java's, need deflated entries.
    archive = ZipStream(compress_type=ZIP_DEFLATED, compress_level=0)
    for name, content in entries:
        if content is None:
            archive.mkdir(name)
        elif isinstance(content, Path):
            archive.add_path(content, name)
        else:
            archive.add(content, name)
        yield from archive.all_files()
    yield from archive.finalize()


@contextmanager
def _writing(what: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LikewiseError(f"Cannot write {what}: {error.strerror}.") from error


def missing_list(names: Iterable[object]) -> list[Entry]:
    """The file in which an export names what it had to leave out, if it left out anything."""
    return [(MISSING, lines)] if (lines := b"".join(map(as_line, names))) else []


def as_line(name: object) -> bytes:
    """A line break in a name is written as an escape, or it would make two names of one."""
    return as_bytes(str(name).replace("\n", "\\n").replace("\r", "\\r")) + b"\n"


def plain_name(name: str, stand_in: str, most_bytes: int) -> str:
    """One visible name on any system, with the `stand_in` for each character that is unsafe."""
    name = unicodedata.normalize("NFC", displayed(name))
    name = name.encode()[:most_bytes].decode(errors="ignore")
    return stand_in * bool(_DEVICES.match(name)) + _UNSAFE.sub(stand_in, name)
