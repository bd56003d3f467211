"""A copy of the photo for labelme, where it would refuse the original or show it turned."""

import base64
from pathlib import Path

from PIL import ExifTags, Image

from patchword_core.files.exports.images import encoded_anew
from patchword_core.files.images.formats import is_raw, suffix_of
from patchword_core.files.images.loading import open_header
from patchword_core.files.images.opening import JPEG_FORMATS, open_photo_file

_PLAIN_FORMATS = (*JPEG_FORMATS, "PNG", "TIFF", "BMP", "WEBP")
_QUALITY = 90


def image_data(path: Path, longer_side: int) -> str | None:
    """The upright, full-size photo as a JPEG in base64. Raises `UnreadableFile`."""
    if not is_raw(path.name) and _opens_in_labelme(path):
        return None
    return base64.b64encode(encoded_anew(path, longer_side, "JPEG", _QUALITY)).decode()


def _opens_in_labelme(path: Path) -> bool:
    with open_photo_file(path) as stream:
        image, turn = open_header(stream, path.name)
        if turn is not None and not _is_jpeg_turned_in_exif(image):
            return False
        # It hands a .png file to Qt as it is, and saves most others as a JPEG first.
        is_png = image.format == "PNG" and suffix_of(path.name) == ".png"
        modes = ("1", "L", "LA", "P", "RGB", "RGBA") if is_png else ("L", "RGB")
        return image.format in _PLAIN_FORMATS and image.mode in modes


def _is_jpeg_turned_in_exif(image: Image.Image) -> bool:
    exif = Image.Exif()
    exif.load(image.info.get("exif", b"") if image.format in JPEG_FORMATS else b"")
    return ExifTags.Base.Orientation in exif
