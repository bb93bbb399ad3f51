"""What a file says of itself, and what its sidecars say. `Decoder` runs this in its processes.

Each field comes from the first source that has it: an XMP sidecar, Google Takeout's JSON, and the
file's own XMP, IPTC and EXIF. A damaged source counts as none.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from likewise import limits
from likewise.media import video
from likewise.media.describing import embedded, takeout, xmp
from likewise.media.describing.fields import Fields, merged
from likewise.media.formats import RAW_SUFFIXES, VIDEO_SUFFIXES, suffix
from likewise.records import Description


def describe(path: Path, sidecars: Sequence[Path]) -> tuple[Description, list[Path]]:
    """With the sidecars that could not be read."""
    found, unread = [], []
    for sidecar in sidecars:
        try:
            found.append(_of_sidecar(sidecar))
        except Exception:  # each parser has errors of its own
            unread.append(sidecar)
    for read in _within(path):
        with suppress(Exception):
            found.append(read())
    return merged(found), unread


def _within(path: Path) -> Iterator[Callable[[], Fields]]:
    if suffix(path.name) in VIDEO_SUFFIXES:
        yield lambda: Fields(shot=video.shot(path))
    with suppress(Exception):
        is_plain = suffix(path.name) not in RAW_SUFFIXES | VIDEO_SUFFIXES
        yield from embedded.of_picture(path) if is_plain else embedded.of_container(path)


def _of_sidecar(path: Path) -> Fields:
    if not path.is_file():
        return Fields()
    limits.at_most(path.stat().st_size, limits.SIDECAR_BYTES, "bytes in a sidecar")
    data = path.read_bytes()
    return xmp.read(data) if suffix(path.name) == "xmp" else takeout.read(data)
