"""Filling a sidecar with what its photo holds.

Photo managers read a sidecar in place of the photo's own metadata, and digiKam then erases from
the photo whatever the sidecar lacks. So the IPTC and EXIF fields that people edit are copied too,
as the Metadata Working Group maps them. Programs take a camera's settings from the photo itself.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from numbers import Real
from typing import Any, NamedTuple

from PIL.ExifTags import GPS, Base

from patchword_core.formats.text.decoding import field_text
from patchword_core.formats.xmp.camera_text import is_ascii, is_camera_text, windows_text
from patchword_core.formats.xmp.embedded import camera_name
from patchword_core.formats.xmp.keyword_lists import FLAT, PATHS, items_to_add
from patchword_core.formats.xmp.parsing import qualified
from patchword_core.formats.xmp.photo_metadata import PhotoMetadata
from patchword_core.formats.xmp.reading import read_keywords
from patchword_core.formats.xmp.writing import EMPTY_PACKET, Container, Packet
from patchword_core.images import iptc
from patchword_core.images.exif_tags import ExifDirectories, stored_text
from patchword_core.images.formats import is_raw
from patchword_core.vocabulary.spelling import UNWRITABLE, missing_words

# A JPEG's second packet holds depth maps and whole images. Managers leave that packet alone,
# and could not write a sidecar of its size back to the photo.
_MOST_FROM_A_LATER_PACKET = 16_000
_FIRST_RELEASES_MARK = b'x:xmptk="Patchword"'
_DEVELOPING = (qualified("crs:"), qualified("darktable:"))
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
# What cameras fill in when nobody has.
_REMARKS = ("dc:description", "exif:UserComment")
_TAKEN, _CHANGED = "photoshop:DateCreated", "xmp:ModifyDate"
# This one is not written back, so it can keep the zone.
_TAKEN_WITH_ZONE = "exif:DateTimeOriginal"
# EXIF's tags for the time and its fraction of a second, and IPTC's data sets for day and time.
_DATES = {
    _TAKEN: ((Base.DateTimeOriginal, Base.SubsecTimeOriginal), (55, 60)),
    "xmp:CreateDate": ((Base.DateTimeDigitized, Base.SubsecTimeDigitized), (62, 63)),
    _CHANGED: ((Base.DateTime, Base.SubsecTime), ()),
}
_EXIF_DATE = re.compile(r"([1-9]\d{3})\D(\d\d)\D(\d\d)\D(\d\d:\d\d:\d\d)")
_ZONE = re.compile(r"(?:Z|[+-]\d\d:\d\d)$")


class _Property(NamedTuple):
    name: str
    values: list[str]
    container: Container = "text"


def seeded_packet(photos: Sequence[PhotoMetadata]) -> Packet:
    """A sidecar that hides nothing in `photos`: one photo, or a RAW+JPEG pair."""
    packet, words = Packet(EMPTY_PACKET), []
    for number, photo in enumerate(sorted(photos, key=lambda one: not is_raw(one.path.name))):
        _copy_xmp(photo, packet, with_developing=number == 0)
        exif = photo.exif
        for name, values, container in _older_properties(photo.iptc, exif, photo.code_page):
            if not packet.text(name):
                packet.assign(name, values, container)
        _add_dates(packet, photo.iptc, exif.main)
        # In a sidecar, a stale copy of the orientation would turn the photo.
        turn = exif.main.get(Base.Orientation)
        if number == 0 and turn in range(1, 9) and packet.text("tiff:Orientation"):
            packet.assign("tiff:Orientation", [str(turn)])
        words += photo.words()
    # darktable's exports hold the edits that made them, which it would apply a second time.
    if packet.text("darktable:history_end"):
        packet.assign("darktable:history_end", ["0"])
    add_words(packet, words)
    return packet


def add_words(packet: Packet, words: Sequence[str]) -> None:
    """Add the words that none of the packet's lists has."""
    if not words:
        return
    present = read_keywords(packet.tree).words()
    new = [word for word in missing_words(words, present) if not UNWRITABLE.search(word)]
    packet.add(items_to_add(packet.lists(), new, present))


def is_keywords_only(data: bytes) -> bool:
    """Whether this is a sidecar as release 0.1.0 made them, with nothing of its photo's in it."""
    lists = {qualified(FLAT), qualified(PATHS)}
    return _FIRST_RELEASES_MARK in data and Packet(data).properties() <= lists


def _copy_xmp(photo: PhotoMetadata, packet: Packet, *, with_developing: bool) -> None:
    """Copy a photo's XMP. A JPEG's settings for developing must not reach its RAW file."""
    for number, source in enumerate(photo.packets):
        tags = {
            tag
            for tag in source.properties()
            if (with_developing or not tag.startswith(_DEVELOPING))
            and (number == 0 or source.size_of(tag) <= _MOST_FROM_A_LATER_PACKET)
        }
        packet.adopt(source, tags)


def _older_properties(
    records: iptc.Records, exif: ExifDirectories, code_page: str
) -> Iterator[_Property]:
    """The fields that have a value. Of two with one name, photo managers show the first."""
    read = partial(field_text, code_page=code_page)
    found = [
        _Property(name, [*map(read, records[2, number])], container)
        for number, (name, container) in _IPTC.items()
        if (2, number) in records
    ]
    camera = camera_name(exif.main, code_page)
    found += (
        one
        for one in (*_from_exif(exif, read), *_place(exif.gps))
        if one.name not in _REMARKS or not is_camera_text(one.values[0], camera)
    )
    for name, values, container in found:
        if texts := [text for value in values if (text := UNWRITABLE.sub("", value).strip())]:
            yield _Property(name, texts, container)


def _from_exif(exif: ExifDirectories, read: Callable[[bytes], str]) -> Iterator[_Property]:
    tags = exif.main
    comment = _comment(stored_text(tags.get(Base.UserComment)), read)
    yield _Property("exif:UserComment", [comment], "Alt")
    for tag, (name, container) in _EXIF.items():
        yield _Property(name, [read(stored_text(tags.get(tag)))], container)
    for tag, (name, container) in _WINDOWS.items():
        # It is cameras that put ASCII there, which no photo manager can show.
        if not is_ascii(data := stored_text(tags.get(tag))):
            yield _Property(name, [windows_text(data)], container)
    # darktable shows the comment as the caption. Cameras also keep binary data in it.
    if "".join(comment.split()).isprintable():
        yield _Property("dc:description", [comment], "Alt")
    if exif.stars is not None:
        yield _Property("xmp:Rating", [str(exif.stars)])


def _place(gps: Mapping[int, Any]) -> list[_Property]:
    # A camera with no fix leaves these tags empty, or full of 0/0.
    try:
        latitude = _angle(gps[GPS.GPSLatitude], gps[GPS.GPSLatitudeRef], "NS")
        longitude = _angle(gps[GPS.GPSLongitude], gps[GPS.GPSLongitudeRef], "EW")
    except (KeyError, TypeError, ValueError):
        return []
    place = [_Property("exif:GPSLatitude", [latitude]), _Property("exif:GPSLongitude", [longitude])]
    if isinstance(height := gps.get(GPS.GPSAltitude), Real) and math.isfinite(height):
        below_sea = gps.get(GPS.GPSAltitudeRef) in (1, b"\1")
        place.append(_Property("exif:GPSAltitude", [f"{round(float(height) * 1000)}/1000"]))
        place.append(_Property("exif:GPSAltitudeRef", [str(int(below_sea))]))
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


def _add_dates(packet: Packet, records: iptc.Records, tags: Mapping[int, Any]) -> None:
    """Add the dates that XMP lacks, and keep the camera's time from being moved or blurred.

    digiKam writes a sidecar's dates over the photo's EXIF and IPTC dates, and on the way moves one
    that has a time zone into the computer's zone. So dates are given without a zone.
    """
    for name, (exif_tags, data_sets) in _DATES.items():
        camera = _exif_date(*(_ascii(tags.get(tag)) for tag in exif_tags))
        press = _iptc_date([_ascii(records.get((2, n), [b""])[0]) for n in data_sets])
        if not (camera or press):
            continue
        own = packet.text(name)
        # Where EXIF and IPTC differ, either would overwrite the other.
        if not own and (not camera or not press or camera[:10] == press[:10]):
            packet.assign(name, [camera or press])
        if name == _CHANGED or not camera or not camera.startswith(_ZONE.sub("", own)[:19]):
            continue
        if own:
            packet.assign(name, [max(_ZONE.sub("", own), camera[:19], key=len)])
        if name == _TAKEN and not packet.text(_TAKEN_WITH_ZONE):
            offset = _ascii(tags.get(Base.OffsetTimeOriginal))
            zone = _ZONE.search(own) or _ZONE.match(offset)
            packet.assign(_TAKEN_WITH_ZONE, [camera + (zone[0] if zone else "")])


def _ascii(value: object) -> str:
    return field_text(stored_text(value), "ascii")


def _exif_date(moment: str, fraction: str) -> str:
    found = _EXIF_DATE.match(moment)
    return found.expand(r"\1-\2-\3T\4") + f".{fraction}" * fraction.isdigit() if found else ""


def _iptc_date(day_and_time: Sequence[str]) -> str:
    found = re.match(r"([1-9]\d{3})(\d\d)(\d\d) (?:(\d\d)(\d\d)(\d\d))?", " ".join(day_and_time))
    # An unknown month or day is written as 00.
    return (
        found.expand(r"\1-\2-\3T\4:\5:\6").removesuffix("T::").partition("-00")[0] if found else ""
    )
