"""The XMP, IPTC and EXIF within a file."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from PIL import ExifTags, Image, IptcImagePlugin

from likewise.media.describing import xmp
from likewise.media.describing.fields import Fields, as_text
from likewise.media.formats import DECODERS, RAW_SUFFIXES, VIDEO_SUFFIXES, suffix

Tag = ExifTags.Base
Readers = Iterator[Callable[[], Fields]]

#: Of a file that Pillow cannot open, so many bytes are searched at each end.
SEARCHED = 1 << 20
#: Where a TIFF structure starts: in most RAW files, in CR3's boxes, MRW's, and a JPEG preview.
_TIFF = re.compile(rb"(?:\A|CMT[12]|Exif\0\0|\0TTW....)(II|MM)", re.DOTALL)
_EXIF = {
    "title": (Tag.XPTitle,),
    "caption": (Tag.ImageDescription, Tag.XPComment, Tag.XPSubject),
    "creator": (Tag.Artist, Tag.XPAuthor),
    "rating": (0x4746,),
    "make": (Tag.Make,),
    "model": (Tag.Model,),
    "shot": (Tag.DateTimeOriginal,),
    "digitised": (Tag.DateTimeDigitized,),
    "modified": (Tag.DateTime,),
}
#: The numbers of the data sets in IPTC's application record.
_IPTC = {
    "title": (5, 105),
    "caption": (120, 105),
    "keywords": (25,),
    "place": (92, 90, 95, 101),
    "creator": (80,),
}
_IPTC_DATES = {"created": (55, 60), "digitised": (62, 63)}


def of_picture(path: Path) -> Readers:
    with path.open("rb") as file, Image.open(file, formats=DECODERS) as image:
        if packet := _picture_packet(image, file):
            yield partial(xmp.read, packet, embedded=True)
        yield partial(_iptc, image)
        yield lambda: _exif(image.getexif())


def of_container(path: Path) -> Readers:
    """A camera RAW file or a video."""
    with path.open("rb") as file:
        if packet := _packet(file):
            yield partial(xmp.read, packet, embedded=True)
        file.seek(0)
        head = file.read(SEARCHED)
        for match in list(_TIFF.finditer(head))[:4]:
            yield partial(_of_tiff, path, match.start(1))


def packet_of(path: Path) -> bytes:
    """A file's XMP. It is empty if there is none that can be read."""
    with suppress(Exception), path.open("rb") as file:  # each parser has errors of its own
        if suffix(path.name) in RAW_SUFFIXES | VIDEO_SUFFIXES:
            return _packet(file) or b""
        with Image.open(file, formats=DECODERS) as image:
            return _picture_packet(image, file) or b""
    return b""


def _picture_packet(image: Image.Image, file: Any) -> bytes | None:
    """A PNG's may follow its pixels."""
    return image.info.get("xmp") or (_packet(file) if image.format == "PNG" else None)


def _packet(file: Any) -> bytes | None:
    for start in dict.fromkeys((0, max(file.seek(0, io.SEEK_END) - SEARCHED, 0))):
        file.seek(start)
        _, opening, rest = file.read(SEARCHED).partition(b"<x:xmpmeta")
        if (end := rest.find(closing := b"</x:xmpmeta>")) >= 0:
            return bytes(opening + rest[:end] + closing)
    return None


def _of_tiff(path: Path, start: int) -> Fields:
    """Olympus and Panasonic change TIFF's signature, and nothing else."""
    with path.open("rb") as file:
        file.seek(start)
        data, exif = file.read(SEARCHED), Image.Exif()
        if start == 0 and data[2:4] in (b"*\0", b"\0*"):  # its tags may lie anywhere
            file.seek(0)
            exif.load_from_fp(file)
        else:
            exif.load((b"II*\0" if data[:2] == b"II" else b"MM\0*") + data[4:])
        return _exif(exif)


def _exif(exif: Image.Exif) -> Fields:
    both = exif.get_ifd(ExifTags.IFD.Exif), exif

    def texts(*tags: int) -> list[str]:
        return [_exif_text(tag, ifd[tag]) for tag in tags for ifd in both if tag in ifd]

    keywords = [word for listed in texts(Tag.XPKeywords) for word in listed.split(";")]
    return Fields(keywords=keywords or None, **{f: texts(*tags) for f, tags in _EXIF.items()})


def _exif_text(tag: int, value: Any) -> str:
    if Tag.XPTitle <= tag <= Tag.XPSubject:
        return bytes(value).decode("utf-16-le", "ignore")
    return as_text(value.encode("latin-1", "replace") if isinstance(value, str) else value)


def _iptc(image: Any) -> Fields:
    found = IptcImagePlugin.getiptcinfo(image) or {}

    def texts(*numbers: int) -> list[str]:
        values = (found.get((2, number)) or [] for number in numbers)
        return [
            as_text(v) for one in values for v in (one if isinstance(one, list) else [one]) if v
        ]

    fields = {field: texts(*numbers) for field, numbers in _IPTC.items()}
    fields |= {
        f: [" ".join(texts(day, hour))] for f, (day, hour) in _IPTC_DATES.items() if texts(day)
    }
    return Fields(**{field: values for field, values in fields.items() if values})
