"""Where a photo was taken, from its EXIF, its XMP or a clip's tags."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from PIL.ExifTags import GPS

# Latitude and longitude in degrees. North and east are positive.
Position: TypeAlias = tuple[float, float]

# XMP writes 52,12.5N or 52,12,30N, as an attribute or an element. Drones write signed degrees.
_IN_XMP = [
    re.compile(rb":GPS%b\s*(?:=\s*[\"']|>)\s*(-?[\d.,]{1,60})([NSEW]?)" % name, re.IGNORECASE)
    for name in (b"Latitude", b"Longitude")
]


def exif_position(gps: Mapping[int, Any]) -> Position | None:
    """The position in EXIF's GPS directory, or None if it has no sound one."""
    return _position(
        (gps.get(GPS.GPSLatitude), gps.get(GPS.GPSLatitudeRef)),
        (gps.get(GPS.GPSLongitude), gps.get(GPS.GPSLongitudeRef)),
    )


def xmp_position(packet: bytes) -> Position | None:
    """The position in an XMP packet. A search finds it without parsing every photo's packet."""
    if b":GPSLatitude" not in packet:
        return None
    found = [one for pattern in _IN_XMP if (one := pattern.search(packet))]
    return _position(*((one[1].split(b","), one[2].decode()) for one in found))


def iso_position(text: str) -> Position | None:
    """The position in a clip's ISO 6709 text, such as +52.2083+000.1225/."""
    return _position(*(([angle], "") for angle in re.findall(r"[-+][\d.]+", text)[:2]))


def _position(*angles: tuple[Any, Any]) -> Position | None:
    try:
        latitude, longitude = (_degrees(*angle) for angle in angles)
    except (TypeError, ValueError, ZeroDivisionError):
        return None
    # A receiver that has found no satellites writes zeros.
    is_sound = abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude)
    return (round(latitude, 5), round(longitude, 5)) if is_sound else None


def _degrees(parts: Iterable[Any], side: object) -> float:
    degrees = sum(float(part) / 60.0**place for place, part in enumerate(parts))
    return -degrees if str(side).upper().startswith(("S", "W")) else degrees
