"""Opening an image file within the limits, with every failure put in plain words."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import BinaryIO

from PIL import Image, PngImagePlugin, UnidentifiedImageError

from patchword_core.errors import UnreadableFile
from patchword_core.images.formats import has_extra, install_advice, missing_extra
from patchword_core.limits import MAX_XML_BYTES

# A baseline JPEG is decoded at an eighth of its size; everything else is held whole.
MAX_JPEG_PIXELS = 1_000_000_000
MAX_PIXELS = 250_000_000

# Pillow's own guard would refuse a 200-megapixel phone photo. It still stops a file that lies
# about its size in a later frame or tile.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_JPEG_PIXELS)
PngImagePlugin.MAX_TEXT_CHUNK = max(PngImagePlugin.MAX_TEXT_CHUNK, MAX_XML_BYTES)
# Remarks on odd metadata would land in the middle of a progress bar.
warnings.filterwarnings("ignore", module=r"PIL\.")

JPEG_FORMATS = ("JPEG", "MPO")


@contextmanager
def plain_failures() -> Iterator[None]:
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
    with plain_failures(), path.open("rb") as stream:
        if not stream.peek(1):
            raise UnreadableFile("The file is empty (0 bytes).")
        yield stream


def identify(stream: BinaryIO, name: str) -> Image.Image:
    """Read the header. The contents decide the format, whatever the name says."""
    try:
        image = Image.open(stream, formats=_formats())
    except UnidentifiedImageError:
        if extra := missing_extra(name):
            raise UnreadableFile(install_advice(extra)) from None
        raise
    is_baseline_jpeg = image.format in JPEG_FORMATS and not image.info.get("progressive")
    check_size(image.size, MAX_JPEG_PIXELS if is_baseline_jpeg else MAX_PIXELS)
    return image


def check_size(size: tuple[int, int], limit: int = MAX_PIXELS) -> None:
    width, height = size
    if width * height > limit:
        raise UnreadableFile(
            f"The image is too large: {width:,} × {height:,} pixels is over the limit of "
            f"{limit // 10**6:,} megapixels."
        )


@cache
def _formats() -> tuple[str, ...]:
    """Only these: some of Pillow's other readers start outside programs."""
    formats = ("JPEG", "PNG", "TIFF", "WEBP", "AVIF", "BMP", "GIF")
    if not has_extra("heic"):
        return formats
    import pillow_heif

    pillow_heif.register_heif_opener(depth_images=False, aux_images=False)
    return (*formats, "HEIF")
