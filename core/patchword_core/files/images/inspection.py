"""What a scan needs from a photo: its size, its metadata, and whether it is whole."""

import io
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from PIL import Image, TiffImagePlugin

from patchword_core.files.images.formats import is_raw
from patchword_core.files.images.loading import load_image, open_header
from patchword_core.files.images.metadata import Metadata, image_metadata, raw_metadata
from patchword_core.files.images.opening import JPEG_FORMATS, open_photo_file
from patchword_core.files.images.orientation import turned_size
from patchword_core.files.images.raw import open_raw

# Decoding a file this small costs about as much as opening it.
_SMALL_FILE_BYTES = 32_000


@dataclass(frozen=True)
class Inspection:
    """`needs_decoding` is False for a large file that ends as a whole one does."""

    width: int
    height: int
    metadata: Metadata
    needs_decoding: bool


def inspect_photo(path: Path) -> Inspection:
    with open_photo_file(path) as stream:
        if is_raw(path.name):
            with open_raw(stream) as raw:
                width, height = turned_size(raw.size, raw.turn)
            return Inspection(width, height, raw_metadata(stream), needs_decoding=True)
        image, turn = open_header(stream, path.name)
        metadata = image_metadata(image, stream)
        size = stream.seek(0, io.SEEK_END)
        doubtful = size < _SMALL_FILE_BYTES or not _ends_whole(image, stream, size)
        return Inspection(*turned_size(image.size, turn), metadata, doubtful)


def check_pixels(path: Path) -> None:
    """Raise `UnreadableFile` as `load_image` would, at the least cost."""
    load_image(path, max_side=1)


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
