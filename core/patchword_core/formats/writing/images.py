"""Copies of photos for a data set, which every training script reads as Patchword does."""

import io
from pathlib import Path

from PIL import Image

from patchword_core.images.formats import suffix_of
from patchword_core.images.loading import load_image
from patchword_core.images.opening import open_photo, plain_failures

_AS_THEY_ARE = {".jpg": "JPEG", ".jpeg": "JPEG", ".png": "PNG"}
_LOSSLESS = (".tif", ".tiff", ".bmp", ".gif")
_QUALITY = 95


def image_suffix(file: str) -> str:
    """That of the copy, which is a JPEG or a PNG."""
    if (suffix := suffix_of(file)) in _AS_THEY_ARE:
        return file[-len(suffix) :]
    return ".png" if suffix in _LOSSLESS else ".jpg"


def upright_image(path: Path, longer_side: int) -> bytes:
    """The file itself if it is plain and needs no turning. Raises `UnreadableFile`."""
    wanted = _AS_THEY_ARE[image_suffix(path.name).lower()]
    with open_photo(path) as photo:
        image = photo.header
        if image and photo.turn is None and image.format == wanted and image.mode in ("L", "RGB"):
            return path.read_bytes()
    return encoded_anew(path, longer_side, wanted, _QUALITY)


def encoded_anew(path: Path, longer_side: int, format: str, quality: int) -> bytes:
    pixels, encoded = load_image(path, longer_side).pixels, io.BytesIO()
    with plain_failures():
        Image.fromarray(pixels).save(encoded, format, quality=quality)
    return encoded.getvalue()
