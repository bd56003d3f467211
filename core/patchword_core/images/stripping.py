"""A JPEG or PNG without its metadata. The coded pixels are copied, and never decoded.

Only what is known to be needed is kept, since makers put positions and names in parts of their own.
"""

import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from PIL import ExifTags, Image

from patchword_core.errors import UnreadableFile
from patchword_core.images.exif_tags import read_exif
from patchword_core.images.opening import JPEG_FORMATS, OpenPhoto, open_photo

# Within coded pixels, 0xFF is followed by 0 or a restart marker.
_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")
_SCAN, _END, _JFIF = 0xDA, 0xD9, 0xE0
_FIRST_METADATA_MARKER = 0xE0
_COLOUR_SEGMENTS = {0xE2: b"ICC_PROFILE\0", 0xEE: b"Adobe"}
_PNG_CHUNKS = {
    *(b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND"),
    *(b"iCCP", b"sRGB", b"gAMA", b"cHRM", b"cICP", b"sBIT"),
}
_TRUNCATED = "The image is truncated: its data ends early."


def without_metadata(path: Path) -> bytes | None:
    """The file with only its pixels, colour profile and orientation. Raises `UnreadableFile`.

    It is None unless the file holds a JPEG or a PNG.
    """
    with open_photo(path) as photo:
        is_plain = photo.header and photo.header.format in (*JPEG_FORMATS, "PNG")
        return stripped(photo) if is_plain else None


def stripped(photo: OpenPhoto) -> bytes:
    """`without_metadata`, for a JPEG or a PNG that is open."""
    assert photo.header is not None
    exif = Image.Exif()
    if photo.turn is not None:
        exif[ExifTags.Base.Orientation] = read_exif(photo.header)[ExifTags.Base.Orientation]
    photo.stream.seek(0)
    parts = _png_parts if photo.header.format == "PNG" else _jpeg_parts
    return b"".join(parts(photo.stream.read(), exif.tobytes() if exif else b""))


def _jpeg_parts(data: bytes, exif: bytes) -> Iterator[bytes]:
    yield data[:2]
    at = 2
    while marker := _MARKER.search(data, at):
        start, kind = marker.start(), marker[0][1]
        if kind == _END:
            # Phones put further pictures and films after it.
            yield marker[0]
            return
        at = start + 2 + int.from_bytes(data[start + 2 : start + 4])
        if kind == _JFIF and data.startswith(b"JFIF\0", start + 4):
            # It says how the colours are coded. The thumbnail is left off.
            yield marker[0] + b"\0\x10" + data[start + 4 : start + 16] + b"\0\0"
        elif kind in _COLOUR_SEGMENTS and data.startswith(_COLOUR_SEGMENTS[kind], start + 4):
            yield data[start:at]
        elif kind < _FIRST_METADATA_MARKER:
            if exif:
                yield b"\xff\xe1" + (len(exif) + 2).to_bytes(2) + exif
                exif = b""
            if kind == _SCAN and (after := _MARKER.search(data, at)):
                at = after.start()
            yield data[start:at]
    raise UnreadableFile(_TRUNCATED)


def _png_parts(data: bytes, exif: bytes) -> Iterator[bytes]:
    yield data[:8]
    at = 8
    while (end := at + 12 + int.from_bytes(data[at : at + 4])) <= len(data):
        if (kind := data[at + 4 : at + 8]) in _PNG_CHUNKS:
            yield data[at:end]
        if kind == b"IHDR" and exif:
            chunk = b"eXIf" + exif.removeprefix(b"Exif\0\0")
            yield (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)
        if kind == b"IEND":
            return
        at = end
    raise UnreadableFile(_TRUNCATED)
