"""A description in EXIF."""

import re
from contextlib import suppress

import numpy as np
from PIL import ExifTags, Image

from likewise.media.describing.boilerplate import is_for_people
from likewise.media.describing.fields import Fields, as_text, degrees

Tag = ExifTags.Base

_TAGS = {
    "title": (Tag.XPTitle,),
    "caption": (Tag.ImageDescription, Tag.XPComment, Tag.XPSubject),
    "creator": (Tag.Artist, Tag.XPAuthor),
    "copyright": (Tag.Copyright,),
    "rating": (0x4746,),
    "make": (Tag.Make,),
    "model": (Tag.Model,),
    "shot": (Tag.DateTimeOriginal,),
    "offset": (Tag.OffsetTimeOriginal,),
    "fraction": (Tag.SubsecTimeOriginal,),
    "digitised": (Tag.DateTimeDigitized,),
    "modified": (Tag.DateTime,),
}
#: In Apple's maker note, the entry for the text that a Live Photo's still and clip share.
_LIVE = re.compile(rb"Apple iOS\0..MM..(?:.{12})*?\0\x11\0\x02(.{4})(.{4})", re.DOTALL)


def read(given: Image.Exif | bytes) -> Fields:
    tags = given if isinstance(given, Image.Exif) else _loaded(given)
    both = tags.get_ifd(ExifTags.IFD.Exif), tags

    def texts(*numbers: int) -> list[str]:
        return [_text(tag, ifd[tag]) for tag in numbers for ifd in both if tag in ifd]

    fields = {field: texts(*numbers) for field, numbers in _TAGS.items()}
    fields["caption"] += filter(is_for_people, texts(Tag.UserComment))
    keywords = [word for listed in texts(Tag.XPKeywords) for word in listed.split(";")]
    note = both[0].get(Tag.MakerNote)
    if isinstance(note, bytes) and (live := _LIVE.match(note)):
        length, start = map(int.from_bytes, live.groups())
        fields["identifier"] = [as_text(note[start : start + length])]
    return Fields(keywords=keywords or None, position=_position(tags), **fields)


def _position(tags: Image.Exif) -> list[float]:
    """The tags 1 to 4 are north or south, the latitude, east or west, and the longitude."""
    with suppress(Exception):  # whatever is wrong here, the rest stands
        gps = tags.get_ifd(ExifTags.IFD.GPSInfo)
        return [degrees(np.ravel(gps[tag]), as_text(gps.get(tag - 1, ""))) for tag in (2, 4)]
    return []


def _loaded(block: bytes) -> Image.Exif:
    """Each container has a header of its own before the TIFF structure."""
    start = re.search(rb"II\*\0|MM\0\*", block)
    (tags := Image.Exif()).load(block[start.start() :] if start else b"")
    return tags


def _text(tag: int, value: object) -> str:
    """Pillow gives text, bytes or numbers, by the type that the file claims for the tag."""
    if Tag.XPTitle <= tag <= Tag.XPSubject:
        return _windows_text(value)
    value = value.encode("latin-1", "replace") if isinstance(value, str) else value
    if tag == Tag.UserComment and isinstance(value, bytes):
        return _comment(value)
    return as_text(value)


def _windows_text(value: object) -> str:
    """Windows writes UTF-16 as a list of bytes. A value of any other type counts as none."""
    with suppress(TypeError, ValueError):
        if isinstance(value, bytes | tuple):
            return bytes(value).decode("utf-16-le", "ignore")
    return ""


def _comment(data: bytes) -> str:
    """Its first eight bytes name its encoding, but not the order of the bytes in UTF-16."""
    kind, text = data[:8].rstrip(b"\0 ").upper(), data[8:]
    if kind == b"UNICODE":
        # The high bytes are those that vary least.
        is_big = text[:2] == b"\xfe\xff" or len({*text[::2]}) < len({*text[1::2]})
        return text.decode("utf-16-be" if is_big else "utf-16-le", "ignore").lstrip("\ufeff")
    return as_text(text if kind in (b"ASCII", b"") else data)
