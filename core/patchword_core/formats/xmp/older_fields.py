"""IPTC and EXIF fields as XMP properties, as the Metadata Working Group maps them.

These are the fields that people edit. Programs take a camera's settings from the photo itself.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from numbers import Real
from typing import Any, NamedTuple

from PIL.ExifTags import GPS, Base

from patchword_core.formats.text.decoding import field_text
from patchword_core.formats.xmp.embedded import windows_text
from patchword_core.formats.xmp.writing import Container
from patchword_core.images import iptc
from patchword_core.images.exif_tags import ExifDirectories
from patchword_core.images.older_text import stored_text
from patchword_core.vocabulary.spelling import UNWRITABLE


class Property(NamedTuple):
    name: str
    values: list[str]
    container: Container = "text"


# By the number of the data set in IPTC's second record.
_IPTC: dict[int, tuple[str, Container]] = {
    4: ("Iptc4xmpCore:IntellectualGenre", "text"),
    5: ("dc:title", "Alt"),
    10: ("photoshop:Urgency", "text"),
    12: ("Iptc4xmpCore:SubjectCode", "Bag"),
    15: ("photoshop:Category", "text"),
    20: ("photoshop:SupplementalCategories", "Bag"),
    40: ("photoshop:Instructions", "text"),
    80: ("dc:creator", "Seq"),
    85: ("photoshop:AuthorsPosition", "text"),
    90: ("photoshop:City", "text"),
    92: ("Iptc4xmpCore:Location", "text"),
    95: ("photoshop:State", "text"),
    100: ("Iptc4xmpCore:CountryCode", "text"),
    101: ("photoshop:Country", "text"),
    103: ("photoshop:TransmissionReference", "text"),
    105: ("photoshop:Headline", "text"),
    110: ("photoshop:Credit", "text"),
    115: ("photoshop:Source", "text"),
    116: ("dc:rights", "Alt"),
    120: ("dc:description", "Alt"),
    122: ("photoshop:CaptionWriter", "text"),
}
_EXIF: dict[int, tuple[str, Container]] = {
    Base.ImageDescription: ("dc:description", "Alt"),
    Base.Copyright: ("dc:rights", "Alt"),
    Base.Artist: ("dc:creator", "Seq"),
    Base.Make: ("tiff:Make", "text"),
    Base.Model: ("tiff:Model", "text"),
}
_WINDOWS: dict[int, tuple[str, Container]] = {
    Base.XPTitle: ("dc:title", "Alt"),
    Base.XPAuthor: ("dc:creator", "Seq"),
    Base.XPComment: ("exif:UserComment", "Alt"),
}


def older_properties(
    records: iptc.Records, exif: ExifDirectories, code_page: str
) -> Iterator[Property]:
    """The fields that have a value. Of two with one name, photo managers show the first."""
    read = partial(field_text, code_page=code_page)
    found = [
        Property(name, [*map(read, records.get((2, number), ()))], container)
        for number, (name, container) in _IPTC.items()
    ]
    found += (*_from_exif(exif, read), *_place(exif.gps))
    for name, values, container in found:
        if texts := [text for value in values if (text := UNWRITABLE.sub("", value).strip())]:
            yield Property(name, texts, container)


def _from_exif(exif: ExifDirectories, read: Callable[[bytes], str]) -> Iterator[Property]:
    tags = exif.main
    comment = _comment(stored_text(tags.get(Base.UserComment)), read)
    yield Property("exif:UserComment", [comment], "Alt")
    for fields, decode in ((_EXIF, read), (_WINDOWS, windows_text)):
        for tag, (name, container) in fields.items():
            yield Property(name, [decode(stored_text(tags.get(tag)))], container)
    # darktable shows the comment as the caption. Cameras also keep binary data in it.
    if "".join(comment.split()).isprintable():
        yield Property("dc:description", [comment], "Alt")
    if exif.stars is not None:
        yield Property("xmp:Rating", [str(exif.stars)])


def _place(gps: Mapping[int, Any]) -> list[Property]:
    # A camera with no fix leaves these tags empty, or full of 0/0.
    try:
        latitude = _angle(gps[GPS.GPSLatitude], gps[GPS.GPSLatitudeRef], "NS")
        longitude = _angle(gps[GPS.GPSLongitude], gps[GPS.GPSLongitudeRef], "EW")
    except (KeyError, TypeError, ValueError):
        return []
    place = [Property("exif:GPSLatitude", [latitude]), Property("exif:GPSLongitude", [longitude])]
    if isinstance(height := gps.get(GPS.GPSAltitude), Real) and math.isfinite(height):
        below_sea = gps.get(GPS.GPSAltitudeRef) in (1, b"\1")
        place.append(Property("exif:GPSAltitude", [f"{round(float(height) * 1000)}/1000"]))
        place.append(Property("exif:GPSAltitudeRef", [str(int(below_sea))]))
    return place


def _angle(parts: Any, side: str, sides: str) -> str:
    degrees, minutes, seconds = map(float, parts)
    whole, minutes = divmod(round(degrees * 60 + minutes + seconds / 60, 8), 60)
    return f"{int(whole)},{minutes:.8f}{sides[sides.index(side[:1] or '?')]}"


def _comment(data: bytes, read: Callable[[bytes], str]) -> str:
    """The text of EXIF's UserComment, whose first eight bytes name its encoding."""
    encoding, text = data[:8], data[8:]
    if encoding != b"UNICODE\0":
        return read(text)
    # Writers differ in byte order, which Latin letters betray.
    is_big_endian = text[:2] == b"\xfe\xff" or text[::2].count(0) > text[1::2].count(0)
    return text.decode("utf-16-be" if is_big_endian else "utf-16-le", "ignore").strip("\ufeff\0")
