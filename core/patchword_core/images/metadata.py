"""A photo's XMP, IPTC and EXIF in each kind of file, and its stars, without decoding its pixels."""

import io
import re
from dataclasses import dataclass, field
from typing import BinaryIO

from PIL import ExifTags, Image, JpegImagePlugin, TiffImagePlugin

from patchword_core.images.exif_tags import (
    TIFF_STARTS,
    capture_time,
    gps_directory,
    raw_directories,
    read_exif,
    stored_text,
    time_among,
)
from patchword_core.images.position import Position, exif_position, xmp_position

_EXTENDED_XMP = b"http://ns.adobe.com/xmp/extension/\0"
_PACKET = re.compile(rb"<(x:x[am][mp]meta)\b.*?</\1>", re.DOTALL)
_IPTC_RESOURCE = b"8BIM\x04\x04"
_SEARCHED_BYTES = 1_000_000
_TAGS = (
    ExifTags.Base.ImageDescription,
    ExifTags.Base.Make,
    ExifTags.Base.Model,
    ExifTags.Base.XPComment,
    ExifTags.Base.XPKeywords,
)
# Stars run from 0 to 5. XMP writes this for a photo that was rejected.
REJECTED = -1

_RATING_PREFIX = re.compile(rb"xmlns:([\w.-]+)\s*=\s*[\"']http://ns\.adobe\.com/xap/1\.0/[\"']")
# What follows a property's name, as an attribute or an element, if its value is a small number.
_SMALL_NUMBER = re.compile(rb"\s*(?:=\s*[\"']|>)\s*(-1|[0-5])(?!\d)")


@dataclass(frozen=True)
class Metadata:
    """A photo's XMP packets, IPTC block and capture time, and its EXIF tags that hold words."""

    xmp: list[bytes] = field(default_factory=list)
    iptc: bytes = b""
    exif: dict[int, bytes] = field(default_factory=dict)
    captured: float | None = None
    exif_position: Position | None = None
    exif_stars: object = None

    @property
    def position(self) -> Position | None:
        return self.exif_position or next(filter(None, map(xmp_position, self.xmp)), None)

    @property
    def stars(self) -> int:
        """From 0 to 5, or REJECTED. Managers change XMP's, and leave a camera's EXIF as it was."""
        found = (*map(xmp_stars, self.xmp), self.exif_stars)
        return next((one for one in found if isinstance(one, int) and -1 <= one <= 5), 0)


def image_metadata(image: Image.Image, stream: BinaryIO) -> Metadata:
    exif = read_exif(image)
    stars = exif.get(ExifTags.Base.Rating)
    captured, position = capture_time(exif), exif_position(gps_directory(exif))
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        return Metadata(*_tiff_blocks(image.tag_v2), captured, position, stars)
    info = image.info
    packets = [info.get("xmp")]
    iptc = b""
    if isinstance(image, JpegImagePlugin.JpegImageFile):
        packets.append(_extended_xmp(image))
        iptc = info.get("photoshop", {}).get(0x0404, b"")
    elif image.format == "PNG":
        packets.append(_raw_profile(image, "xmp"))
        iptc = _raw_profile(image, "iptc") or _raw_profile(image, "8bim")
    elif image.format in ("GIF", "JPEG2000"):
        packets.append(_search_for_packet(stream))
    elif image.format == "HEIF":
        blocks = info.get("metadata", ())
        iptc = b"".join(block["data"] for block in blocks if block["type"] == "iptc")
    tags = {int(tag): stored_text(exif.get(tag)) for tag in _TAGS if tag in exif}
    xmp = [packet for packet in packets if packet]
    return Metadata(xmp, _unwrapped(iptc), tags, captured, position, stars)


def raw_metadata(stream: BinaryIO) -> Metadata:
    """The metadata of a file that Pillow does not open. Any but a TIFF is searched for XMP."""
    found = raw_directories(stream)
    facts = time_among(found.main), exif_position(found.gps), found.stars
    stream.seek(0)
    header = stream.read(8)
    if header[:4] not in TIFF_STARTS:
        packet = _search_for_packet(stream)
        return Metadata([packet] if packet else [], b"", {}, *facts)
    directory = TiffImagePlugin.ImageFileDirectory_v2(header)
    stream.seek(directory.next)
    directory.load(stream)
    return Metadata(*_tiff_blocks(directory), *facts)


def _tiff_blocks(
    directory: TiffImagePlugin.ImageFileDirectory_v2,
) -> tuple[list[bytes], bytes, dict[int, bytes]]:
    """A TIFF's XMP packets, IPTC block and EXIF tags that hold words."""
    # Programs declare these tags with all sorts of types, so only the stored bytes are sure.
    stored = directory._tagdata
    packet = stored.get(TiffImagePlugin.XMP)
    iptc = stored.get(TiffImagePlugin.IPTC_NAA_CHUNK) or stored.get(TiffImagePlugin.PHOTOSHOP_CHUNK)
    tags = {int(tag): stored[tag] for tag in _TAGS if tag in stored}
    return [packet] if packet else [], _unwrapped(iptc or b""), tags


def _extended_xmp(image: JpegImagePlugin.JpegImageFile) -> bytes:
    """The XMP packet that was too long for one JPEG segment, joined from its pieces.

    Each piece follows a digest, a length and an offset.
    """
    start = len(_EXTENDED_XMP) + 32 + 4
    pieces = sorted(data[start:] for _, data in image.applist if data.startswith(_EXTENDED_XMP))
    return b"".join(piece[4:] for piece in pieces)


def _raw_profile(image: Image.Image, kind: str) -> bytes:
    """The bytes of a PNG profile that ImageMagick wrote: hexadecimal, after three header lines."""
    text = image.info.get(f"Raw profile type {kind}", "")
    try:
        return bytes.fromhex("".join(text.split("\n")[3:]))
    except ValueError:
        return b""


def _search_for_packet(stream: BinaryIO) -> bytes | None:
    size = stream.seek(0, io.SEEK_END)
    for start in sorted({0, max(0, size - _SEARCHED_BYTES)}):
        stream.seek(start)
        data = stream.read(_SEARCHED_BYTES)
        if (opening := data.find(b"<x:x")) >= 0 and (found := _PACKET.match(data, opening)):
            return found[0]
    return None


def _unwrapped(iptc: bytes) -> bytes:
    """IPTC's records, out of the Photoshop resource that may hold them."""
    if not iptc.startswith(b"8BIM"):
        return iptc
    resource = iptc.partition(_IPTC_RESOURCE)[2]
    padded_name = (resource[0] + 2) & ~1 if resource else 0
    return resource[padded_name + 4 :]


def xmp_stars(packet: bytes) -> int | None:
    """The rating in an XMP packet. A search finds it without parsing every photo's packet."""
    # Lightroom's and digiKam's reject flags leave the stars as they were.
    if _number(packet, b"xmpDM:pick") == -1 or _number(packet, b"digiKam:PickLabel") == 1:
        return REJECTED
    # The prefix is looked up, because Windows has a rating of the same name, in percent.
    for prefix in _RATING_PREFIX.findall(packet) if b":Rating" in packet else ():
        if (stars := _number(packet, prefix + b":Rating")) is not None:
            return stars
    return None


def _number(packet: bytes, name: bytes) -> int | None:
    start = packet.find(name)
    found = _SMALL_NUMBER.match(packet, start + len(name)) if start >= 0 else None
    return int(found[1]) if found else None
