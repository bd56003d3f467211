"""Parsing other people's XML: no entities, no network, and within the limits."""

import io
from functools import cache
from pathlib import Path

from lxml import etree

from patchword_core.errors import UnreadableFile
from patchword_core.limits import MAX_XML_BYTES, check_bytes, read_limited

NAMESPACES = {
    "x": "adobe:ns:meta/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "pdf": "http://ns.adobe.com/pdf/1.3/",
    "crs": "http://ns.adobe.com/camera-raw-settings/1.0/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "darktable": "http://darktable.sf.net/",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0/",
    "mediapro": "http://ns.iview-multimedia.com/mediapro/1.0/",
    "acdsee": "http://ns.acdsee.com/iptc/1.0/",
    "patchword": "urn:patchword:xmp/1.0/",
}
LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
# libxml2's own limit.
MAX_XML_DEPTH = 256
_NO_ENTITIES = "The XML declares entities, which Patchword does not read."


@cache
def qualified(name: str) -> str:
    """lxml's form of a name such as `dc:subject`."""
    prefix, local = name.split(":")
    return f"{{{NAMESPACES[prefix]}}}{local}"


def trimmed(packet: bytes) -> bytes:
    """A photo's packet, without the padding and stray bytes that writers leave around it."""
    check_bytes(len(packet), MAX_XML_BYTES, "The XMP")
    return packet[packet.find(b"<") : packet.rfind(b">") + 1]


def read_xml_bytes(path: Path) -> bytes:
    return read_limited(path, MAX_XML_BYTES)


def parse_xml(data: bytes) -> etree._ElementTree:
    """The XML's tree, with its comments, instructions and white space kept for writing back."""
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
