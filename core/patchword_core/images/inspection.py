"""What a scan needs from a photo: its size, its metadata, and whether it is whole."""

import io
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from PIL import Image, TiffImagePlugin

from patchword_core.images.exif_tags import (
    ExifDirectories,
    directories,
    raw_directories,
    read_exif,
)
from patchword_core.images.formats import is_raw
from patchword_core.images.loading import decoded
from patchword_core.images.metadata import Metadata, image_metadata, raw_metadata
from patchword_core.images.opening import (
    JPEG_FORMATS,
    open_photo,
    open_photo_file,
    turned_size,
)

# Decoding a file this small costs about as much as opening it.
_SMALL_FILE_BYTES = 32_000


@dataclass(frozen=True)
class Inspection:
    width: int
    height: int
    metadata: Metadata


def inspect_photo(path: Path, check_pixels: bool = False) -> Inspection:
    """A photo's upright size and metadata. Raises `UnreadableFile`.

    `check_pixels` also decodes it, unless it is a large file that ends as a whole one does.
    """
    with open_photo(path) as photo:
        image, stream = photo.header, photo.stream
        if image is None:
            picture = photo.picture(1) if check_pixels else None
            metadata = raw_metadata(stream)
        else:
            metadata = image_metadata(image, stream)
            picture = image if check_pixels and not _ends_whole(image, stream) else None
        if picture is not None:
            with decoded(picture, (1, 1)):
                pass
        return Inspection(*turned_size(photo.size, photo.turn), metadata)


def read_exif_tags(path: Path) -> ExifDirectories:
    if is_raw(path.name):
        with open_photo_file(path) as stream:
            return raw_directories(stream)
    with open_photo(path) as photo:
        return directories(read_exif(photo.picture(1)))


def _ends_whole(image: Image.Image, stream: BinaryIO) -> bool:
    """Whether the file is large, and ends as a whole one of its format does."""
    if (size := stream.seek(0, io.SEEK_END)) < _SMALL_FILE_BYTES:
        return False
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
