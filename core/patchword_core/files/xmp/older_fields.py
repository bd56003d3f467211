"""IPTC and EXIF fields as XMP properties, as the Metadata Working Group maps them.

These are the fields that people edit. Programs take a camera's settings from the photo itself.
"""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from numbers import Real
from typing import Any, NamedTuple

from PIL.ExifTags import GPS, Base

from patchword_core.files import iptc
from patchword_core.files.images.exif_tags import ExifDirectories
from patchword_core.files.older_text import older_text, windows_text
from patchword_core.files.xmp.writing import Shape
from patchword_core.vocabulary.spelling import UNWRITABLE


class Property(NamedTuple):
    name: str
    values: list[str]
    shape: Shape = "text"


# By the number of the data set in IPTC's second record.
_IPTC: dict[int, tuple[str, Shape]] = {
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
_IPTC_DATES = {"photoshop:DateCreated": (55, 60), "xmp:CreateDate": (62, 63)}
_EXIF: dict[int, tuple[str, Shape]] = {
    Base.ImageDescription: ("dc:description", "Alt"),
    Base.Copyright: ("dc:rights", "Alt"),
    Base.Artist: ("dc:creator", "Seq"),
    Base.Software: ("tiff:Software", "text"),
    Base.Make: ("tiff:Make", "text"),
    Base.Model: ("tiff:Model", "text"),
}
_WINDOWS: dict[int, tuple[str, Shape]] = {
    Base.XPTitle: ("dc:title", "Alt"),
    Base.XPAuthor: ("dc:creator", "Seq"),
    Base.XPComment: ("exif:UserComment", "Alt"),
}
_TAKEN = (Base.DateTimeOriginal, Base.SubsecTimeOriginal, Base.OffsetTimeOriginal)
_EXIF_DATES = {
    "exif:DateTimeOriginal": _TAKEN,
    "photoshop:DateCreated": _TAKEN,
    "xmp:CreateDate": (Base.DateTimeDigitized, Base.SubsecTimeDigitized, Base.OffsetTimeDigitized),
    "xmp:ModifyDate": (Base.DateTime, Base.SubsecTime, Base.OffsetTime),
}
_EXIF_DATE = re.compile(r"([1-9]\d{3})\D(\d\d)\D(\d\d)\D(\d\d:\d\d:\d\d)")


def older_properties(records: iptc.Records, exif: ExifDirectories) -> Iterator[Property]:
    """Where a property comes twice, the first is the one that photo managers show."""
    found = (*_from_iptc(records), *_from_exif(exif), *_place(exif.gps), *_dates(records))
    for name, values, shape in found:
        if texts := [text for value in values if (text := UNWRITABLE.sub("", value).strip())]:
            yield Property(name, texts, shape)


def _from_iptc(records: iptc.Records) -> Iterator[Property]:
    for number, (name, shape) in _IPTC.items():
        yield Property(name, [*map(older_text, records.get((2, number), ()))], shape)


def _dates(records: iptc.Records) -> Iterator[Property]:
    for name, numbers in _IPTC_DATES.items():
        day, time = (older_text(records.get((2, number), [b""])[0]) for number in numbers)
        if found := re.fullmatch(r"([1-9]\d{3})(\d\d)(\d\d)", day):
            # An unknown month or day is written as 00.
            date = "-".join(found.groups()).partition("-00")[0]
            clock = re.fullmatch(r"(\d\d)(\d\d)(\d\d)(?:([+-]\d\d)(\d\d))?", time)
            if clock and "00" not in found.groups():
                date += clock.expand(r"T\1:\2:\3\4:\5").removesuffix(":")
            yield Property(name, [date])


def _from_exif(exif: ExifDirectories) -> Iterator[Property]:
    tags = exif.main
    for fields, decode in ((_EXIF, older_text), (_WINDOWS, windows_text)):
        for tag, (name, shape) in fields.items():
            text = decode(_stored(tags.get(tag)))
            yield Property(name, text.split("; ") if shape == "Seq" else [text], shape)
    for name, numbers in _EXIF_DATES.items():
        moment, fraction, zone = (older_text(_stored(tags.get(number))) for number in numbers)
        if found := _EXIF_DATE.match(moment):
            date = found.expand(r"\1-\2-\3T\4") + f".{fraction}" * fraction.isdigit()
            yield Property(name, [date + zone * bool(re.fullmatch(r"[+-]\d\d:\d\d", zone))])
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


def _stored(value: object) -> bytes:
    """The bytes of a text field, which Pillow has read as Latin-1 or as numbers."""
    with suppress(TypeError, ValueError):
        if isinstance(value, str):
            return value.encode("latin-1", "replace")
        if isinstance(value, bytes | tuple):
            return bytes(value)
    return b""
