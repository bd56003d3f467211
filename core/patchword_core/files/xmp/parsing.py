"""Parsing other people's XML: no entities, no network, and within the limits."""

import io
from pathlib import Path

from lxml import etree

from patchword_core.errors import UnreadableFile
from patchword_core.files.limits import MAX_XML_BYTES, read_limited

NAMESPACES = {
    "x": "adobe:ns:meta/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
}
# libxml2's own limit.
MAX_XML_DEPTH = 256
_NO_ENTITIES = "The XML declares entities, which Patchword does not read."


def read_xml_bytes(path: Path) -> bytes:
    return read_limited(path, MAX_XML_BYTES)


def parse_xml(data: bytes) -> etree._ElementTree:
    """Comments, processing instructions and white space are kept, for writing back."""
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, load_dtd=False, strip_cdata=False
    )
    try:
        tree = etree.parse(io.BytesIO(data), parser)
    except etree.XMLSyntaxError as error:
        if b"<!ENTITY" in data:
            raise UnreadableFile(_NO_ENTITIES) from error
        if "depth" in error.msg:
            raise UnreadableFile(
                f"The XML is nested deeper than the limit of {MAX_XML_DEPTH} levels."
            ) from error
        raise UnreadableFile(f"The XML is not well-formed ({error.msg}).") from error
    declarations = tree.docinfo.internalDTD
    if declarations is not None and declarations.entities():  # type: ignore[union-attr]
        raise UnreadableFile(_NO_ENTITIES)
    return tree
