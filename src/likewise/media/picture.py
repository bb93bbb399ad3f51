"""A decoded picture, and the identity of the bytes that it came from."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from likewise.common import limits
from likewise.errors import UnreadableImageError
from likewise.media.formats import is_video

LONGEST_SIDE = 4096  # of a decoded picture
Source = Path | bytes | Image.Image


class Stamp(NamedTuple):
    """A file is read again only when this changes."""

    size: int
    modified: int
    #: The ctime. Unlike the modification time, programs cannot set it back.
    changed: int | None

    @classmethod
    def of(cls, status: os.stat_result) -> "Stamp":
        return cls(status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@dataclass(frozen=True)
class Details:
    """What is known of the original. Its size is upright."""

    width: int
    height: int
    #: The same for files that differ only in their metadata. A video has none.
    fingerprint: str | None = None
    #: A video's length, in seconds. It is 0 where the file does not say.
    duration: float | None = None
    #: See sketch.py. Only a picture that is being encoded has one.
    sketch: bytes | None = None


@dataclass(frozen=True)
class Picture:
    pixels: Image.Image  # upright, sRGB, opaque and reduced
    details: Details


class Moment(NamedTuple):
    """A frame of a video, and its second."""

    time: float
    pixels: Image.Image


def check_size(width: int, height: int) -> None:
    if not 0 < width * height <= limits.PIXELS:
        raise UnreadableImageError(
            f"{width:,} x {height:,} is outside the limit of {limits.PIXELS:,} pixels"
        )


def check_file(path: Path) -> None:
    """Refuse what could not be a picture, or would block whoever reads it."""
    try:
        size, regular = path.stat().st_size, path.is_file()
    except (OSError, ValueError) as error:
        raise UnreadableImageError(getattr(error, "strerror", "not a file name")) from error
    if not regular:
        raise UnreadableImageError("not a regular file")
    limit = limits.VIDEO_BYTES if is_video(path.name) else limits.FILE_BYTES
    if size > limit:
        raise UnreadableImageError(f"the file is over the limit of {limit:,} bytes")


def digest(source: Path | bytes) -> str:
    """The SHA-256 of a file's content."""
    if isinstance(source, bytes):
        return hashlib.sha256(source).hexdigest()
    check_file(source)
    try:
        with source.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise UnreadableImageError(error.strerror) from error
