"""Adding keywords to an XMP packet and removing them, with all else in it left as it is."""

from lxml import etree

from patchword_core.errors import UnreadableFile
from patchword_core.files.xmp.keyword_lists import LIST_NAMES, KeywordLists
from patchword_core.files.xmp.parsing import NAMESPACES, parse_xml

EMPTY_PACKET = f"""<?xml version="1.0" encoding="UTF-8"?>
<x:xmpmeta xmlns:x="{NAMESPACES["x"]}" x:xmptk="Patchword">
 <rdf:RDF xmlns:rdf="{NAMESPACES["rdf"]}">
  <rdf:Description rdf:about="" xmlns:dc="{NAMESPACES["dc"]}" xmlns:lr="{NAMESPACES["lr"]}"/>
 </rdf:RDF>
</x:xmpmeta>
""".encode()


def _tag(name: str) -> str:
    prefix, local = name.split(":")
    return f"{{{NAMESPACES[prefix]}}}{local}"


_ARRAYS = (_tag("rdf:Bag"), _tag("rdf:Seq"), _tag("rdf:Alt"))
_ITEM = _tag("rdf:li")


class Packet:
    """Raises UnreadableFile for what cannot be edited safely."""

    def __init__(self, data: bytes) -> None:
        self.tree = parse_xml(data)
        self._declared = b"<?xml " in data[:10]
        rdf = next(self.tree.getroot().iter(_tag("rdf:RDF")), None)
        if rdf is None:
            raise UnreadableFile("The file is XML, but not XMP.")
        self._rdf = rdf

    def lists(self) -> KeywordLists:
        arrays = {name: self._arrays(name) for name in LIST_NAMES}
        return {
            name: [_text(item) for array in found for item in array.iterchildren(_ITEM)]
            for name, found in arrays.items()
            if found
        }

    def add(self, items: KeywordLists) -> None:
        for name, texts in items.items():
            # Where a list is given twice, readers differ in which one they take.
            for array in self._arrays(name) or [_new_array(self._description(), name)]:
                for text in texts:
                    _append(array, "rdf:li").text = text

    def remove(self, items: KeywordLists) -> None:
        for name, texts in items.items():
            for array in self._arrays(name):
                for item in list(array.iterchildren(_ITEM)):
                    if _text(item) in texts:
                        _detach(item)
                holder = array.getparent()
                if holder is not None and len(array) == 0:
                    _detach(holder)

    def to_bytes(self) -> bytes:
        declaration = b'<?xml version="1.0" encoding="UTF-8"?>\n' if self._declared else b""
        return declaration + etree.tostring(self.tree, encoding="utf-8") + b"\n"

    def _arrays(self, name: str) -> list[etree._Element]:
        """The list's arrays. A keyword given as a lone value becomes an array of one."""
        arrays = []
        for description in self._rdf.iterchildren(etree.Element):
            if (value := description.get(_tag(name))) is not None:
                del description.attrib[_tag(name)]
                _append(description, name).text = value
            arrays += [_array_of(holder, name) for holder in description.iterchildren(_tag(name))]
        return arrays

    def _description(self) -> etree._Element:
        description = self._rdf.find(_tag("rdf:Description"))
        if description is None:
            description = _append(self._rdf, "rdf:Description")
            description.set(_tag("rdf:about"), "")
        return description


def _array_of(holder: etree._Element, name: str) -> etree._Element:
    for child in holder:
        if child.tag in _ARRAYS:
            return child
    if len(holder) or any(str(key).startswith(_tag("rdf:")) for key in holder.attrib):
        raise UnreadableFile(f"Its {name} is not a plain list, so it cannot be edited safely.")
    value, holder.text = _text(holder), None
    array = _append(holder, "rdf:Bag")
    if value:
        _append(array, "rdf:li").text = value
    return array


def _new_array(description: etree._Element, name: str) -> etree._Element:
    return _append(_append(description, name), "rdf:Bag")


def _append(parent: etree._Element, name: str) -> etree._Element:
    """A new last child, indented like its siblings."""
    prefix = name.partition(":")[0]
    declared = NAMESPACES[prefix] in parent.nsmap.values()
    outer = _space_before(parent)
    last = parent[-1] if len(parent) else None
    child = etree.SubElement(
        parent, _tag(name), None, {} if declared else {prefix: NAMESPACES[prefix]}
    )
    if last is None:
        parent.text, child.tail = outer + " ", outer
    else:
        last.tail, child.tail = _space_before(last), last.tail
    return child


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
