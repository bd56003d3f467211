"""What a scan needs from a photo: its size, its metadata, and whether it is whole."""

import io
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from PIL import Image, TiffImagePlugin

from patchword_core.images.clip_headers import boxes
from patchword_core.images.clips import open_clip
from patchword_core.images.exif_tags import ExifDirectories, directories, raw_directories, read_exif
from patchword_core.images.formats import is_clip, is_raw
from patchword_core.images.loading import decoded
from patchword_core.images.metadata import Metadata, image_metadata, raw_metadata
from patchword_core.images.opening import JPEG_FORMATS, open_photo, open_photo_file, turned_size

# Decoding a file this small costs about as much as opening it.
_SMALL_FILE_BYTES = 32_000


@dataclass(frozen=True)
class Inspection:
    width: int
    height: int
    metadata: Metadata
    has_more_pages: bool = False


def inspect_photo(path: Path, check_pixels: bool = False) -> Inspection:
    """A photo's upright size and metadata. Raises `UnreadableFile`.

    `check_pixels` also decodes it, unless it is a large file that ends as a whole one does.
    """
    if is_clip(path.name):
        return _inspect_clip(path, check_pixels)
    with open_photo(path) as photo:
        image, stream = photo.header, photo.stream
        if image is None:
            # Opening a raster has shown that all its data is there.
            is_doubtful = is_raw(path.name) or stream.seek(0, io.SEEK_END) < _SMALL_FILE_BYTES
            if check_pixels and is_doubtful:
                _decode(photo.picture(1))
            metadata = raw_metadata(stream)
        else:
            metadata = image_metadata(image, stream)
            if check_pixels:
                check_whole(image, stream)
        return Inspection(*turned_size(photo.size, photo.turn), metadata, photo.has_more_pages)


def check_whole(image: Image.Image, stream: BinaryIO) -> None:
    """Decode and close an open image, unless it is a large file that ends as a whole one does."""
    if not _ends_whole(image, stream):
        _decode(image)


def read_metadata(path: Path) -> tuple[Metadata, ExifDirectories]:
    """A photo's metadata and all its EXIF tags, at one opening where that will do."""
    if not (is_raw(path.name) or is_clip(path.name)):
        with open_photo(path) as photo:
            if image := photo.header:
                return image_metadata(image, photo.stream), directories(read_exif(image))
    with open_photo_file(path) as stream:
        return inspect_photo(path).metadata, raw_directories(stream)


def _decode(picture: Image.Image) -> None:
    with decoded(picture, (1, 1)):
        pass


def _inspect_clip(path: Path, check_pixels: bool) -> Inspection:
    with open_clip(path) as clip:
        if check_pixels:
            clip.check_whole()
        # Only a decoded frame says which way up the clip is.
        frame = clip.frame(0)
    with open_photo_file(path) as stream:
        found = raw_metadata(stream)
    position = clip.position or found.exif_position
    metadata = replace(found, captured=clip.captured, exif_position=position)
    return Inspection(*turned_size(frame.size, frame.turn), metadata)


def _ends_whole(image: Image.Image, stream: BinaryIO) -> bool:
    """Whether the file is large, and ends as a whole one of its format does."""
    if (size := stream.seek(0, io.SEEK_END)) < _SMALL_FILE_BYTES:
        return False
    stream.seek(size - 12)
    tail = stream.read()
    if image.format in (*JPEG_FORMATS, "JPEG2000"):
        return tail.rstrip(b"\0").endswith(b"\xff\xd9")
    if image.format == "PNG":
        return tail[4:8] == b"IEND"
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        starts = image.tag_v2.get(TiffImagePlugin.STRIPOFFSETS, ())
        lengths = image.tag_v2.get(TiffImagePlugin.STRIPBYTECOUNTS, ())
        return 0 < max(map(sum, zip(starts, lengths, strict=False)), default=0) <= size
    if image.format in ("HEIF", "AVIF"):
        return any(end == size for *_, end in boxes(stream))
    # Opening a WebP file has checked its length already.
    return image.format == "WEBP"
