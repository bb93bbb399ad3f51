"""What a file says of itself, and what its sidecars say. `Decoder` runs this in its processes.

Each field comes from the first source that has it: an XMP sidecar, Google Takeout's JSON, and the
file's own XMP, IPTC and EXIF. A damaged source counts as none.
"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from likewise import limits
from likewise.media.describing import clips, embedded, takeout, xmp
from likewise.media.describing.fields import Fields, merged
from likewise.media.formats import is_video, suffix
from likewise.records import Description


def describe(path: Path, sidecars: Sequence[Path]) -> tuple[Description, list[Path]]:
    """With the sidecars that could not be read."""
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
    return merged(found, within), unread


def _of_sidecar(path: Path) -> Fields:
    if not path.is_file():
        return Fields()
    limits.at_most(path.stat().st_size, limits.SIDECAR_BYTES, "bytes in a sidecar")
    data = path.read_bytes()
    return xmp.read(data) if suffix(path.name) == "xmp" else takeout.read(data)
