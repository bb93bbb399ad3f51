"""Tags as keywords in XMP, written so that they hide nothing that a photo says of itself."""

from collections.abc import Callable, Collection
from contextlib import suppress
from typing import NamedTuple

from likewise.errors import LikewiseError
from likewise.exchange.packet import Packet
from likewise.media.describing import xmp
from likewise.media.describing.fields import merged
from likewise.records import Description

_DC, _XMP, _EXIF = (name.strip("{}") for name in (xmp.DC, xmp.XMP, xmp.EXIF))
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
#: In a sidecar, a date would overrule the camera's.
_DATES = (
    (_EXIF, "exif:DateTimeOriginal"),
    (_XMP, "xmp:CreateDate"),
    (xmp.PHOTOSHOP.strip("{}"), "photoshop:DateCreated"),
    (xmp.IPTC.strip("{}"), "Iptc4xmpCore:DateCreated"),
)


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
    before, added = bytes(packet), packet.items(ADDED)
    gone = {*remove} & {*added}
    if not (add or gone):
        return None
    if xmp.read(before).keywords is None:
        is_bare = packet.names() <= {(space, name.partition(":")[2]) for space, name in _LISTS}
        if is_bare:
            packet = _new_sidecar(own())
        else:
            _copy_keywords(own(), packet)
        add = [*(word for word in added if word not in gone), *add]
    _fill_empty_lists(packet)
    there = {*packet.items(SUBJECT)} - {*packet.items(ADDED)}
    new = [word for word in add if word not in there]
    for name in _LISTS:
        packet.remove(name, gone - there)
        packet.add(name, new, HIERARCHIES.get(name, ("Bag",))[0])
    after = bytes(Packet(bytes(packet)))  # reading puts attributes in one order
    return None if after == before else after


def _new_sidecar(own: OwnMetadata) -> Packet:
    packet = _embedded(own)
    for name in _DATES:
        packet.drop(name)
    for space, bare in packet.names():  # where it was taken stays in the photo alone
        if space and bare and bare.upper().startswith("GPS"):
            packet.drop((space, f":{bare}"))
    said = merged([xmp.read(bytes(packet))])
    for field, (name, kind) in _FIELDS.items():
        if (value := getattr(own.description, field)) not in (None, getattr(said, field)):
            packet.put(name, _printable(value), kind)
    _copy_keywords(own, packet)
    return packet


def _embedded(own: OwnMetadata) -> Packet:
    with suppress(LikewiseError):
        packet = Packet(own.packet.strip(b"\0"))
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
    for name in (SUBJECT, *HIERARCHIES):
        if (listed := embedded.items(name) * is_current) or name == SUBJECT:
            packet.add(name, listed + others, HIERARCHIES.get(name, ("Bag",))[0])


def _fill_empty_lists(packet: Packet) -> None:
    """A list that held tags alone would hide the other lists' keywords from whoever prefers it."""
    added = packet.items(ADDED)
    lists = {name: [one for one in packet.items(name) if one not in added] for name in _LISTS}
    paths = [path.split(mark) for name, (_, mark) in HIERARCHIES.items() for path in lists[name]]
    levels = {level for path in paths for level in path}
    paths += [[word] for word in lists[SUBJECT] if word not in levels]
    if not lists[SUBJECT]:
        packet.add(SUBJECT, (path[-1] for path in paths))
    for name, (kind, mark) in HIERARCHIES.items():
        if not lists[name]:
            packet.add(name, map(mark.join, paths), kind)


def _printable(value: object) -> str:
    """XML cannot hold control characters."""
    return "".join(c for c in str(value) if c >= " " and c not in "\ufffe\uffff")
