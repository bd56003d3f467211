"""Reading a photo's EXIF tags and its capture time, also from a RAW file."""

import re
import struct
from collections import ChainMap
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import chain
from typing import Any, BinaryIO

from PIL import ExifTags, Image

TIFF_STARTS = (b"II*\0", b"MM\0*")
_SEARCHED_BYTES = 1_000_000
# Canon's CR3 keeps each directory as a TIFF block of its own. Fujifilm's RAF has a JPEG's.
_BEFORE_BLOCK = re.compile(rb"(?:CMT[124]|Exif\0\0|\0TTW....)\Z", re.DOTALL)
_TIME_TAGS = (
    (ExifTags.Base.DateTimeOriginal, ExifTags.Base.SubsecTimeOriginal),
    (ExifTags.Base.DateTimeDigitized, ExifTags.Base.SubsecTimeDigitized),
)
# Cameras and programs use any separators, and spaces for zeros: "2001/ 1/27  1:42PM".
_DATE = re.compile(
    r"(\d{4})\D+(\d\d?)\D+(\d\d?)(?:\D+(\d\d?):\s*(\d\d?)(?::\s*(\d\d?))?\s*([AP]M)?)?"
)
# By how Reconyx's maker note begins: where its time lies, and the order of its parts. The layouts
# are HyperFire's, UltraFire's and HyperFire 2's, as ExifTool's Reconyx tables give them.
_RECONYX = {
    b"\x01\xf1": ("<22x6H", ("second", "minute", "hour", "month", "day", "year")),
    b"RECONYXUF\0": ("<59x5BH", ("second", "minute", "hour", "day", "month", "year")),
    b"RECONYXH2\0": ("<62x6H", ("second", "minute", "hour", "day", "month", "year")),
}


@dataclass(frozen=True)
class ExifDirectories:
    """EXIF values by tag number, as Pillow gives them. `main` joins IFD0 and the Exif directory."""

    main: Mapping[int, Any] = field(default_factory=dict)
    gps: Mapping[int, Any] = field(default_factory=dict)

    @property
    def stars(self) -> int | None:
        return stars if isinstance(stars := self.main.get(ExifTags.Base.Rating), int) else None


def raw_directories(stream: BinaryIO) -> ExifDirectories:
    stream.seek(0)
    if stream.read(4) in TIFF_STARTS:
        stream.seek(0)
        exif = Image.Exif()
        with suppress(Exception):
            exif.load_from_fp(stream)
        return directories(exif)
    stream.seek(0)
    start = stream.read(_SEARCHED_BYTES)
    # Olympus and Panasonic change only TIFF's magic number.
    if start[:4] in (b"IIRO", b"IIRS", b"IIU\0", b"MMOR"):
        return _from_block((b"II*\0" if start[:2] == b"II" else b"MM\0*") + start[4:])
    main: dict[int, Any] = {}
    gps: dict[int, Any] = {}
    marks = (re.finditer(re.escape(mark), start) for mark in TIFF_STARTS)
    for at in sorted(found.start() for found in chain(*marks)):
        if not (name := _BEFORE_BLOCK.search(start, at - 8, at)):
            continue
        block = _from_block(start[at:])
        if name[0] == b"CMT4":
            gps = {**block.main, **gps}
        else:
            main, gps = {**block.main, **main}, {**block.gps, **gps}
    return ExifDirectories(main, gps)


def directories(exif: Image.Exif) -> ExifDirectories:
    """The tags of an EXIF block. A damaged directory, which can raise anything, is left out."""
    main: dict[int, Any] = {}
    with suppress(Exception):
        main.update(exif)
    with suppress(Exception):
        main.update(exif.get_ifd(ExifTags.IFD.Exif))
    return ExifDirectories(main, gps_directory(exif))


def capture_time(exif: Image.Exif) -> float | None:
    try:
        return time_among(ChainMap(exif.get_ifd(ExifTags.IFD.Exif), exif))
    except Exception:  # A damaged block is no reason to give up the photo.
        return None


def gps_directory(exif: Image.Exif) -> Mapping[int, Any]:
    try:
        return exif.get_ifd(ExifTags.IFD.GPSInfo)
    except Exception:
        return {}


def time_among(tags: Mapping[int, object]) -> float | None:
    """The capture time in seconds since 1970, or None.

    The camera's clock is read as if it were in UTC, so that a date is the one that it showed.
    """
    for whole, fraction in _TIME_TAGS:
        if (taken := _tagged_time(tags.get(whole), tags.get(fraction))) is not None:
            return taken
    return _reconyx_time(tags.get(ExifTags.Base.MakerNote)) or _unedited_time(tags)


def read_exif(image: Image.Image) -> Image.Exif:
    """The image's EXIF block, or an empty one if it is damaged: the pixels may still be sound."""
    try:
        # PNG's own method would decode the whole image first.
        return Image.Image.getexif(image)
    except Exception:
        return Image.Exif()


def clock_reading(text: str) -> datetime | None:
    """The date and time that a tag spells, as if in UTC, whatever zone it names."""
    if found := _DATE.match(text.strip()):
        year, month, day, hour, minute, second = (int(part or 0) for part in found.groups()[:6])
        hour = hour % 12 + 12 * (found[7] == "PM") if found[7] else hour
        with suppress(ValueError):
            return datetime(year, month, day, hour, minute, second, tzinfo=UTC)
    return None


def _tagged_time(whole: object, fraction: object) -> float | None:
    if (taken := clock_reading(_text(whole))) is None:
        return None
    digits = _text(fraction)
    return taken.timestamp() + (float(f"0.{digits}") if digits.isdecimal() else 0.0)


def _reconyx_time(note: object) -> float | None:
    for start, (layout, parts) in _RECONYX.items():
        if isinstance(note, bytes) and note.startswith(start):
            # Some firmware writes the time alone in the other byte order.
            for either in (layout, layout.replace("<", ">")):
                with suppress(ValueError, struct.error):
                    values = dict(zip(parts, struct.unpack_from(either, note), strict=True))
                    return datetime(**values, tzinfo=UTC).timestamp()
    return None


def _unedited_time(tags: Mapping[int, object]) -> float | None:
    """IFD0's time of the last change, unless a program other than the camera's own has set it."""
    base = ExifTags.Base
    if (changed := tags.get(base.DateTime)) is None:
        return None
    own = f"firmware version {tags.get(base.Make)} {tags.get(base.Model)}".lower()
    names = re.findall(r"\b[a-z]{4,}\b", _text(tags.get(base.Software)).lower())
    is_edited = any(name not in own for name in names)
    return None if is_edited else _tagged_time(changed, tags.get(base.SubsecTime))


def _from_block(data: bytes) -> ExifDirectories:
    exif = Image.Exif()
    with suppress(Exception):
        exif.load(data)
    return directories(exif)


def _text(value: object) -> str:
    return value.strip("\0 ") if isinstance(value, str) else ""


def stored_text(value: object) -> bytes:
    """The bytes of an EXIF text field, which Pillow has read as Latin-1 or as numbers."""
    if isinstance(value, str):
        return value.encode("latin-1", "replace")
    if isinstance(value, tuple) and all(isinstance(n, int) and 0 <= n < 256 for n in value):
        return bytes(value)
    return value if isinstance(value, bytes) else b""
