"""Edit some properties of an XMP packet, and keep the rest unchanged."""

from collections.abc import Callable, Iterable, Iterator
from xml.dom import Node, minidom
from xml.parsers.expat import ExpatError
from xml.sax.saxutils import escape, quoteattr

from likewise.errors import LikewiseError

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_WRAPPER = '<x:xmpmeta xmlns:x="adobe:ns:meta/">\n {}\n</x:xmpmeta>'
EMPTY = _WRAPPER.format(f'<rdf:RDF xmlns:rdf="{RDF}">\n </rdf:RDF>').encode()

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
            _detach(description, node)

    def prune(self, is_unwanted: Callable[[str, str], bool]) -> None:
        """Drop properties and their fields, at any depth, by their namespaces and bare names."""
        for element in self._root.getElementsByTagName("*"):
            for node in _named(element):
                if is_unwanted(node.namespaceURI or "", node.localName or ""):
                    _detach(element, node)

    def rewrapped(self) -> "Packet":
        """In the usual outer element. Exiv2 knows a sidecar by that, and a photo's may lack it."""
        outer = self._root.parentNode
        for name, value in outer.attributes.items() if isinstance(outer, minidom.Element) else ():
            if name.startswith("xmlns") and not self._root.hasAttribute(name):
                self._root.setAttribute(name, value)
        return Packet(_WRAPPER.format(_written(self._root)).encode())

    def _properties(self) -> Iterator[tuple[minidom.Element, minidom.Element | minidom.Attr]]:
        """Those of the picture itself, as elements or attributes, each with its description."""
        for description in self._root.childNodes:
            if isinstance(description, minidom.Element):
                yield from ((description, node) for node in _named(description))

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


def _named(parent: minidom.Element) -> list[minidom.Element | minidom.Attr]:
    """Its properties or fields, which may be written as elements or as attributes."""
    children = (node for node in parent.childNodes if isinstance(node, minidom.Element))
    nodes: list[minidom.Element | minidom.Attr] = [*parent.attributes.values(), *children]
    return [node for node in nodes if node.namespaceURI != RDF and node.prefix != "xmlns"]


def _detach(parent: minidom.Element, node: minidom.Element | minidom.Attr) -> None:
    if isinstance(node, minidom.Attr):
        parent.removeAttributeNode(node)
    else:
        parent.removeChild(node)


def _written(node: Node) -> str:
    """The library's own writer would let line breaks in attributes turn into spaces."""
    if isinstance(node, minidom.Text):
        return escape(node.data, {"\r": "&#13;"})
    if not isinstance(node, minidom.Element):
        return str(node.toxml())  # type: ignore[attr-defined]
    attributes = "".join(f" {name}={quoteattr(value)}" for name, value in node.attributes.items())
    content = "".join(map(_written, node.childNodes))
    return f"<{node.tagName}{attributes}" + (f">{content}</{node.tagName}>" if content else "/>")
