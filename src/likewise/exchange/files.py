"""Read and write the files that users name, with errors that say what went wrong."""

import io
import json
import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeGuard

from likewise.common import limits
from likewise.common.arguments import as_path
from likewise.common.machine import replacing
from likewise.errors import LikewiseError

#: A path, or a file that is open for bytes.
File = str | os.PathLike[str] | IO[bytes]
_NOT_SPACE = re.compile(r"\S")

logger = logging.getLogger(__name__)


def read_text(file: File) -> str:
    """UTF-8, unless its first bytes name another form of Unicode; or else Excel's Windows-1252."""
    what = "bytes in a text file"
    with opened(file) as stream:
        if path := path_of(file):
            limits.at_most(path.stat().st_size, limits.TABLE_BYTES, what)
        data = stream.read(limits.TABLE_BYTES + 1)
    limits.at_most(len(data), limits.TABLE_BYTES, what)
    name, encoding = path or "The input", json.detect_encoding(data)
    if b"\0" in data and "\0" in data.decode(encoding, "ignore"):
        raise LikewiseError(f"{name} is not text. Save it as CSV or plain text, in UTF-8.")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = len(f"{error.object[: error.start].decode(error.encoding)}.".splitlines())
        fault = f"{name} is not valid {error.encoding.upper()} in line {line}"
        if encoding != "utf-8" or not _can_be_windows_1252(data):
            raise LikewiseError(
                f"{fault}. It is cut off, or in another encoding. Save it again, in UTF-8."
            ) from error
        logger.warning("%s, so it is read as Windows-1252.", fault)
        text = data.decode("cp1252")
    return io.StringIO(text, newline=None).read()


def _can_be_windows_1252(data: bytes) -> bool:
    """Not if a part is UTF-8, or a byte has no meaning there, or it may be an old Mac's letter."""
    doubtful = (
        rb"[\x80-\x9f]" if b"\r" in data and b"\n" not in data else rb"[\x81\x8d\x8f\x90\x9d]"
    )
    return data.decode(errors="ignore").isascii() and not re.search(doubtful, data)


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


def parse_documents(text: str) -> Iterator[object]:
    """Each JSON document in a text that may hold several, one after another."""
    end, decoder = 0, json.JSONDecoder()
    while start := _NOT_SPACE.search(text, end):
        try:
            document, end = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            reason = error if isinstance(error, ValueError) else "nested too deeply"
            raise LikewiseError(f"This is not valid JSON ({reason}).") from error
        yield document


@contextmanager
def on_line(number: int) -> Iterator[None]:
    try:
        yield
    except LikewiseError as error:
        raise type(error)(f"Line {number}: {error}") from error
