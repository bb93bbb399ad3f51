"""What a file says of itself, and what its sidecars say. `Decoder` runs this in its processes.

Each field comes from the first source that has it: an XMP sidecar, Google Takeout's JSON, and the
file's own XMP, IPTC and EXIF. A damaged source counts as none.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from likewise.common import limits
from likewise.media import gazetteer
from likewise.media.describing import clips, embedded, takeout, xmp
from likewise.media.describing.fields import Fields, merged, rights_in
from likewise.media.formats import is_video, suffix
from likewise.records.results import Description


class Metadata(NamedTuple):
    description: Description
    #: Every name of its location, with that name's other spellings.
    spellings: dict[str, list[str]]
    #: The sidecars that could not be read.
    unread: list[Path]


def describe(path: Path, sidecars: Sequence[Path]) -> Metadata:
    found, unread = [], []
    for sidecar in sidecars:
        try:
            found.append(_of_sidecar(sidecar))
        except Exception:  # each parser has errors of its own
            unread.append(sidecar)
    within = embedded.read(path)
    if is_video(path.name):
        with suppress(Exception):
            within.append(clips.read(path))
    position = next(filter(_is_real, (one.position for one in found + within)), None)
    if not (place := position and gazetteer.locate(*position)):
        return Metadata(merged(found, within, name=path.name), {}, unread)
    description = replace(
        merged(found, within, place.zone, path.name), location=place.label or None
    )
    return Metadata(description, place.names, unread)


def rights(path: Path, sidecars: Sequence[Path]) -> dict[str, str]:
    found = []
    for sidecar in sidecars:
        with suppress(Exception):
            found.append(_of_sidecar(sidecar))
    return rights_in(found + embedded.read(path))


def _is_real(position: Sequence[float]) -> bool:
    """A receiver without a fix writes zeros."""
    return any(position) and abs(position[0]) <= 90 and abs(position[1]) <= 180


def _of_sidecar(path: Path) -> Fields:
    if not path.is_file():
        return Fields()
    limits.at_most(path.stat().st_size, limits.SIDECAR_BYTES, "bytes in a sidecar")
    data = path.read_bytes()
    return xmp.read(data) if suffix(path.name) == "xmp" else takeout.read(data)
