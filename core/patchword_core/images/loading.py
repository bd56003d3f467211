"""Loading a photo: decoding, shrinking, converting and turning it, in the cheapest order."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from patchword_core.arrays import Bools, Pixels
from patchword_core.errors import UnreadableFile
from patchword_core.images.clips import Frame, liveliest, open_clip
from patchword_core.images.colour import (
    DEEP_MODES,
    fill_range,
    has_deep_colour,
    read_coding,
    resizable,
    stretch,
    to_srgb,
)
from patchword_core.images.exif_tags import capture_time, read_exif
from patchword_core.images.formats import (
    CLIP_SUFFIXES,
    JPEG_SUFFIXES,
    RAW_SUFFIXES,
    TIFF_SUFFIXES,
    is_clip,
    suffix_of,
)
from patchword_core.images.opening import (
    Transposition,
    check_size,
    open_photo,
    pending_turn,
    plain_failures,
    turned_size,
)
from patchword_core.images.rasters import is_mask, without_strays
from patchword_core.outlines.geometry.outline import fitted

_LARGE_PIXELS = 40_000_000
_BAND_PIXELS = 4_000_000
_one_large_image = threading.Lock()

Box = tuple[float, float, float, float]


@dataclass(frozen=True, eq=False)
class LoadedImage:
    """A decoded photo. `pixels` may be reduced; `width` and `height` are the upright full size.

    A frame of a clip has its `frame_time`, in seconds from the clip's start.
    """

    pixels: Pixels
    width: int
    height: int
    captured: float | None = None
    reload: "Callable[[int], LoadedImage] | None" = None
    frame_time: float | None = None

    def at(self, max_side: int) -> "LoadedImage":
        """The same photo, decoded again if it is wanted larger."""
        is_enough = max(self.pixels.shape[:2]) >= min(max_side, max(self.width, self.height))
        return self if is_enough or self.reload is None else self.reload(max_side)


def load_image(path: Path, max_side: int, frame_time: float | None = None) -> LoadedImage:
    """The upright photo with its longer side at most `max_side`. Raises `UnreadableFile`.

    Of a clip it is the frame at `frame_time`. By default that is its *poster*: the sampled frame
    with the most movement, which stands for the clip wherever no model has chosen a better one.
    """
    if is_clip(path.name):
        with open_clip(path) as clip:
            if frame_time is None:
                sampled = {one.time: one.miniature() for one in clip.frames(clip.sample_times())}
                frame_time = list(sampled)[liveliest(list(sampled.values()))]
            return _load_frame(clip.frame(frame_time), clip.captured, max_side)
    with open_photo(path) as photo:
        image = photo.picture(max_side)
        captured = None if photo.header is None else capture_time(read_exif(image))
        if image.format in ("AVIF", "HEIF"):
            image.info["coding"] = read_coding(photo.stream)
        # Pillow does not say how deep a JPEG 2000 file's colours are.
        is_deep = has_deep_colour(image) or image.format == "JPEG2000"
        with decoded(image, fitted(photo.size, max_side)) as box:
            if image.mode in DEEP_MODES and suffix_of(path.name) in TIFF_SUFFIXES:
                image = without_strays(image)
            loaded = _finish(image, box, photo.size, photo.turn, max_side)
        pixels = fill_range(loaded.pixels) if is_deep else loaded.pixels
    # The backbone and the painting of regions often ask for the same size.
    reload = lru_cache(maxsize=1)(partial(load_image, path))
    return replace(loaded, pixels=pixels, captured=captured, reload=reload)


def load_frames(path: Path, max_side: int) -> Iterator[tuple[LoadedImage, Pixels]]:
    """A clip's sampled frames in order, each with the miniature that `liveliest` takes.

    Each holds its full-size frame for `at`, so keep only what is made of it.
    """
    with open_clip(path) as clip:
        for frame in clip.frames(clip.sample_times()):
            yield _load_frame(frame, clip.captured, max_side), frame.miniature()


def upright_size(path: Path) -> tuple[int, int]:
    """The upright photo's width and height, from its header or a clip's first frame."""
    if is_clip(path.name):
        with open_clip(path) as clip:
            frame = clip.frame(0)
        return turned_size(frame.size, frame.turn)
    with open_photo(path) as photo:
        return turned_size(photo.size, photo.turn)


def surveyed_area(path: Path, shape: tuple[int, int]) -> Bools | None:
    """Where the upright photo is neither clear nor without data, at `shape`. None if all over."""
    if suffix_of(path.name) in JPEG_SUFFIXES | RAW_SUFFIXES | CLIP_SUFFIXES:
        return None
    with open_photo(path) as photo:
        if photo.header and not photo.header.has_transparency_data:
            return None
        with decoded(image := photo.picture(max(shape)), photo.size):
            if (known := image.info.get("known")) is not None:
                image = Image.fromarray(known)
            small = image.resize(turned_size(shape[::-1], photo.turn), Image.Resampling.NEAREST)
            alpha = small if known is not None else small.convert("RGBA").getchannel("A")
    area = np.asarray(alpha if photo.turn is None else alpha.transpose(photo.turn)) > 0
    return None if area.all() else area


def from_memory(image: Image.Image | NDArray[Any], max_side: int) -> LoadedImage:
    """Load an image that is in memory, as `load_image` does a file. `image` is left as it is.

    An array is (height, width), or has 1 to 4 channels last. Floats run from 0 to 1.
    """
    with plain_failures():
        if not isinstance(image, Image.Image):
            image = _from_array(np.asarray(image))
        image.load()
        if 0 in image.size:
            raise UnreadableFile("The image has no pixels.")
        whole = (0, 0, *image.size)
        loaded = _finish(image, whole, image.size, pending_turn(image), max_side)
    return replace(loaded, reload=partial(from_memory, image))


def _from_array(array: NDArray[Any]) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    is_picture = array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)
    if not is_picture or not array.size or array.dtype.kind not in "buif":
        raise UnreadableFile(
            "An image array holds numbers and has the shape (height, width) or (height, width, "
            f"1 to 4 channels). This one holds {array.dtype} and has the shape {array.shape}."
        )
    if array.dtype != np.uint8:
        white = 1 if array.dtype.kind in "bf" and array.max() <= 1 else 255
        if array.min() >= 0 and array.max() <= white:
            array = (array * (255 / white)).round().astype(np.uint8)
        else:
            array = stretch(array.astype(np.float32))
    return Image.fromarray(array)


@contextmanager
def decoded(image: Image.Image, target: tuple[int, int]) -> Iterator[Box]:
    """Decode no more than `target` needs, and free the pixels afterwards.

    Yields the part of `image` that is picture: a draft's last row and column may not be.
    """
    draft = image.draft(None, target)
    check_size(image.size)
    with _one_large_image if image.width * image.height > _LARGE_PIXELS else nullcontext():
        try:
            image.load()
            may_be_infrared = image.format in ("TIFF", "JPEG2000") and image.mode == "RGBA"
            if may_be_infrared and not is_mask(np.array(image.histogram()[-256:])):
                image.putalpha(255)
            yield draft[1] if draft else (0, 0, *image.size)
        finally:
            image.close()


def _load_frame(frame: Frame, captured: float | None, max_side: int) -> LoadedImage:
    image = frame.picture(fitted(frame.size, max_side))
    loaded = _finish(image, (0, 0, *image.size), frame.size, frame.turn, max_side)
    reload = partial(_load_frame, frame, captured)
    return replace(loaded, captured=captured, reload=reload, frame_time=frame.time)


def _finish(
    image: Image.Image, box: Box, size: tuple[int, int], turn: Transposition, max_side: int
) -> LoadedImage:
    profile = image.info.get("icc_profile") or image.info.get("coding")
    small = to_srgb(_shrink(image, box, fitted(size, max_side)), profile)
    upright = small if turn is None else small.transpose(turn)
    return LoadedImage(np.array(upright), *turned_size(size, turn))


def _shrink(image: Image.Image, box: Box, target: tuple[int, int]) -> Image.Image:
    factor = max(1, max(image.size) // (2 * max(target)))
    image = _reduce(image, factor) if factor > 1 else resizable(image)
    if image.size == target:
        return image
    return image.resize(target, Image.Resampling.BICUBIC, (0, 0, box[2] / factor, box[3] / factor))


def _reduce(image: Image.Image, factor: int) -> Image.Image:
    """Average squares of pixels band by band, so that no second full-size copy is made."""
    rows = max(1, _BAND_PIXELS // (image.width * factor)) * factor
    bands = [
        resizable(image.crop((0, top, image.width, min(top + rows, image.height)))).reduce(factor)
        for top in range(0, image.height, rows)
    ]
    reduced = Image.new(bands[0].mode, (bands[0].width, sum(band.height for band in bands)))
    for number, band in enumerate(bands):
        reduced.paste(band, (0, number * rows // factor))
    return reduced
