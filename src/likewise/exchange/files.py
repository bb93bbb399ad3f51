"""Read and write the files that users name, with errors that say what went wrong."""

import io
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeGuard

from likewise import limits
from likewise.arguments import as_path
from likewise.errors import LikewiseError
from likewise.machine import replacing

#: A path, or a file that is open for bytes.
File = str | os.PathLike[str] | IO[bytes]


def read_text(file: File) -> str:
    """UTF-8 or UTF-16, or else the Western code page of Windows, or of a Mac by its line ends."""
    from ftfy import guess_bytes

    with opened(file) as stream:
        data = stream.read(limits.TABLE_BYTES + 1)
    limits.at_most(len(data), limits.TABLE_BYTES, "bytes in a text file")
    text = guess_bytes(data)[0].removeprefix("\ufeff")
    if "\0" in text:
        raise LikewiseError(f"{file} is not text. Save it as CSV or plain text, in UTF-8.")
    return io.StringIO(text, newline=None).read()


@contextmanager
def opened(file: File) -> Iterator[IO[bytes]]:
    if _is_open(file):
        yield file
        return
    try:
        with as_path(file).open("rb") as stream:
            yield stream
    except OSError as error:
        raise LikewiseError(f"Cannot read {file}: {error.strerror}.") from error


@contextmanager
def written(file: File) -> Iterator[IO[bytes]]:
    """A file that appears whole, or not at all."""
    if _is_open(file):
        yield file
        return
    path = as_path(file)
    try:
        if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
            with path.open("wb") as stream:
                yield stream
        else:
            with replacing(path.resolve()) as scratch, scratch.open("wb") as stream:
                yield stream
    except OSError as error:
        raise LikewiseError(f"Cannot write {file}: {error.strerror}.") from error


def _is_open(file: object) -> TypeGuard[IO[bytes]]:
    return hasattr(file, "read") or hasattr(file, "write")


def path_of(file: File) -> Path | None:
    """None for an open file."""
    return None if _is_open(file) else as_path(file)


def folder_of(file: File) -> Path | None:
    return path.parent if (path := path_of(file)) else None


def parse_json(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        reason = error if "\n" in text.strip() else getattr(error, "msg", "nested too deeply")
        raise LikewiseError(f"This is not valid JSON ({reason}).") from error
