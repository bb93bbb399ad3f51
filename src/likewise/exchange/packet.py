"""An XMP packet, of which some properties are changed and all else is kept."""

from collections.abc import Iterable, Iterator
from xml.dom import Node, minidom
from xml.parsers.expat import ExpatError
from xml.sax.saxutils import escape, quoteattr

from likewise.errors import LikewiseError

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
EMPTY = f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="{RDF}">
 </rdf:RDF>
</x:xmpmeta>""".encode()

#: A namespace, and a name with its usual prefix.
Property = tuple[str, str]


class Packet:
    def __init__(self, data: bytes) -> None:
        try:
            self._document = minidom.parseString(data.strip(b"\r\n\t ") or EMPTY)
            [self._root, *_] = self._document.getElementsByTagNameNS(RDF, "RDF")
        except (ExpatError, ValueError, LookupError, RecursionError) as error:
            raise LikewiseError("it is not valid XMP") from error
        if self._document.doctype:
            raise LikewiseError("it is not valid XMP")

    def __bytes__(self) -> bytes:
        return "".join(f"{_written(node)}\n" for node in self._document.childNodes).encode()

    def names(self) -> set[tuple[str | None, str | None]]:
        """The namespace and the bare name of each property."""
        return {(node.namespaceURI, node.localName) for _, node in self._properties()}

    def items(self, name: Property) -> list[str]:
        return [text for text, _ in self._items(name)]

    def add(self, name: Property, texts: Iterable[str], kind: str = "Bag") -> None:
        there = set(self.items(name))
        for text in dict.fromkeys(text for text in texts if text not in there):
            holder = self._list(name) or self._child(self._new(name), f"rdf:{kind}")
            item = self._child(holder, f"{holder.prefix}:li" if holder.prefix else "li")
            item.appendChild(self._document.createTextNode(text))
            if kind == "Alt":
                item.setAttribute("xml:lang", "x-default")

    def remove(self, name: Property, texts: Iterable[str]) -> None:
        unwanted = set(texts)
        for text, item in self._items(name):
            if text in unwanted:
                item.parentNode.removeChild(item)  # type: ignore[union-attr]

    def put(self, name: Property, text: str, kind: str | None) -> None:
        """Give a property one value: plain, or in a list of this kind."""
        self.drop(name)
        if kind:
            self.add(name, [text], kind)
        else:
            self._new(name).appendChild(self._document.createTextNode(text))

    def drop(self, name: Property) -> None:
        for description, node in self._found(name):
            if isinstance(node, minidom.Attr):
                description.removeAttributeNode(node)
            else:
                description.removeChild(node)

    def _properties(self) -> Iterator[tuple[minidom.Element, minidom.Element | minidom.Attr]]:
        """Those of the picture itself, as elements or attributes, each with its description."""
        for description in self._root.childNodes:
            if isinstance(description, minidom.Element):
                for node in (*description.attributes.values(), *description.childNodes):
                    is_named = isinstance(node, minidom.Element | minidom.Attr)
                    if is_named and node.namespaceURI != RDF and node.prefix != "xmlns":
                        yield description, node  # type: ignore[misc]

    def _found(
        self, name: Property
    ) -> list[tuple[minidom.Element, minidom.Element | minidom.Attr]]:
        wanted = name[0], name[1].partition(":")[2]
        return [(d, n) for d, n in self._properties() if (n.namespaceURI, n.localName) == wanted]

    def _list(self, name: Property) -> minidom.Element | None:
        for _, node in self._found(name):
            if isinstance(node, minidom.Element):
                for holder in node.getElementsByTagNameNS(RDF, "*"):
                    return holder
            raise LikewiseError(f"its {name[1]} is not a list")
        return None

    def _items(self, name: Property) -> list[tuple[str, minidom.Element]]:
        items = holder.getElementsByTagNameNS(RDF, "li") if (holder := self._list(name)) else []
        return [("".join(node.nodeValue or "" for node in item.childNodes), item) for item in items]

    def _new(self, name: Property) -> minidom.Element:
        others = self._root.getElementsByTagNameNS(RDF, "Description")
        about = others[0].getAttributeNS(RDF, "about") if others else ""
        description = self._child(self._root, "rdf:Description")
        description.setAttributeNS(RDF, "rdf:about", about)
        for prefix, namespace in (("rdf", RDF), (name[1].partition(":")[0], name[0])):
            description.setAttribute(f"xmlns:{prefix}", namespace)
        self._root.appendChild(self._document.createTextNode("\n "))
        return description.appendChild(self._document.createElementNS(*name))

    def _child(self, parent: minidom.Element, name: str) -> minidom.Element:
        return parent.appendChild(self._document.createElementNS(RDF, name))


def _written(node: Node) -> str:
    """The library's own writer would let line breaks in attributes turn into spaces."""
    if isinstance(node, minidom.Text):
        return escape(node.data, {"\r": "&#13;"})
    if not isinstance(node, minidom.Element):
        return str(node.toxml())  # type: ignore[attr-defined]
    attributes = "".join(f" {name}={quoteattr(value)}" for name, value in node.attributes.items())
    content = "".join(map(_written, node.childNodes))
    return f"<{node.tagName}{attributes}" + (f">{content}</{node.tagName}>" if content else "/>")
