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
    "credit": (110,),
    "copyright": (116,),
}
_DATES = {"created": (55, 60), "digitised": (62, 63)}
#: The data set by which the envelope record declares UTF-8.
_UTF_8 = 1, 90, b"\x1b%G"
_HEADER = re.compile(rb"\x1c([\x01-\x09])(.)([\0-\x7f].)", re.DOTALL)


def read(given: ImageFile | bytes) -> Fields:
    """From a picture that Pillow has opened, or from the record's bytes."""
    found = defaultdict[int, list[str]](list)
    data_sets = list(_of_bytes(given) if isinstance(given, bytes) else _of_image(given))
    is_utf_8 = _UTF_8 in data_sets
    for record, number, value in data_sets:
        if record == 2:  # a limit in bytes may have cut the last letter in half
            found[number].append(value.decode(errors="ignore") if is_utf_8 else as_text(value))
    fields = {field: [t for n in numbers for t in found[n]] for field, numbers in _SETS.items()}
    fields |= {f: [" ".join(found[day] + found[hour])] for f, (day, hour) in _DATES.items()}
    return Fields(position=(), **{field: values for field, values in fields.items() if any(values)})


def _of_image(image: ImageFile) -> Iterator[tuple[int, int, bytes]]:
    for (record, number), values in (IptcImagePlugin.getiptcinfo(image) or {}).items():
        listed = values if isinstance(values, list) else [values]
        yield from ((record, number, value) for value in listed if value)


def _of_bytes(data: bytes) -> Iterator[tuple[int, int, bytes]]:
    start = 0
    while header := _HEADER.search(data, start):
        start = header.end() + int.from_bytes(header[3])
        yield ord(header[1]), ord(header[2]), data[header.end() : start]
