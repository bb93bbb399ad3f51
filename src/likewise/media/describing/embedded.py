"""The XMP, IPTC and EXIF within a file, and the text of a PNG or a GIF."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from PIL import Image
from PIL.ImageFile import ImageFile

from likewise.common import limits
from likewise.media import containers
from likewise.media.describing import exif, iptc, xmp
from likewise.media.describing.boilerplate import is_for_people
from likewise.media.describing.fields import Fields, as_text
from likewise.media.formats import DECODERS, is_raw, is_video

#: Each block's kind, and a function that gives what that kind's reader takes. It is called late,
#: so that damage affects one block.
Blocks = Iterator[tuple[str, Callable[[], Any]]]

#: Of a file that Pillow cannot open, so many bytes are searched at each end.
SEARCHED = 1 << 20
#: Where a TIFF structure starts: in most RAW files, in CR3's boxes, MRW's, and a JPEG preview.
_TIFF = re.compile(rb"(?:\A|CMT[12]|Exif\0\0|\0TTW....)(II|MM)", re.DOTALL)
#: How a section of a JPEG XL file is called, and how one of a JPEG 2000 file starts.
_SECTIONS = {b"xml ": "xmp", b"Exif": "exif"}
_UUIDS = {
    bytes.fromhex("be7acfcb97a942e89c71999491e3afac"): "xmp",
    bytes.fromhex("33c7a4d2b81d4723a0baf1a3e097ad38"): "iptc",
    b"JpgTiffExif->JP2": "exif",
}
_PHOTOSHOP = {1060: "xmp", 1028: "iptc", 1058: "exif"}
_TEXT = {
    "title": ("title",),
    "caption": ("description", "caption"),
    "creator": ("author",),
    "copyright": ("copyright",),
    "created": ("creation time",),
}


def read(path: Path) -> list[Fields]:
    """XMP comes first, then IPTC, EXIF and plain text. A damaged source counts as none."""
    found: dict[str, list[Fields]] = {kind: [] for kind in _READERS}
    with suppress(Exception):  # each parser has errors of its own
        for kind, content in _blocks(path):
            with suppress(Exception):
                found[kind].append(_READERS[kind](content()))
    return [fields for some in found.values() for fields in some]


def packet_of(path: Path) -> bytes:
    """A file's XMP. It is empty if there is none that can be read."""
    with suppress(Exception):
        return bytes(next(content for kind, content in _blocks(path) if kind == "xmp")())
    return b""


def ends(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        for start in dict.fromkeys((0, max(file.seek(0, io.SEEK_END) - SEARCHED, 0))):
            file.seek(start)
            yield file.read(SEARCHED)


def _blocks(path: Path) -> Blocks:
    with path.open("rb") as file:
        if file.read(8) in (containers.JPEG_XL, containers.JPEG_2000):
            yield from _of_sections(path.read_bytes())
        elif is_raw(path.name) or is_video(path.name):
            yield from _searched(path)
            for match in list(_TIFF.finditer(next(ends(path))))[:4]:
                yield from _of_tiff(file, match.start(1))
        else:
            with Image.open(file, formats=DECODERS) as image:
                if image.format in ("PNG", "GIF") and not image.info.get("xmp"):
                    yield from _searched(path)
                yield from _of_image(image)


def _of_image(image: ImageFile) -> Blocks:
    from PIL.PngImagePlugin import PngImageFile
    from PIL.PsdImagePlugin import PsdImageFile

    if packet := image.info.get("xmp"):
        yield "xmp", lambda: packet
    if isinstance(image, PsdImageFile):
        blocks = ((_PHOTOSHOP.get(number), data) for number, _, data in image.resources)
        yield from ((kind, partial(bytes, data)) for kind, data in blocks if kind)
    yield "iptc", lambda: image
    yield "exif", image.getexif
    if image.format == "GIF":
        yield "text", lambda: {"comment": as_text(image.info["comment"])}
    elif isinstance(image, PngImageFile):
        yield "text", lambda: image.text
        # ImageMagick and ExifTool write other metadata in hexadecimal, below three lines of header.
        for kind in ("xmp", "iptc"):
            if profile := image.text.get(f"Raw profile type {kind}"):
                yield kind, partial(bytes.fromhex, profile.split("\n", 3)[3])


def _of_sections(data: bytes) -> Blocks:
    import imagecodecs

    for name, content in containers.sections(data):
        if name == b"uuid" and (kind := _UUIDS.get(bytes(content[:16]))):
            yield kind, partial(bytes, content[16:])
        elif kind := _SECTIONS.get(name):
            yield kind, partial(bytes, content)
        elif name == b"brob" and (kind := _SECTIONS.get(bytes(content[:4]))):
            yield kind, partial(imagecodecs.brotli_decode, content[4:], out=limits.SIDECAR_BYTES)


def _searched(path: Path) -> Blocks:
    for data in ends(path):
        _, opening, rest = data.partition(b"<x:xmpmeta")
        if (end := rest.find(closing := b"</x:xmpmeta>")) >= 0:
            yield "xmp", partial(bytes, opening + rest[:end] + closing)
            return


def _of_tiff(file: BinaryIO, start: int) -> Blocks:
    """Olympus and Panasonic change TIFF's signature, and nothing else."""

    def tags() -> Image.Exif:
        file.seek(start)
        data, found = file.read(SEARCHED), Image.Exif()
        if start == 0 and data[2:4] in (b"*\0", b"\0*"):  # its tags may lie anywhere
            file.seek(0)
            found.load_from_fp(file)
        else:
            found.load((b"II*\0" if data[:2] == b"II" else b"MM\0*") + data[4:])
        return found

    yield "exif", tags


def _text(given: dict[str, str]) -> Fields:
    texts = {key.lower(): value for key, value in given.items()}
    fields = {field: [texts[key] for key in keys if key in texts] for field, keys in _TEXT.items()}
    fields["caption"] += filter(is_for_people, [texts.get("comment", "")])
    keywords = re.split("[,;]", texts["keywords"]) if "keywords" in texts else None
    return Fields(keywords=keywords, position=(), **fields)


_READERS: dict[str, Callable[[Any], Fields]] = {
    "xmp": partial(xmp.read, embedded=True),
    "iptc": iptc.read,
    "exif": exif.read,
    "text": _text,
}
