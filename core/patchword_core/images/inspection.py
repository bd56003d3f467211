"""What a scan needs from a photo: its size, its metadata, and whether it is whole."""

import io
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from PIL import Image, TiffImagePlugin

from patchword_core.images.exif_tags import ExifDirectories, directories, raw_directories
from patchword_core.images.formats import is_raw
from patchword_core.images.loading import decoded, open_header
from patchword_core.images.metadata import Metadata, image_metadata, raw_metadata
from patchword_core.images.opening import JPEG_FORMATS, open_photo_file
from patchword_core.images.orientation import read_exif, turned_size
from patchword_core.images.raw import open_raw

# Decoding a file this small costs about as much as opening it.
_SMALL_FILE_BYTES = 32_000


@dataclass(frozen=True)
class Inspection:
    width: int
    height: int
    metadata: Metadata


def inspect_photo(path: Path, check_pixels: bool = False) -> Inspection:
    """`check_pixels` decodes the photo, unless it is a large file that ends as a whole one does."""
    with open_photo_file(path) as stream:
        if is_raw(path.name):
            with open_raw(stream) as raw:
                if check_pixels:
                    _try_decoding(raw.picture(max_side=1))
                return Inspection(*turned_size(raw.size, raw.turn), raw_metadata(stream))
        image, turn = open_header(stream, path.name)
        seen = Inspection(*turned_size(image.size, turn), image_metadata(image, stream))
        size = stream.seek(0, io.SEEK_END)
        if check_pixels and (size < _SMALL_FILE_BYTES or not _ends_whole(image, stream, size)):
            _try_decoding(image)
        return seen


def read_exif_tags(path: Path) -> ExifDirectories:
    with open_photo_file(path) as stream:
        if is_raw(path.name):
            return raw_directories(stream)
        return directories(read_exif(open_header(stream, path.name)[0]))


def _try_decoding(image: Image.Image) -> None:
    # A HEIC file's draft is its thumbnail, which can outlive the photo.
    with decoded(image, image.size if image.format == "HEIF" else (1, 1)):
        pass


def _ends_whole(image: Image.Image, stream: BinaryIO, size: int) -> bool:
    stream.seek(size - 12)
    tail = stream.read()
    if image.format in JPEG_FORMATS:
        return tail.rstrip(b"\0").endswith(b"\xff\xd9")
    if image.format == "PNG":
        return tail[4:8] == b"IEND"
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        starts = image.tag_v2.get(TiffImagePlugin.STRIPOFFSETS, ())
        lengths = image.tag_v2.get(TiffImagePlugin.STRIPBYTECOUNTS, ())
        return 0 < max(map(sum, zip(starts, lengths, strict=False)), default=0) <= size
    if image.format in ("HEIF", "AVIF"):
        return _boxes_fill(stream, size)
    # Opening a WebP file has checked its length already.
    return image.format == "WEBP"


def _boxes_fill(stream: BinaryIO, size: int) -> bool:
    position = 0
    while position + 16 <= size:
        stream.seek(position)
        length, _, long_length = struct.unpack(">I4sQ", stream.read(16))
        length = long_length if length == 1 else length
        if length < 8:
            return False
        position += length
    return position == size
