"""Tags as keywords in XMP, written so that they hide nothing that a photo says of itself."""

import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from likewise.errors import LikewiseError
from likewise.exchange.xmp_packet import Packet
from likewise.media.describing import xmp
from likewise.media.describing.fields import merged
from likewise.records.results import Description

_DC, _XMP = xmp.DC.strip("{}"), xmp.XMP.strip("{}")
SUBJECT = _DC, "dc:subject"
#: The keywords that Likewise added. It takes away no other, and reads these as no description.
ADDED = xmp.LIKEWISE.strip("{}"), "likewise:Added"
#: Lightroom and darktable read the first, and digiKam and Immich the second, before the subject.
#: Each has its kind of list, and the separator between a keyword's levels.
HIERARCHIES = {
    (xmp.LIGHTROOM.strip("{}"), "lr:hierarchicalSubject"): ("Bag", "|"),
    (xmp.DIGIKAM.strip("{}"), "digiKam:TagsList"): ("Seq", "/"),
}
_LISTS = SUBJECT, ADDED, *HIERARCHIES
_FIELDS = {
    "title": ((_DC, "dc:title"), "Alt"),
    "caption": ((_DC, "dc:description"), "Alt"),
    "creator": ((_DC, "dc:creator"), "Seq"),
    "rating": ((_XMP, "xmp:Rating"), None),
}
#: In a sidecar, these would overrule the camera's own: XMP's copies of EXIF, and any date.
_COPIES_OF_EXIF = xmp.TIFF.strip("{}"), xmp.EXIF.strip("{}"), "http://cipa.jp/exif/1.0/"
_DATES = "CreateDate", "DateCreated", "ModifyDate"
#: The names under which cameras, drones and IPTC give a position, and Flickr's keywords for one.
_POSITION = re.compile(r"(?i:gps|latitude|longt?itude|altitude|coordinates)|(^l|L)(at|on|ng|ong)$")
_GEOTAG = re.compile(r"geo:(lat|lon)", re.IGNORECASE)
#: No list has an escape for its separator, so within a level it becomes a sign that looks the same.
_LOOK_ALIKES = {"/": "\N{DIVISION SLASH}", "|": "\N{DIVIDES}"}

#: A keyword's levels, the outermost first.
Levels = tuple[str, ...]


class OwnMetadata(NamedTuple):
    """What a photo says without this sidecar's help."""

    #: The XMP within its file, if there is any.
    packet: bytes
    description: Description


def with_keywords(
    old: bytes, add: Collection[str], remove: Collection[str], own: Callable[[], OwnMetadata]
) -> bytes | None:
    """None if there is nothing to change."""
    packet = Packet(old)
    before, ours = bytes(packet), _added(packet)
    gone = {*map(_levels, remove)} & {*ours}
    if not (add or gone):
        return None
    if xmp.read(before).keywords is None:
        is_bare = packet.names() <= {(space, name.partition(":")[2]) for space, name in _LISTS}
        if is_bare:
            packet = _new_sidecar(own())
        else:
            _copy_keywords(own(), packet)
    _fill_empty_lists(packet)
    _put_added(packet, [*(levels for levels in ours if levels not in gone), *map(_levels, add)])
    after = bytes(Packet(bytes(packet)))  # reading puts attributes in one order
    return None if after == before else after


def _levels(name: str) -> Levels:
    """Either separator parts a tag's name into levels, as "shelf/lemon" is a class of "shelf"."""
    levels = tuple(filter(None, map(str.strip, re.split(r"[/|]", _printable(name)))))
    return levels or (name.translate(str.maketrans(_LOOK_ALIKES)),)


def _joined(levels: Sequence[str], mark: str) -> str:
    return mark.join(level.replace(mark, _LOOK_ALIKES[mark]) for level in levels)


def _added(packet: Packet) -> list[Levels]:
    """Likewise's keywords, without those that are only a level of another."""
    added = packet.items(ADDED)
    listed = {word for name in HIERARCHIES for word in packet.items(name)}
    inner = {level for levels in map(_levels, added) if len(levels) > 1 for level in levels}
    return [_levels(word) for word in added if word in listed or word not in inner]


def _put_added(packet: Packet, keywords: list[Levels]) -> None:
    """Make these Likewise's keywords. The subject gets each level, as Lightroom writes it."""
    added = {*packet.items(ADDED)}
    theirs = {word for name in _LISTS for word in packet.items(name)} - added
    keywords = [one for one in keywords if theirs.isdisjoint(m.join(one) for m in _LOOK_ALIKES)]
    wanted = {name: [*map(mark.join, keywords)] for name, (_, mark) in HIERARCHIES.items()}
    wanted[SUBJECT] = [level for levels in keywords for level in levels if level not in theirs]
    wanted[ADDED] = [word for words in wanted.values() for word in words]
    for name in _LISTS:
        packet.remove(name, added - {*wanted[name]})
        packet.add(name, wanted[name], HIERARCHIES.get(name, ("Bag",))[0])


def _stays_in_the_photo(namespace: str, name: str) -> bool:
    return namespace in _COPIES_OF_EXIF or name in _DATES or bool(_POSITION.search(name))


def _new_sidecar(own: OwnMetadata) -> Packet:
    packet = _embedded(own)
    packet.prune(_stays_in_the_photo)
    said = merged([xmp.read(bytes(packet))])
    for field, (name, kind) in _FIELDS.items():
        if (value := getattr(own.description, field)) not in (None, getattr(said, field)):
            packet.put(name, _printable(value), kind)
    _copy_keywords(own, packet)
    for name in _LISTS:
        packet.remove(name, filter(_GEOTAG.search, packet.items(name)))
    return packet


def _embedded(own: OwnMetadata) -> Packet:
    with suppress(LikewiseError):
        packet = Packet(own.packet.strip(b"\0")).rewrapped()
        for name in _LISTS:
            packet.items(name)  # raises if the property is not a list
        return packet
    return Packet(b"")


def _copy_keywords(own: OwnMetadata, packet: Packet) -> None:
    embedded = _embedded(own)
    there = {word.casefold() for word in merged([xmp.read(bytes(embedded))]).keywords}
    words = own.description.keywords
    is_current = there <= {word.casefold() for word in words}
    others = [_printable(word) for word in words if not (is_current and word.casefold() in there)]
    packet.add(SUBJECT, embedded.items(SUBJECT) * is_current + others)
    for name, (kind, mark) in HIERARCHIES.items():
        if listed := embedded.items(name) * is_current:
            packet.add(name, listed + [_joined(word.split("|"), mark) for word in others], kind)


def _fill_empty_lists(packet: Packet) -> None:
    """A list that held tags alone would hide the other lists' keywords from whoever prefers it."""
    added = packet.items(ADDED)
    lists = {name: [one for one in packet.items(name) if one not in added] for name in _LISTS}
    paths = [path.split(mark) for name, (_, mark) in HIERARCHIES.items() for path in lists[name]]
    levels = {level for path in paths for level in path}
    paths += [word.split("|") for word in lists[SUBJECT] if word not in levels]
    if not lists[SUBJECT]:
        packet.add(SUBJECT, (path[-1] for path in paths))
    for name, (kind, mark) in HIERARCHIES.items():
        if not lists[name]:
            packet.add(name, (_joined(path, mark) for path in paths), kind)


def _printable(value: object) -> str:
    """XML cannot hold control characters."""
    return "".join(c for c in str(value) if c >= " " and c not in "\ufffe\uffff")
