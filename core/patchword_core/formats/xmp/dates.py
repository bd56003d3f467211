"""A photo's dates in a new sidecar.

digiKam writes a sidecar's dates over the photo's EXIF and IPTC dates, and on the way moves one
that has a time zone into the computer's zone. So dates are given here without a zone.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from PIL.ExifTags import Base

from patchword_core.formats.text.decoding import field_text
from patchword_core.formats.xmp.writing import Packet
from patchword_core.images import iptc
from patchword_core.images.older_text import stored_text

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


def add_dates(packet: Packet, records: iptc.Records, tags: Mapping[int, Any]) -> None:
    """Add the dates that XMP lacks, and keep the camera's time from being moved or blurred."""
    for name, (exif_tags, data_sets) in _DATES.items():
        camera = _from_exif(*(_ascii(tags.get(tag)) for tag in exif_tags))
        press = _from_iptc([_ascii(records.get((2, n), [b""])[0]) for n in data_sets])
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


def _from_exif(moment: str, fraction: str) -> str:
    found = _EXIF_DATE.match(moment)
    return found.expand(r"\1-\2-\3T\4") + f".{fraction}" * fraction.isdigit() if found else ""


def _from_iptc(day_and_time: Sequence[str]) -> str:
    found = re.match(r"([1-9]\d{3})(\d\d)(\d\d) (?:(\d\d)(\d\d)(\d\d))?", " ".join(day_and_time))
    # An unknown month or day is written as 00.
    return (
        found.expand(r"\1-\2-\3T\4:\5:\6").removesuffix("T::").partition("-00")[0] if found else ""
    )
