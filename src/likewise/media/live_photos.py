"""A Live Photo is a still with a short clip of the same name beside it."""

import struct
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from likewise.media.formats import STILL_SUFFIXES, suffix

LONGEST_SECONDS = 6
_BOXES_READ = 64


def clips(folder: Path, names: Collection[str]) -> set[str]:
    """Those of a folder's files that are the clips of its stills."""
    films = [name for name in names if suffix(name) in ("mov", "mp4")]
    stills = (name for name in names if films and suffix(name) in STILL_SUFFIXES)
    stems = set(map(_stem, stills))
    paired = (name for name in films if _stem(name) in stems)
    return {name for name in paired if _seconds(folder / name) <= LONGEST_SECONDS}


def _stem(name: str) -> str:
    return name.rpartition(".")[0].casefold()


def _seconds(path: Path) -> float:
    """From the movie header. Every rescan asks, so no decoder is started for it."""
    with suppress(OSError, OverflowError, ValueError, struct.error, ZeroDivisionError):
        if not path.is_file():
            return float("inf")
        with path.open("rb") as file:
            start = 0
            for _ in range(_BOXES_READ):
                file.seek(start)
                size, kind, long_size = struct.unpack_from(">I4sQ", box := file.read(40))
                if kind == b"mvhd":
                    scale, length = struct.unpack_from(">28xIQ" if box[8] else ">20xII", box)
                    return float(length / scale or "inf")
                start += 8 if kind == b"moov" else long_size if size == 1 else size
    return float("inf")
