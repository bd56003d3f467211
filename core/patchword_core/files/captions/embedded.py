"""Keywords and descriptions inside a photo: XMP, IPTC and EXIF."""

import re
from collections.abc import Iterator
from pathlib import Path

from PIL import ExifTags

from patchword_core.files.images.inspection import inspect_photo
from patchword_core.files.images.metadata import Metadata
from patchword_core.files.limits import MAX_XML_BYTES, check_bytes
from patchword_core.files.xmp.parsing import parse_xml
from patchword_core.files.xmp.reading import Keywords, read_keywords

_IPTC_KEYWORD, _IPTC_CAPTION = (2, 25), (2, 120)
_IPTC_KEYWORD_BYTES = 64
_HAS_WORDS = re.compile(rb"[sS]ubject|TagsList|:description")
# What cameras and programs write when nobody wrote a description.
_CAMERA_WORDS = frozenset({
    "samsung", "olympus", "sony", "minolta", "konica", "kodak", "sanyo", "nikon", "canon",
    "fujifilm", "pentax", "panasonic", "ricoh", "casio", "leica", "gopro", "dji", "huawei",
    "vivitar", "dsc", "csc", "digital", "still", "camera", "picture", "image", "default",
    "untitled", "screenshot", "exif", "jpeg", "raw", "hdr", "dav", "cof", "sdr", "mde", "oznor",
})  # fmt: skip
_PROGRAM_TEXT = re.compile(
    r"(?:created|processed) with (?:the gimp|gimp|vsco)|creator:|dcim[\\/]|imagej=|[<{]"
    r"|.{0,40}digital (?:still )?camera$",
    re.IGNORECASE,
)


def embedded_keywords(path: Path) -> Keywords:
    metadata = inspect_photo(path).metadata
    return with_older_fields(xmp_keywords(metadata), metadata)


def xmp_keywords(metadata: Metadata) -> Keywords:
    """Raises `UnreadableFile` for a packet that has keywords and cannot be parsed."""
    found = Keywords()
    for packet in metadata.xmp:
        if _HAS_WORDS.search(packet):
            check_bytes(len(packet), MAX_XML_BYTES, "The XMP")
            # Writers leave padding and stray bytes around the packet.
            found += read_keywords(parse_xml(packet[packet.find(b"<") : packet.rfind(b">") + 1]))
    return found


def with_older_fields(xmp: Keywords, metadata: Metadata) -> Keywords:
    """Add what IPTC and EXIF hold, leaving out their spoiled copies of the XMP keywords."""
    if not metadata.iptc and not metadata.exif:
        return xmp
    records = list(_iptc_records(metadata.iptc))
    copies = {copy for word in xmp.flat for copy in _spoiled_copies(word)}
    flat = [_text(data) for key, data in records if key == _IPTC_KEYWORD and data not in copies]
    flat += _windows_text(metadata.exif.get(ExifTags.Base.XPKeywords, b"")).split(";")
    descriptions = [_text(data) for key, data in records if key == _IPTC_CAPTION]
    descriptions.append(_text(metadata.exif.get(ExifTags.Base.ImageDescription, b"")))
    descriptions.append(_windows_text(metadata.exif.get(ExifTags.Base.XPComment, b"")))
    make, model = (
        _text(metadata.exif.get(tag, b"")) for tag in (ExifTags.Base.Make, ExifTags.Base.Model)
    )
    camera = {"", make, model, f"{make} {model}"}
    return Keywords(
        (*xmp.flat, *(word for text in flat if (word := text.strip()))),
        xmp.paths,
        tuple(text for text in (*xmp.descriptions, *descriptions) if text not in camera),
    )


def description_of(keywords: Keywords) -> str | None:
    """The first description that a person wrote."""
    return next((text for text in keywords.descriptions if not _is_boilerplate(text)), None)


def _is_boilerplate(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+", text.lower())
    return _CAMERA_WORDS.issuperset(words) or _PROGRAM_TEXT.match(text) is not None


def _iptc_records(data: bytes) -> Iterator[tuple[tuple[int, int], bytes]]:
    position = 0
    while position + 5 <= len(data) and data[position] == 0x1C:
        key = (data[position + 1], data[position + 2])
        length = int.from_bytes(data[position + 3 : position + 5])
        position += 5
        if length & 0x8000:  # the length of the length
            end = position + (length & 0x7FFF)
            length, position = int.from_bytes(data[position:end]), end
        yield key, data[position : position + length]
        position += length


def _spoiled_copies(word: str) -> set[bytes]:
    """The keyword cut to IPTC's length, encoded twice, or with "?" for what Latin-1 lacks."""
    encoded = word.encode()
    forms = (encoded, encoded.decode("latin-1").encode(), word.encode("cp1252", "replace"))
    return {*forms, *(form[:_IPTC_KEYWORD_BYTES] for form in forms)}


def _text(data: bytes) -> str:
    """These fields are UTF-8 or Windows Latin-1, and the marker that says which is often wrong."""
    data = data.partition(b"\0")[0]
    try:
        return data.decode().strip()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace").strip()


def _windows_text(data: bytes) -> str:
    return data.decode("utf-16-le", "ignore").partition("\0")[0].strip()
