"""A description in IPTC's application record."""

import re
from collections import defaultdict
from collections.abc import Iterator

from PIL import IptcImagePlugin
from PIL.ImageFile import ImageFile

from likewise.media.describing.fields import Fields, as_text

#: The numbers of its data sets.
_SETS = {
    "title": (5, 105),
    "caption": (120, 105),
    "keywords": (25,),
    "place": (92, 90, 95, 101),
    "creator": (80,),
}
_DATES = {"created": (55, 60), "digitised": (62, 63)}
_HEADER = re.compile(rb"\x1c([\x01-\x09])(.)([\0-\x7f].)", re.DOTALL)


def read(given: ImageFile | bytes) -> Fields:
    """From a picture that Pillow has opened, or from the record's bytes."""
    found = defaultdict[int, list[str]](list)
    for number, value in _of_bytes(given) if isinstance(given, bytes) else _of_image(given):
        found[number].append(as_text(value))
    fields = {field: [t for n in numbers for t in found[n]] for field, numbers in _SETS.items()}
    fields |= {f: [" ".join(found[day] + found[hour])] for f, (day, hour) in _DATES.items()}
    return Fields(position=(), **{field: values for field, values in fields.items() if any(values)})


def _of_image(image: ImageFile) -> Iterator[tuple[int, bytes]]:
    for (record, number), values in (IptcImagePlugin.getiptcinfo(image) or {}).items():
        listed = values if isinstance(values, list) else [values]
        yield from ((number, value) for value in listed if value and record == 2)


def _of_bytes(data: bytes) -> Iterator[tuple[int, bytes]]:
    start = 0
    while header := _HEADER.search(data, start):
        start = header.end() + int.from_bytes(header[3])
        if header[1] == b"\2":
            yield ord(header[2]), data[header.end() : start]
