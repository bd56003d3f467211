"""When a photo was taken, by the camera's own clock."""

from collections.abc import Mapping
from datetime import UTC, datetime

from PIL import ExifTags, Image

_TAGS = (
    (ExifTags.Base.DateTimeOriginal, ExifTags.Base.SubsecTimeOriginal),
    (ExifTags.Base.DateTimeDigitized, ExifTags.Base.SubsecTimeDigitized),
)


def capture_time(exif: Image.Exif) -> float | None:
    try:
        return time_among(exif.get_ifd(ExifTags.IFD.Exif))
    except Exception:  # A damaged block is no reason to give up the photo.
        return None


def time_among(tags: Mapping[int, object]) -> float | None:
    """Seconds since 1970, read as if the clock were in UTC, so that a date is the one it showed."""
    for whole, fraction in _TAGS:
        try:
            taken = datetime.fromisoformat(_text(tags.get(whole)).replace(":", "-", 2))
        except ValueError:
            continue
        digits = _text(tags.get(fraction))
        seconds = float(f"0.{digits}") if digits.isdecimal() else 0.0
        return taken.replace(tzinfo=UTC).timestamp() + seconds
    return None


def _text(value: object) -> str:
    return value.strip("\0 ") if isinstance(value, str) else ""
