"""Scientific TIFFs as pictures: many bands or channels, measurements, and areas with no data."""

import logging
import math
import re
from contextlib import suppress
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, TiffImagePlugin

from patchword_core.arrays import Bools, Floats
from patchword_core.errors import UnreadableFile

if TYPE_CHECKING:
    from tifffile import TiffFile

MAX_RASTER_BYTES = 1_000_000_000
TIFF_AND_BIGTIFF = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_NO_DATA_TAG = 42113
# GeoTIFF's pixel scale, tie points, transformation and keys.
_MAP_TAGS = (33550, 33922, 34264, 34735)
# How ImageJ, OME and tifffile say in the description that further pages are channels or slices.
_CHANNELS = re.compile(r'\b(?:channels|slices)=(?!1\b)|\bSize[CZ]="(?!1")|^\{.*"shape"')
_GREY, _RGB, _YCBCR = 1, 2, 6
_ALPHAS = (1, 2)
# WebP and JPEG XL, with which GDAL compresses maps, and which Pillow's TIFF decoder lacks.
_NEWER_CODECS = (50001, 50002, 52546)
# What maps put where there is no data, even if they do not say so. Floats add enormous numbers.
_USUAL_NO_DATA = (-9999, -99999, -32767, -32768, -(2**31))
# The share of values that a stretch lets go black, and white, so that hot pixels do not set it.
_CLIPPED = 0.001
# A value this many times further off than all the others lie apart is no measurement.
_STRAY = 10
_FEW_PAGES = 16
_VALUES_AT_ONCE = 4_000_000

# Remarks on odd tags would land in the middle of a progress bar.
logging.getLogger("tifffile").setLevel(logging.CRITICAL)
logging.getLogger("PIL.TiffImagePlugin").setLevel(logging.CRITICAL)


def is_raster(image: TiffImagePlugin.TiffImageFile) -> bool:
    """Whether a TIFF that Pillow has opened holds more than Pillow would show of it."""
    tags = image.tag_v2
    kind = tags.get(TiffImagePlugin.PHOTOMETRIC_INTERPRETATION)
    if kind not in (_GREY, _RGB, _YCBCR):
        return False
    samples = tags.get(TiffImagePlugin.SAMPLESPERPIXEL, 1)
    is_deep = max(tags.get(TiffImagePlugin.BITSPERSAMPLE, (1,))) > 8
    is_planar = tags.get(TiffImagePlugin.PLANAR_CONFIGURATION) == 2
    is_map = any(tag in tags for tag in _MAP_TAGS)
    description = str(tags.get(TiffImagePlugin.IMAGEDESCRIPTION, ""))
    return (
        _NO_DATA_TAG in tags
        or tags.get(TiffImagePlugin.COMPRESSION) in _NEWER_CODECS
        or max(tags.get(TiffImagePlugin.SAMPLEFORMAT, (1,))) > 1
        or (kind == _GREY and samples > 1 and image.mode != "LA")
        or (samples > 1 and is_deep and (is_planar or is_map))
        or (is_map and (samples not in (1, 3) or image.is_animated))
        or (image.is_animated and bool(_CHANNELS.search(description)))
    )


def has_more_pages(image: Image.Image, stream: BinaryIO) -> bool:
    """Whether Pillow's image is a TIFF with a second picture, which is not shown."""
    if not (isinstance(image, TiffImagePlugin.TiffImageFile) and image.is_animated):
        return False
    stream.seek(0)
    header = stream.read(16)
    following = TiffImagePlugin.ImageFileDirectory_v2(header[: 16 if b"+" in header[:4] else 8])
    stream.seek(image.tag_v2.next)
    following.load(stream)
    return _is_a_picture(following.get(ExifTags.Base.NewSubfileType, 0))


def is_mask(counts: NDArray[Any]) -> bool:
    """Whether a band that is tagged as alpha is that, by its histogram over 256 levels.

    Aerial photos often have infrared there. True alpha is mostly opaque where it is not clear.
    """
    return bool(2 * counts[255] >= counts[1:].sum())


def without_strays(image: Image.Image) -> Image.Image:
    """A deep band with a lone value far below or above all others moved to the nearest of those.

    It marks missing data that the file does not declare, or a hot pixel, and would set the stretch.
    """
    step = 1 + math.isqrt(image.width * image.height // (4 * _VALUES_AT_ONCE))
    size = math.ceil(image.width / step), math.ceil(image.height / step)
    values = np.asarray(image.resize(size, Image.Resampling.NEAREST))
    low, high = values.min().item(), values.max().item()
    others = (values > low) & (values < high)
    first = values.min(where=others, initial=high).item()
    last = values.max(where=others, initial=low).item()
    reach = _STRAY * (last - first)
    if not 0 < reach < max(first - low, high - last):
        return image
    low, high = first if first - low > reach else low, last if high - last > reach else high
    return Image.fromarray(np.asarray(image).clip(low, high))


class Raster:
    """The first image of a TIFF, whose header has been read."""

    def __init__(self, tiff: "TiffFile") -> None:
        self._tiff, self._series = tiff, tiff.series[0]
        self._page = page = self._series.keyframe
        self.size = page.imagewidth, page.imagelength
        self.orientation = int(page.tags.valueof("Orientation", 1))
        axes, shape = self._series.axes, self._series.shape
        # tifffile calls an axis Q if nothing names it. A few grey pages there are taken as bands.
        self._kept = [
            axis in "YXSCZ" or (axis == "Q" and length <= _FEW_PAGES and "S" not in axes)
            for axis, length in zip(axes, shape, strict=True)
        ]
        if (size := self._series.nbytes) > MAX_RASTER_BYTES:
            raise UnreadableFile(
                f"The image is too large: its bands hold {size / 10**9:,.1f} GB, which is over "
                f"the limit of {MAX_RASTER_BYTES // 10**9} GB. Cut it into tiles."
            )
        ends = map(sum, zip(page.dataoffsets, page.databytecounts, strict=False))
        if max(ends, default=0) > tiff.filehandle.size:
            raise UnreadableFile("The image is truncated: its data ends early.")

    @property
    def has_more_pages(self) -> bool:
        """Whether it holds pictures that `picture` leaves out."""
        return not all(self._kept) or any(
            _is_a_picture(other.keyframe.subfiletype) for other in self._tiff.series[1:]
        )

    def picture(self) -> Image.Image:
        """One deep band in mode F, or else 8-bit colour that is clear where there is no data."""
        bands, known = self._bands(), self._masked()
        is_colour = self._page.photometric in (_RGB, _YCBCR)
        if alpha := self._alpha(bands):
            known &= bands[alpha] > 0
            bands[alpha:-1] = bands[alpha + 1 :]
            bands = bands[:-1]
        known &= self._with_data(bands)
        if len(bands) == 1 and bands.dtype != np.uint8:
            return _measurements(bands[0], known)
        is_plain = self._page.samplesperpixel - bool(alpha) == len(bands)
        if is_plain and (is_colour or (len(bands) in (3, 4) and bands.dtype == np.uint8)):
            bands = bands[:3]
        pixels = np.empty((*known.shape, 4), np.uint8)
        _mix(bands, known, pixels[..., :3], as_one=is_plain and len(bands) in (1, 3))
        pixels[..., 3] = known * np.uint8(255)
        return Image.fromarray(pixels)

    def _bands(self) -> NDArray[Any]:
        """The values as (bands, height, width): the first moment, and a stack's brightest."""
        values = self._series.asarray(maxworkers=1)
        values = values[tuple(slice(None) if kept else 0 for kept in self._kept)]
        axes = [axis for axis, kept in zip(self._series.axes, self._kept, strict=True) if kept]
        if "Z" in axes:
            values = values.max(axis=axes.index("Z"))
            axes.remove("Z")
        values = np.moveaxis(values, (axes.index("Y"), axes.index("X")), (-2, -1))
        return values.reshape(-1, *values.shape[-2:])

    def _masked(self) -> Bools:
        """Where there is data by the mask that GDAL keeps as a page, or else everywhere."""
        shape = self.size[::-1]
        for page in self._tiff.pages[1:_FEW_PAGES]:
            if page.aspage().is_mask and page.shape == shape:
                return np.asarray(page.asarray(), bool)
        return np.ones(shape, bool)

    def _alpha(self, bands: NDArray[Any]) -> int | None:
        """The position of the band that is truly alpha, which is never the first."""
        extra = self._page.extrasamples
        for position, kind in enumerate(extra, len(bands) - len(extra)):
            if kind in _ALPHAS:
                alpha = _sample(bands[position : position + 1])
                # Deep files take 1, 255 or their type's largest value for opaque.
                most = float(np.nanmax(alpha))
                opaque = next((level for level in (1, 255, 65535) if most <= level), most)
                if is_mask(np.histogram(alpha, 256, (0, opaque))[0]):
                    return position
        return None

    @np.errstate(over="ignore")
    def _with_data(self, bands: NDArray[Any]) -> Bools:
        """Where any band has data. Black is a common no-data value, and also a colour's part."""
        marks: list[float] = [*_USUAL_NO_DATA] if bands.dtype.kind in "if" else []
        with suppress(ValueError):
            marks.append(float(self._page.tags.valueof(_NO_DATA_TAG, "")))
        known = np.zeros(bands.shape[1:], bool)
        for band in bands:
            valid = (band > -1e30) & (band < 1e30)
            for mark in marks:
                valid &= band != mark
            known |= valid
            if len(bands) > 1 and bands.dtype.kind == "f":
                band[~valid] = np.nan
        return known


def _is_a_picture(subfile_type: int) -> bool:
    """Whether a page is neither a reduced copy (bit 0) nor a mask (bit 2)."""
    return not subfile_type & 0b101


@np.errstate(over="ignore")
def _measurements(band: NDArray[Any], known: Bools) -> Image.Image:
    """The band with its lowest value where it has none, so that no mark sets its stretch."""
    values = band.astype(np.float32, copy=False)
    values[~known] = values.min(where=known, initial=np.inf) if known.any() else 0
    image = Image.fromarray(values)
    image.info["known"] = None if known.all() else known
    return image


def _mix(bands: NDArray[Any], known: Bools, pixels: NDArray[Any], *, as_one: bool) -> None:
    """Fill `pixels` with the bands, each in its hue. `as_one` keeps the bands' balance."""
    low, high = np.zeros(len(bands), np.float32), np.full(len(bands), 255, np.float32)
    if bands.dtype != np.uint8 or not as_one:
        sample = _sample(bands)[:, _sample(known[None])[0]].astype(np.float32)
        for row in range(len(bands)):
            low[row], high[row] = _range(sample if as_one else sample[row])
    gain = 255 / (high - low)
    hues, rows = _hues(len(bands)), max(1, _VALUES_AT_ONCE // bands[:, 0].size)
    for top in range(0, len(pixels), rows):
        part = np.moveaxis(bands[:, top : top + rows], 0, -1).astype(np.float32)
        levels = np.nan_to_num((part - low) * gain, copy=False).clip(0, 255)
        pixels[top : top + rows] = (levels @ hues).round()


def _range(values: Floats) -> tuple[float, float]:
    values = values[np.isfinite(values)]
    for clipped in (_CLIPPED, 0) if values.size else ():
        low, high = np.quantile(values, (clipped, 1 - clipped)).tolist()
        if low < high:
            return low, high
    return 0, float(values.max(initial=1))


def _hues(count: int) -> Floats:
    """Colours evenly around the wheel from red, shaped (count, 3), which add up to white."""
    angles = np.arange(count)[:, None] / count - np.arange(3) / 3
    # A hue has none of a primary that is a third of the wheel away.
    weights = (1 - 3 * abs(angles - angles.round())).clip(0) if count > 1 else np.ones((1, 3))
    return np.asarray(weights / weights.sum(axis=0), np.float32)


def _sample(bands: NDArray[Any]) -> NDArray[Any]:
    """About a quarter of a million pixels of each band."""
    step = 1 + math.isqrt(bands[0].size) // 500
    return bands[:, ::step, ::step]
