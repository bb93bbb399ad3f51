"""A description in XMP, as Lightroom, digiKam, darktable and Windows write it."""

import re
from collections import defaultdict
from xml.etree.ElementTree import Element, fromstring

from likewise.media.describing.boilerplate import is_for_people
from likewise.media.describing.fields import Fields, degrees

RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
DC = "{http://purl.org/dc/elements/1.1/}"
XMP = "{http://ns.adobe.com/xap/1.0/}"
EXIF = "{http://ns.adobe.com/exif/1.0/}"
TIFF = "{http://ns.adobe.com/tiff/1.0/}"
PHOTOSHOP = "{http://ns.adobe.com/photoshop/1.0/}"
LIGHTROOM = "{http://ns.adobe.com/lightroom/1.0/}"
DIGIKAM = "{http://www.digikam.org/ns/1.0/}"
IPTC = "{http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/}"
IPTC_EXTENSION = "{http://iptc.org/std/Iptc4xmpExt/2008-02-29/}"
REGIONS = "{http://www.metadataworkinggroup.com/schemas/regions/}"
WINDOWS_REGION = "{http://ns.microsoft.com/photo/1.2/t/Region#}"
LIKEWISE = "{urn:likewise:xmp:1.0/}"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"

_PROPERTIES = {
    "title": (f"{DC}title", f"{PHOTOSHOP}Headline"),
    "caption": (f"{DC}description", f"{TIFF}ImageDescription", f"{PHOTOSHOP}Headline"),
    "people": (
        f"{IPTC_EXTENSION}PersonInImage",
        f"{REGIONS}Name",
        f"{WINDOWS_REGION}PersonDisplayName",
    ),
    "place": (f"{IPTC}Location", f"{PHOTOSHOP}City", f"{PHOTOSHOP}State", f"{PHOTOSHOP}Country"),
    "creator": (f"{DC}creator", f"{TIFF}Artist"),
    "credit": (f"{PHOTOSHOP}Credit",),
    "copyright": (f"{DC}rights", f"{TIFF}Copyright"),
    "rating": (f"{XMP}Rating",),
    "make": (f"{TIFF}Make",),
    "model": (f"{TIFF}Model",),
    "digitised": (f"{XMP}CreateDate", f"{EXIF}DateTimeDigitized"),
    "modified": (f"{XMP}ModifyDate", f"{TIFF}DateTime"),
}
_DATES = f"{EXIF}DateTimeOriginal", f"{PHOTOSHOP}DateCreated", f"{IPTC}DateCreated"
_POSITION = f"{EXIF}GPSLatitude", f"{EXIF}GPSLongitude"
#: The lists of keywords, and the separator between a keyword's levels in each.
_KEYWORDS = {f"{DC}subject": "|", f"{LIGHTROOM}hierarchicalSubject": "|", f"{DIGIKAM}TagsList": "/"}


def read(packet: bytes, *, embedded: bool = False) -> Fields:
    """A sidecar's date is a correction, so it overrides the camera's. An embedded one does not."""
    root = fromstring(packet.strip(b"\0 \t\r\n") if embedded else packet.lstrip())
    found = defaultdict[str, list[str]](list)
    for element in root.iter():
        found[element.tag] += _values(element)
        for name, value in element.items():
            found[name].append(value)
    fields = {f: [v for name in names for v in found[name]] for f, names in _PROPERTIES.items()}
    fields["created" if embedded else "corrected"] = [v for name in _DATES for v in found[name]]
    fields["caption"] += filter(is_for_people, found[f"{EXIF}UserComment"])
    # Keywords that Likewise exported are skipped, so that its guesses are not read back as facts.
    added = {*found[f"{LIKEWISE}Added"]}
    if found.keys() & _KEYWORDS:
        paths = [(path, mark) for name, mark in _KEYWORDS.items() for path in found[name]]
        levels = [level for path, mark in paths if path not in added for level in path.split(mark)]
        if not added or any(map(str.strip, levels)):
            fields["keywords"] = levels
    # The side is a letter at the end, a sign, or a property of its own.
    angles = (" ".join(found[name][:1] + found[f"{name}Ref"][:1]) for name in _POSITION)
    position = [degrees(its, text) for text in angles if (its := _numbers(text))]
    return Fields(position=position * (len(position) == 2), **fields)


def _numbers(text: str) -> list[float]:
    """Some programs copy EXIF's fractions: "43/1 39/1 1152/100"."""
    found = re.findall(r"(\d*\.?\d+)(?:/(\d+))?", text)
    return [float(above) / (int(below or 1) or 1) for above, below in found]


def _values(element: Element) -> list[str]:
    """A property's text, or the items of its list, the default language first."""
    items = sorted(element.iterfind(f"*/{RDF}li"), key=lambda i: i.get(_LANGUAGE) != "x-default")
    return [item.text or "" for item in items or [element]]
