"""Turning a photo upright, exactly once."""

import re
from typing import BinaryIO

from PIL import ExifTags, Image

Transposition = Image.Transpose | None

_EXIF_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_SIDEWAYS = {_EXIF_TURNS[orientation] for orientation in (5, 6, 7, 8)}
_HEIF_TURN_BOX = re.compile(rb"\0\0\0\x09(?:irot|imir)")
_HEIF_HEADER_BYTES = 256_000


def read_exif(image: Image.Image) -> Image.Exif:
    """Empty where the block is damaged, which is no reason to give up the pixels."""
    try:
        # PNG's own method would decode the whole image first.
        return Image.Image.getexif(image)
    except Exception:
        return Image.Exif()


def pending_turn(image: Image.Image) -> Transposition:
    """The turn that the decoder leaves to us."""
    if image.format == "TIFF":
        return None
    return _EXIF_TURNS.get(read_exif(image).get(ExifTags.Base.Orientation, 1))


def heif_turn(image: Image.Image, stream: BinaryIO) -> Transposition:
    """libheif applies the container's turn and ignores EXIF, which is all that some files have."""
    stream.seek(0)
    if _HEIF_TURN_BOX.search(stream.read(_HEIF_HEADER_BYTES)):
        return None
    return _EXIF_TURNS.get(image.info.get("original_orientation") or 1)


def turned_size(size: tuple[int, int], turn: Transposition) -> tuple[int, int]:
    return (size[1], size[0]) if turn in _SIDEWAYS else size
