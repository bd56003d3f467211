"""The stars that a camera or a photo manager has given a photo."""

import re

# Stars run from 0 to 5. XMP writes this for a photo that was rejected.
REJECTED = -1

_PREFIX = re.compile(rb"xmlns:([\w.-]+)\s*=\s*[\"']http://ns\.adobe\.com/xap/1\.0/[\"']")
# A property's value, as an attribute or an element.
_IS = rb"\s*(?:=\s*[\"']|>)\s*"
# Lightroom's and digiKam's reject flags, which leave the stars as they were.
_REJECT_FLAGS = [re.compile(flag % _IS) for flag in (rb"xmpDM:pick%b-1", rb"digiKam:PickLabel%b1")]


def xmp_stars(packet: bytes) -> int | None:
    """The rating in an XMP packet. A search finds it without parsing every photo's packet."""
    if any(flag.search(packet) for flag in _REJECT_FLAGS):
        return REJECTED
    for found in re.finditer(rb":Rating%b(-1|[0-5])(?!\d)" % _IS, packet):
        # Windows has a rating of the same name, in percent.
        if packet.endswith(tuple(_PREFIX.findall(packet)), 0, found.start()):
            return int(found[1])
    return None
