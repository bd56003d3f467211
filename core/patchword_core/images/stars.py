"""The stars that a camera or a photo manager has given a photo."""

import re

# Stars run from 0 to 5. XMP writes this for a photo that was rejected.
REJECTED = -1

_PREFIX = re.compile(rb"xmlns:([\w.-]+)\s*=\s*[\"']http://ns\.adobe\.com/xap/1\.0/[\"']")
# What follows a property's name, as an attribute or an element, if its value is a small number.
_VALUE = re.compile(rb"\s*(?:=\s*[\"']|>)\s*(-1|[0-5])(?!\d)")


def xmp_stars(packet: bytes) -> int | None:
    """The rating in an XMP packet. A search finds it without parsing every photo's packet."""
    # Lightroom's and digiKam's reject flags leave the stars as they were.
    if _number(packet, b"xmpDM:pick") == -1 or _number(packet, b"digiKam:PickLabel") == 1:
        return REJECTED
    # The prefix is looked up, because Windows has a rating of the same name, in percent.
    for prefix in _PREFIX.findall(packet) if b":Rating" in packet else ():
        if (stars := _number(packet, prefix + b":Rating")) is not None:
            return stars
    return None


def _number(packet: bytes, name: bytes) -> int | None:
    start = packet.find(name)
    found = _VALUE.match(packet, start + len(name)) if start >= 0 else None
    return int(found[1]) if found else None
