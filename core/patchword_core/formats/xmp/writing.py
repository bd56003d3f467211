"""Changing an XMP packet's keywords and properties, with all else in it left as it is."""

from collections.abc import Iterator, Sequence
from collections.abc import Set as AbstractSet
from typing import Literal

from lxml import etree

from patchword_core.errors import UnreadableFile
from patchword_core.formats.xmp.keyword_lists import XMP_LISTS, KeywordLists, edited
from patchword_core.formats.xmp.parsing import LANGUAGE, NAMESPACES, parse_xml, qualified

EMPTY_PACKET = f"""<?xml version="1.0" encoding="UTF-8"?>
<x:xmpmeta xmlns:x="{NAMESPACES["x"]}" x:xmptk="Patchword XMP 2">
 <rdf:RDF xmlns:rdf="{NAMESPACES["rdf"]}">
  <rdf:Description rdf:about="" xmlns:dc="{NAMESPACES["dc"]}" xmlns:lr="{NAMESPACES["lr"]}"/>
 </rdf:RDF>
</x:xmpmeta>
""".encode()

# How a property holds its values: alone, in a set, in order, or as the default language.
Container = Literal["text", "Bag", "Seq", "Alt"]

_ARRAYS = (qualified("rdf:Bag"), qualified("rdf:Seq"), qualified("rdf:Alt"))
_ITEM = qualified("rdf:li")
_RDF = qualified("rdf:")


class NotXmp(UnreadableFile):
    """Well-formed XML that describes nothing."""


class Packet:
    """A parsed XMP packet. Raises UnreadableFile for what cannot be edited safely."""

    def __init__(self, data: bytes) -> None:
        self.tree = parse_xml(data)
        self._declared = b"<?xml " in data[:10]
        rdf = next(self.tree.getroot().iter(qualified("rdf:RDF")), None)
        if rdf is None:
            raise NotXmp("The file is XML, but not XMP.")
        self._rdf = rdf

    def lists(self) -> KeywordLists:
        lists = {}
        for name, kind in XMP_LISTS.items() if self.properties() else ():
            if kind.text:
                if (items := kind.text.split(self.text(name))) is not None:
                    lists[name] = items
            elif arrays := self._arrays(name):
                lists[name] = [_text(item) for one in arrays for item in one.iterchildren(_ITEM)]
        return lists

    def add(self, items: KeywordLists) -> None:
        for name, texts in items.items():
            if form := XMP_LISTS[name].text:
                self.assign(name, [form.join(edited(self.lists().get(name, ()), added=texts))])
                continue
            # Where a list is given twice, readers differ in which one they take.
            for array in self._arrays(name) or [_append(self._new(name), "rdf:Bag")]:
                _extend(array, texts)

    def remove(self, items: KeywordLists) -> None:
        for name, texts in items.items():
            if form := XMP_LISTS[name].text:
                self.assign(name, [form.join(edited(self.lists().get(name, ()), removed=texts))])
                continue
            for array in self._arrays(name):
                for item in list(array.iterchildren(_ITEM)):
                    if _text(item) in texts:
                        _detach(item)
                holder = array.getparent()
                if holder is not None and len(array) == 0:
                    _detach(holder)

    def properties(self) -> set[str]:
        """The qualified names of the top-level properties."""
        return {tag for description in self._descriptions() for tag in _properties(description)}

    def text(self, name: str) -> str:
        """All the text in a property; empty if it is missing or blank."""
        tag = qualified(name)
        return "".join(
            description.get(tag, "") + "".join(map(_text, description.iterchildren(tag)))
            for description in self._descriptions()
        ).strip()

    def assign(self, name: str, values: Sequence[str], container: Container = "text") -> None:
        """Replace a property. With no values but empty ones, delete it."""
        for description in self._descriptions():
            _delete(description, qualified(name))
        if not any(values):
            return
        holder = self._new(name)
        if container == "text":
            holder.text = values[0]
            return
        array = _append(holder, f"rdf:{container}")
        for value in values[:1] if container == "Alt" else values:
            item = _append(array, "rdf:li")
            item.text = value
            if container == "Alt":
                item.set(LANGUAGE, "x-default")

    def adopt(self, other: "Packet", tags: AbstractSet[str]) -> None:
        """Copy those of `other`'s properties that are among `tags` and missing here."""
        wanted = tags - self.properties()
        for description in other._descriptions():
            # Serialising keeps the prefixes that were declared further out.
            copy = etree.fromstring(etree.tostring(description, with_tail=False))
            for tag in _properties(copy) - wanted:
                _delete(copy, tag)
            if found := _properties(copy):
                wanted -= found
                copy.attrib.pop("about", "")
                copy.set(qualified("rdf:about"), "")
                _attach(self._rdf, copy)

    def size_of(self, tag: str) -> int:
        """About how many characters a property takes."""
        return sum(
            len(description.get(tag, ""))
            + sum(len(etree.tostring(child)) for child in description.iterchildren(tag))
            for description in self._descriptions()
        )

    def to_bytes(self) -> bytes:
        declaration = b'<?xml version="1.0" encoding="UTF-8"?>\n' if self._declared else b""
        return declaration + etree.tostring(self.tree, encoding="utf-8") + b"\n"

    def _descriptions(self) -> Iterator[etree._Element]:
        return self._rdf.iterchildren(etree.Element)

    def _arrays(self, name: str) -> list[etree._Element]:
        """The list's arrays. A keyword given as a lone value becomes an array of one."""
        tag, arrays = qualified(name), []
        # Microsoft's namespace is written both with and without its last slash.
        tags = (tag, tag.replace("/}", "}")) if name.startswith("MicrosoftPhoto:") else (tag,)
        for description in self._descriptions():
            if (value := description.get(tag)) is not None:
                del description.attrib[tag]
                _append(description, name).text = value
            arrays += [_array_of(holder, name) for holder in description.iterchildren(*tags)]
        return arrays

    def _new(self, name: str) -> etree._Element:
        description = self._rdf.find(qualified("rdf:Description"))
        if description is None:
            description = _append(self._rdf, "rdf:Description")
            description.set(qualified("rdf:about"), "")
        return _append(description, name)


def _properties(description: etree._Element) -> set[str]:
    children = (child.tag for child in description.iterchildren(etree.Element))
    tags = map(str, (*description.attrib, *children))
    return {tag for tag in tags if tag[0] == "{" and tag != LANGUAGE and not tag.startswith(_RDF)}


def _delete(description: etree._Element, tag: str) -> None:
    description.attrib.pop(tag, "")
    for child in list(description.iterchildren(tag)):
        _detach(child)


def _array_of(holder: etree._Element, name: str) -> etree._Element:
    for child in holder:
        if child.tag in _ARRAYS:
            return child
    if len(holder) or any(str(key).startswith(_RDF) for key in holder.attrib):
        raise UnreadableFile(f"Its {name} is not a plain list, so it cannot be edited safely.")
    value, holder.text = _text(holder), None
    array = _append(holder, "rdf:Bag")
    if value:
        _append(array, "rdf:li").text = value
    return array


def _append(parent: etree._Element, name: str) -> etree._Element:
    prefix = name.partition(":")[0]
    declared = NAMESPACES[prefix] in parent.nsmap.values()
    child = etree.Element(qualified(name), None, {} if declared else {prefix: NAMESPACES[prefix]})
    _attach(parent, child)
    return child


def _extend(array: etree._Element, texts: Sequence[str]) -> None:
    """Add items to an array. All but the first are indented like the one before."""
    if not texts:
        return
    last = _append(array, "rdf:li")
    last.text, between, after = texts[0], _space_before(last), last.tail
    for text in texts[1:]:
        last.tail, last = between, etree.SubElement(array, _ITEM)
        last.text = text
    last.tail = after


def _attach(parent: etree._Element, child: etree._Element) -> None:
    """Make `child` the last one, indented like its siblings."""
    outer = _space_before(parent)
    last = parent[-1] if len(parent) else None
    parent.append(child)
    if last is None:
        parent.text, child.tail = outer + " ", outer
    else:
        last.tail, child.tail = _space_before(last), last.tail


def _detach(element: etree._Element) -> None:
    parent, previous = element.getparent(), element.getprevious()
    assert parent is not None
    if previous is None:
        parent.text = element.tail
    else:
        previous.tail = element.tail
    parent.remove(element)


def _space_before(element: etree._Element) -> str:
    previous, parent = element.getprevious(), element.getparent()
    before = previous.tail if previous is not None else None if parent is None else parent.text
    return "\n" + before.rpartition("\n")[2] if before and before.isspace() else "\n"


def _text(element: etree._Element) -> str:
    return "".join(map(str, element.itertext())).strip()
