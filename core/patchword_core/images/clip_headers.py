"""What a clip's header says: when it was taken, and whether it is a Live Photo's movement."""

import io
import re
import struct
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import BinaryIO

from patchword_core.images.exif_tags import clock_reading

# Android names a clip by the phone's clock, but for the Pixel, whose names are in UTC.
_DATED_NAME = re.compile(r"(?!PXL_)\D*(\d{8})_?(\d{6})")
_WIDEST_ZONE = timedelta(hours=15)
_LIVE_PHOTO_KEY = b"com.apple.quicktime.content.identifier"
# A Live Photo lasts three seconds, and a trail camera's shortest clip five.
_LIVE_PHOTO_SECONDS = 4
_HEADER_BYTES = 64_000


def clip_time(tags: Mapping[str, str], name: str) -> float | None:
    """The capture time by the camera's clock, as for a photo, from FFmpeg's tags.

    QuickTime's `creation_time` is meant to be in UTC. A camera that knows no time zone writes its
    clock's time there all the same, so only a phone's is converted.
    """
    # FFmpeg gives an AVI's IDIT as `creation_time`, and its ICRD and QuickTime's ©day as `date`.
    for key in ("com.apple.quicktime.creationdate", "date", "creation_time"):
        # A day alone is no time, and a clock that was never set starts by 1970.
        if (taken := clock_reading(tags.get(key, ""))) and ":" in tags[key] and taken.year > 1970:
            if tags[key].endswith("Z"):
                taken = _by_phones_clock(taken, tags, name) or taken
            return taken.replace(tzinfo=UTC).timestamp()
    return None


def is_live_movement(path: Path) -> bool:
    """Whether a clip that has a photo's name is part of that photo: a Live Photo's, or as brief.

    Listing a folder asks this of every such clip, and FFmpeg would take a hundred times as long.
    """
    with suppress(OSError, ValueError, struct.error), path.open("rb") as stream:
        for kind, start, end in boxes(stream):
            if kind == b"moov":
                stream.seek(start)
                header = stream.read(min(end - start, _HEADER_BYTES))
                at = header.index(b"mvhd") + 4
                scale, ticks = struct.unpack_from(">20xIQ" if header[at] else ">12xII", header, at)
                return _LIVE_PHOTO_KEY in header or 0 < ticks < _LIVE_PHOTO_SECONDS * scale
    return False


def boxes(stream: BinaryIO) -> Iterator[tuple[bytes, int, int]]:
    """Each outermost box's type, start and end, for as long as their lengths make sense.

    MP4, MOV, HEIC and AVIF files are all made of boxes (ISO/IEC 14496-12).
    """
    start, size = 0, stream.seek(0, io.SEEK_END)
    while start + 16 <= size:
        stream.seek(start)
        length, kind, long_length = struct.unpack(">I4sQ", stream.read(16))
        if (length := long_length if length == 1 else length) < 8:
            return
        yield kind, start, start + length
        start += length


def _by_phones_clock(utc: datetime, tags: Mapping[str, str], name: str) -> datetime | None:
    """A phone's time: by its stated zone, its file's name, or else this computer's zone."""
    with suppress(KeyError, ValueError):
        return utc.astimezone(
            datetime.strptime(tags["com.samsung.android.utc_offset"], "%z").tzinfo
        )
    if found := _DATED_NAME.match(name):
        with suppress(ValueError):
            named = datetime.fromisoformat(f"{found[1]}T{found[2]}Z")
            if abs(named - utc) < _WIDEST_ZONE:
                return named
    is_phone = any(key.startswith(("com.android.", "com.apple.quicktime.")) for key in tags)
    return utc.astimezone() if is_phone else None
