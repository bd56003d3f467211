"""Converting any pixel mode and colour profile to 8-bit sRGB."""

import io
import re
import struct
from functools import cache, lru_cache
from typing import BinaryIO, NamedTuple

import numpy as np
from PIL import Image, ImageCms, ImageFilter

from patchword_core.arrays import Floats, Pixels

DEEP_MODES = frozenset({"I", "F", "I;16", "I;16L", "I;16B", "I;16N"})
_BACKGROUND = (255, 255, 255)
_HEADER_BYTES = 256_000
_COLOUR_BOX = re.compile(rb"\0\0\0\x13colrnclx(.{4})", re.DOTALL)
_PQ, _HLG = 16, 18
# The x and y of red, green and blue. All have the white point D65.
_SRGB = ((0.640, 0.330), (0.300, 0.600), (0.150, 0.060))
_WIDE_GAMUTS = {
    9: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)),  # BT.2020
    12: ((0.680, 0.320), (0.265, 0.690), (0.150, 0.060)),  # Display P3
}
_D65 = (0.3127, 0.3290)
# Of a white sheet of paper in an HDR photo, by ITU-R BT.2408.
_WHITE_NITS = 203
# Light up to this share of white is kept as it is. The highlights share the rest.
_KNEE = 0.6
_GRID = 52


class Coding(NamedTuple):
    """The ITU-T H.273 numbers of colour primaries and transfer curve, in AVIF, HEIC or a clip."""

    primaries: int
    transfer: int


def read_coding(stream: BinaryIO) -> Coding | None:
    """The file's coding, or None if its colours can be taken for sRGB.

    The first colour box is the photo's. A gain map's comes after it.
    """
    stream.seek(0)
    if box := _COLOUR_BOX.search(stream.read(_HEADER_BYTES)):
        return unusual_coding(*struct.unpack(">HH", box[1]))
    return None


def unusual_coding(primaries: int, transfer: int) -> Coding | None:
    """The coding with these numbers, or None if its colours can be taken for sRGB."""
    is_unusual = primaries in _WIDE_GAMUTS or transfer in (_PQ, _HLG)
    return Coding(primaries, transfer) if is_unusual else None


def resizable(image: Image.Image) -> Image.Image:
    """The image in a mode whose values can be averaged."""
    if image.mode in DEEP_MODES:
        return Image.fromarray(np.asarray(image, dtype=np.float32))
    if image.has_transparency_data:
        return image if image.mode in ("RGBA", "LA") else image.convert("RGBA")
    if image.mode == "1":
        return image.convert("L")
    return image if image.mode in ("L", "RGB", "CMYK", "LAB") else image.convert("RGB")


def to_srgb(image: Image.Image, profile: bytes | Coding | None) -> Image.Image:
    """The image, as `resizable` gives it, in 8-bit sRGB. Transparent parts are shown on white."""
    if image.mode == "F":
        return Image.fromarray(stretch(np.asarray(image))).convert("RGB")
    if image.mode in ("RGBA", "LA"):
        canvas = Image.new("RGB", image.size, _BACKGROUND)
        canvas.paste(to_srgb(image.convert(image.mode[:-1]), profile), mask=image.getchannel("A"))
        return canvas
    if isinstance(profile, Coding):
        return image.convert("RGB").filter(_srgb_filter(profile))
    if profile and (transform := _transform(profile, image.mode)):
        return transform.apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


def stretch(values: Floats) -> Pixels:
    """Spread the values in use over 0–255: deep files seldom fill their type's range."""
    # Maps mark "no data" with NaN or an enormous number.
    known = np.abs(values) < 1e30
    low, high = (float(values[known].min()), float(values[known].max())) if known.any() else (0, 0)
    if low == high:
        low, high = 0, 1 if high <= 1 else 255 if high <= 255 else max(high, 65535)
    scaled = (np.where(known, values, low).astype(np.float64) - low) * (255 / (high - low))
    return np.asarray(scaled.round().clip(0, 255), dtype=np.uint8)


def has_deep_colour(image: Image.Image) -> bool:
    """Whether the file, not yet decoded, has 16-bit RGB, of which Pillow keeps the top 8 bits."""
    # A TIFF's fourth band may be infrared.
    pattern = "RGB[AX]?;16" if image.format == "TIFF" else "RGB;16"
    return any(re.search(pattern, str(tile.args)) for tile in getattr(image, "tile", ())[:1])


def fill_range(pixels: Pixels) -> Pixels:
    """Brighten what a 10- to 14-bit sensor wrote into 16-bit channels, which looks black."""
    bits = int(pixels.max()).bit_length()
    return pixels * np.uint8(255 // (2**bits - 1)) if 1 <= bits <= 6 else pixels


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """The transform to sRGB, or None if the profile is sRGB, is damaged, or is for another mode."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if (source.profile.profile_description or "").startswith("sRGB IEC61966"):
            return None
        # Without its one-pixel cache a transform can be shared between threads.
        return ImageCms.buildTransform(
            source, ImageCms.createProfile("sRGB"), mode, "RGB", flags=ImageCms.Flags.NOCACHE
        )
    except (OSError, ValueError, ImageCms.PyCMSError):
        return None


@cache
def _srgb_filter(coding: Coding) -> ImageFilter.Color3DLUT:
    steps = np.linspace(0, 1, _GRID)
    coded = np.stack(np.meshgrid(steps, steps, steps, indexing="ij")[::-1], axis=-1).reshape(-1, 3)
    gamut = _WIDE_GAMUTS.get(coding.primaries, _SRGB)
    light = (_light(coded, coding.transfer) @ np.linalg.solve(_xyz(_SRGB), _xyz(gamut)).T).clip(0)
    if coding.transfer in (_PQ, _HLG):
        over = (light - _KNEE).clip(0) / (1 - _KNEE)
        light = light.clip(max=_KNEE) + (1 - _KNEE) * over / (1 + over)
    srgb = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return ImageFilter.Color3DLUT(_GRID, srgb.clip(0, 1).astype(np.float32).ravel())


def _light(coded: Floats, transfer: int) -> Floats:
    """Linear light, shape (n, 3), in which white is 1. The HDR curves are ITU-R BT.2100's."""
    if transfer == _PQ:
        power = coded ** (1 / 78.84375)
        nits = 10_000 * ((power - 0.8359375).clip(0) / (18.8515625 - 18.6875 * power)) ** 6.277395
        return np.asarray(nits / _WHITE_NITS)
    if transfer == _HLG:
        bright = (np.exp((coded - 0.55991073) / 0.17883277) + 0.28466892) / 12
        scene = np.where(coded <= 0.5, coded**2 / 3, bright)
        luminance = scene @ np.array([[0.2627], [0.6780], [0.0593]])
        return np.asarray(1000 * luminance**0.2 * scene / _WHITE_NITS)
    return np.where(coded < 0.04045, coded / 12.92, ((coded + 0.055) / 1.055) ** 2.4)


def _xyz(gamut: tuple[tuple[float, float], ...]) -> Floats:
    """The matrix from linear RGB to CIE XYZ."""
    *columns, white = (np.array([x, y, 1 - x - y]) / y for x, y in (*gamut, _D65))
    primaries = np.column_stack(columns)
    return np.asarray(primaries * np.linalg.solve(primaries, white))
