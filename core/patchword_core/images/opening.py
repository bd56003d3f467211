"""Opening an image or RAW file within the limits, with every failure put in plain words."""

import io
import os
import re
import struct
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, BinaryIO

from PIL import ExifTags, Image, PngImagePlugin, TiffImagePlugin, UnidentifiedImageError

from patchword_core.errors import UnreadableFile
from patchword_core.files import extended
from patchword_core.images.exif_tags import read_exif
from patchword_core.images.formats import is_raw
from patchword_core.images.rasters import TIFF_AND_BIGTIFF, Raster, has_more_pages, is_raster
from patchword_core.limits import MAX_XML_BYTES

# A baseline JPEG is decoded at an eighth of its size; everything else is held whole.
MAX_JPEG_PIXELS = 1_000_000_000
MAX_PIXELS = 250_000_000
# OpenJPEG holds four bytes a sample, beside the picture itself.
MAX_JPEG_2000_PIXELS = 80_000_000

# Pillow's own guard would refuse a 200-megapixel phone photo. It still stops a file that lies
# about its size in a later frame or tile.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_JPEG_PIXELS)
PngImagePlugin.MAX_TEXT_CHUNK = max(PngImagePlugin.MAX_TEXT_CHUNK, MAX_XML_BYTES)
# Remarks on odd metadata would land in the middle of a progress bar.
warnings.filterwarnings("ignore", module=r"PIL\.")

JPEG_FORMATS = ("JPEG", "MPO")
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
_PNG_METADATA = (b"tEXt", b"zTXt", b"iTXt", b"eXIf")
# LibRaw's flips from 1 to 7, which are EXIF's orientations in another order.
_LIBRAW_TURNS = {flip: _EXIF_TURNS[n] for flip, n in enumerate((2, 4, 3, 5, 8, 6, 7), 1)}


@dataclass(frozen=True)
class OpenPhoto:
    """A photo whose header has been read, and whose pixels have not.

    `size` and `picture` are as stored, and `turn` makes them upright. `picture` takes the longer
    side that is needed. `header` is Pillow's image, which RAW files and rasters lack.
    """

    stream: BinaryIO
    size: tuple[int, int]
    turn: Transposition
    picture: Callable[[int], Image.Image]
    header: Image.Image | None = None
    has_more_pages: bool = False


@contextmanager
def open_photo(path: Path) -> Iterator[OpenPhoto]:
    """Open a photo of any supported format. Any failure while it is open is `UnreadableFile`."""
    with open_photo_file(path) as stream:
        if is_raw(path.name):
            with _open_raw(stream) as photo:
                yield photo
        else:
            yield _open_image(stream)


@contextmanager
def plain_failures() -> Iterator[None]:
    """Turn whatever a decoder raises into an `UnreadableFile` that names the cause."""
    try:
        yield
    except UnreadableFile:
        raise
    except UnidentifiedImageError as error:
        raise UnreadableFile(
            "The file is damaged, or is not a kind of image that Patchword reads."
        ) from error
    except Image.DecompressionBombError as error:
        raise UnreadableFile(
            f"The image is too large: the limit is {MAX_JPEG_PIXELS // 10**6:,} megapixels for "
            f"JPEG and {MAX_PIXELS // 10**6} for other formats."
        ) from error
    except MemoryError as error:
        raise UnreadableFile("The image is too large for the memory that is free.") from error
    # Decoders answer damaged bytes with nearly every kind of exception.
    except Exception as error:
        if isinstance(error, OSError) and error.errno and error.filename:
            raise UnreadableFile(f"The file cannot be opened: {error.strerror}.") from error
        if "truncated" in str(error).lower():
            raise UnreadableFile("The image is truncated: its data ends early.") from error
        detail = " ".join(str(error).split()).rstrip(".")
        raise UnreadableFile(f"The image is damaged ({detail}).") from error


@contextmanager
def open_photo_file(path: Path) -> Iterator[BinaryIO]:
    with plain_failures(), extended(path).open("rb") as stream:
        if not stream.peek(1):
            raise UnreadableFile("The file is empty (0 bytes).")
        yield stream


def check_size(size: tuple[int, int], limit: int = MAX_PIXELS) -> None:
    width, height = size
    if width * height > limit:
        raise UnreadableFile(
            f"The image is too large: {width:,} × {height:,} pixels is over the limit of "
            f"{limit // 10**6:,} megapixels."
        )


def pending_turn(image: Image.Image) -> Transposition:
    """The turn that makes the image upright, unless its decoder applies that itself."""
    if image.format == "TIFF":
        return None
    return _EXIF_TURNS.get(read_exif(image).get(ExifTags.Base.Orientation, 1))


def turned_size(size: tuple[int, int], turn: Transposition) -> tuple[int, int]:
    return (size[1], size[0]) if turn in _SIDEWAYS else size


def _open_image(stream: BinaryIO) -> OpenPhoto:
    """Open any file but a RAW one. Its contents decide the format, whatever its name says."""
    try:
        image = Image.open(stream, formats=_formats())
    except UnidentifiedImageError:
        stream.seek(0)
        if stream.read(4) not in TIFF_AND_BIGTIFF:
            raise
        return _open_raster(stream)
    if isinstance(image, TiffImagePlugin.TiffImageFile) and is_raster(image):
        return _open_raster(stream)
    is_baseline_jpeg = image.format in JPEG_FORMATS and not image.info.get("progressive")
    limit = MAX_JPEG_2000_PIXELS if image.format == "JPEG2000" else MAX_PIXELS
    check_size(image.size, MAX_JPEG_PIXELS if is_baseline_jpeg else limit)
    if image.format == "PNG":
        _read_late_png_chunks(image, stream)
    turn = _heif_turn(image, stream) if image.format == "HEIF" else pending_turn(image)
    return OpenPhoto(
        stream, image.size, turn, lambda _: image, image, has_more_pages(image, stream)
    )


def _open_raster(stream: BinaryIO) -> OpenPhoto:
    from tifffile import TiffFile

    stream.seek(0)
    raster = Raster(TiffFile(stream))
    check_size(raster.size)
    turn, has_more = _EXIF_TURNS.get(raster.orientation), raster.has_more_pages
    return OpenPhoto(stream, raster.size, turn, lambda _: raster.picture(), None, has_more)


@cache
def _formats() -> tuple[str, ...]:
    """The formats that Pillow may try. Some of its other readers start outside programs."""
    import pi_heif

    pi_heif.register_heif_opener(depth_images=False, aux_images=False)
    return "JPEG", "PNG", "TIFF", "WEBP", "AVIF", "BMP", "GIF", "HEIF", "JPEG2000"


def _heif_turn(image: Image.Image, stream: BinaryIO) -> Transposition:
    """The turn that a HEIC file's EXIF asks for, unless its container has one.

    libheif applies the container's turn and ignores EXIF, which is all that some files have.
    """
    stream.seek(0)
    if _HEIF_TURN_BOX.search(stream.read(_HEIF_HEADER_BYTES)):
        return None
    return _EXIF_TURNS.get(image.info.get("original_orientation") or 1)


def _read_late_png_chunks(image: Image.Image, stream: BinaryIO) -> None:
    """Add the text that follows the pixels to `image.info`, stepping over the pixels."""
    chunks = PngImagePlugin.PngStream(stream)
    start = stream.tell()
    stream.seek(8)
    is_late = False
    try:
        while (chunk := chunks.read())[0] != b"IEND":
            kind, position, length = chunk
            is_late = is_late or kind == b"IDAT"
            if is_late and kind in _PNG_METADATA:
                chunks.call(kind, position, length)
            stream.seek(position + length + 4)
    except (struct.error, SyntaxError, ValueError, OSError):
        pass  # The file ends early, which decoding it reports.
    stream.seek(start)
    image.info.update(chunks.im_info)


@contextmanager
def _open_raw(stream: BinaryIO) -> Iterator[OpenPhoto]:
    import rawpy

    try:
        with rawpy.RawPy() as raw:
            # By name LibRaw reads only the parts that it needs, but takes only plain names.
            if (name := os.fspath(stream.name)).isascii():
                raw.open_file(name)
            else:
                raw.open_buffer(stream)
            check_size(size := (raw.sizes.width, raw.sizes.height))
            turn = _LIBRAW_TURNS.get(raw.sizes.flip)
            yield OpenPhoto(stream, size, turn, partial(_raw_picture, raw, size))
    except rawpy.LibRawError as error:
        raise UnreadableFile(
            "The RAW file is damaged, or comes from a camera that rawpy does not know."
        ) from error


def _raw_picture(raw: Any, size: tuple[int, int], max_side: int) -> Image.Image:
    """The camera's preview if it is large enough, or else the developed RAW data, which is slow."""
    import rawpy

    side = min(max_side, max(size))
    with suppress(rawpy.LibRawNonFatalError, OSError):
        data = raw.extract_thumb().data
        is_jpeg = isinstance(data, bytes)
        preview = (
            Image.open(io.BytesIO(data), formats=["JPEG"]) if is_jpeg else Image.fromarray(data)
        )
        # One of another shape is letterboxed, cropped or already turned.
        stretch = preview.width * size[1] / (preview.height * size[0])
        if abs(stretch - 1) < 0.02 and max(preview.size) >= side:
            return preview
    half = 2 * side <= max(size)
    return Image.fromarray(raw.postprocess(half_size=half, use_camera_wb=True, user_flip=0))
