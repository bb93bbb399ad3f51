"""What a video says of itself in its container's tags, or as camcorders write it."""

import re
from collections.abc import Iterator
from pathlib import Path

from likewise.media import video
from likewise.media.describing.embedded import ends
from likewise.media.describing.fields import Fields

#: By the last word of a key, which QuickTime, iTunes, Android, Matroska and others mostly share.
_TAGS = {
    "title": ("title", "displayname"),
    "caption": ("description", "comment", "synopsis"),
    "creator": ("artist", "author"),
    "make": ("make", "manufacturer"),
    "model": ("model",),
    "identifier": ("identifier",),
    "universal": ("creation_time",),
    "offset": ("utc_offset",),
}
_LOCAL = "creationdate", "date_recorded", "date"
#: What Android and Apple's systems call a picture track, and a tag that only Android writes.
_SYSTEMS = "VideoHandle", "Core Media Video", "com.android.version"
_SONY = re.compile(rb'<CreationDate value="([^"]+)"')
#: AVCHD keeps its clock in the picture stream, in decimal digits.
_AVCHD = re.compile(rb"MDPM.{1,60}?\x18.(...)\x19(....)", re.DOTALL)


def read(path: Path) -> Fields:
    with video.opened(path) as opened:
        given = opened.stream.metadata | opened.container.metadata
    tags = {key.lower().rpartition(".")[2]: value for key, value in given.items()}
    fields = {f: [tags[key] for key in keys if key in tags] for f, keys in _TAGS.items()}
    keywords = re.split("[,;]", tags["keywords"]) if "keywords" in tags else None
    angles = re.findall(r"[-+]\d+(?:\.\d+)?", tags.get("iso6709") or tags.get("location") or "")
    position = list(map(float, angles[:2])) * (len(angles) >= 2)
    shot = list(_local_times(path, tags))
    system = [sign for sign in _SYSTEMS if sign in (tags.get("handler_name"), *given)]
    return Fields(keywords=keywords, shot=shot, position=position, system=system, **fields)


def _local_times(path: Path, tags: dict[str, str]) -> Iterator[str]:
    """The container's own time is in UTC, where an evening in America is the next day."""
    yield from (tags[key] for key in _LOCAL if len(tags.get(key, "")) >= len("20240131"))
    for data in ends(path):
        yield from (found.decode() for found in _SONY.findall(data)[:1])
        for month, rest in _AVCHD.findall(data.replace(b"\0\0\3", b"\0\0"))[:1]:
            yield f"{month.hex()}{rest[:1].hex()} {rest[1:].hex()}"
