"""Change the keywords in an XMP packet, and nothing else."""

from collections.abc import Collection
from xml.dom import minidom
from xml.parsers.expat import ExpatError

from likewise.errors import LikewiseError

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
SUBJECT = "http://purl.org/dc/elements/1.1/", "dc:subject"
#: The keywords that Likewise added. It never takes away any other.
ADDED = "urn:likewise:xmp:1.0/", "likewise:Added"
#: Where a packet has one of these, its program reads that in place of the subject.
RIVALS = (
    ("http://ns.adobe.com/lightroom/1.0/", "lr:hierarchicalSubject"),
    ("http://www.digikam.org/ns/1.0/", "digiKam:TagsList"),
)
EMPTY = f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="{RDF}">
 </rdf:RDF>
</x:xmpmeta>""".encode()

Property = tuple[str, str]


def with_keywords(packet: bytes, add: Collection[str], remove: Collection[str]) -> bytes | None:
    """None if there is nothing to change."""
    try:
        document = minidom.parseString(packet.strip(b"\r\n\t ") or EMPTY)
        [root, *_] = document.getElementsByTagNameNS(RDF, "RDF")
        before = document.toxml()
    except (ExpatError, ValueError, LookupError, RecursionError) as error:
        raise LikewiseError("it is not valid XMP") from error
    if document.doctype:
        raise LikewiseError("it is not valid XMP")
    new = [word for word in add if word not in _items(root, SUBJECT)]
    gone = [word for word in remove if word in _items(root, ADDED)]
    for name in (SUBJECT, ADDED, *(rival for rival in RIVALS if _list(root, rival))):
        items = _items(root, name)
        for word in items.keys() & gone:
            items[word].parentNode.removeChild(items[word])  # type: ignore[union-attr]
        for word in (word for word in new if word not in items):
            holder = _list(root, name) or _new_list(document, root, name)
            item = document.createElementNS(RDF, f"{holder.prefix}:li" if holder.prefix else "li")
            holder.appendChild(item).appendChild(document.createTextNode(word))
    if document.toxml() == before:
        return None
    return "\n".join([*(node.toxml() for node in document.childNodes), ""]).encode()


def _list(root: minidom.Element, name: Property) -> minidom.Element | None:
    """The bag or sequence of a property of the picture itself."""
    for found in root.getElementsByTagNameNS(name[0], name[1].partition(":")[2]):
        if found.parentNode and found.parentNode.parentNode is root:
            if holders := [*found.getElementsByTagNameNS(RDF, "*")]:
                return holders[0]
            raise LikewiseError(f"its {name[1]} is not a list")
    return None


def _items(root: minidom.Element, name: Property) -> dict[str, minidom.Element]:
    items = holder.getElementsByTagNameNS(RDF, "li") if (holder := _list(root, name)) else []
    return {"".join(node.nodeValue or "" for node in item.childNodes): item for item in items}


def _new_list(document: minidom.Document, root: minidom.Element, name: Property) -> minidom.Element:
    others = root.getElementsByTagNameNS(RDF, "Description")
    description = root.appendChild(document.createElementNS(RDF, "rdf:Description"))
    description.setAttribute("xmlns:rdf", RDF)
    description.setAttribute("rdf:about", others[0].getAttributeNS(RDF, "about") if others else "")
    description.setAttribute(f"xmlns:{name[1].partition(':')[0]}", name[0])
    root.appendChild(document.createTextNode("\n "))
    holder = description.appendChild(document.createElementNS(*name))
    return holder.appendChild(document.createElementNS(RDF, "rdf:Bag"))
