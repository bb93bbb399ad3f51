"""What a file says of itself, and what its sidecars say. `Decoder` runs this in its processes.

Each field comes from the first source that has it: an XMP sidecar, Google Takeout's JSON, and the
file's own XMP, IPTC and EXIF. A damaged source counts as none.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from likewise import limits
from likewise.media import video
from likewise.media.describing import embedded, takeout, xmp
from likewise.media.describing.fields import Fields, merged
from likewise.media.formats import RAW_SUFFIXES, VIDEO_SUFFIXES, suffix
from likewise.records import Description


def describe(path: Path, sidecars: Sequence[Path]) -> Description:
    found = []
    for read in _sources(path, sidecars):
        with suppress(Exception):
            found.append(read())
    return merged(found)


def _sources(path: Path, sidecars: Sequence[Path]) -> Iterator[Callable[[], Fields]]:
    yield from (partial(_of_sidecar, sidecar) for sidecar in sidecars)
    if suffix(path.name) in VIDEO_SUFFIXES:
        yield lambda: Fields(shot=video.shot(path))
    with suppress(Exception):
        is_plain = suffix(path.name) not in RAW_SUFFIXES | VIDEO_SUFFIXES
        yield from embedded.of_picture(path) if is_plain else embedded.of_container(path)


def _of_sidecar(path: Path) -> Fields:
    if not path.is_file() or path.stat().st_size > limits.SIDECAR_BYTES:
        return Fields()
    data = path.read_bytes()
    return xmp.read(data) if suffix(path.name) == "xmp" else takeout.read(data)
