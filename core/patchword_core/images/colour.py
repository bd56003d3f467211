"""Any pixel mode and colour profile to 8-bit sRGB."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms

from patchword_core.arrays import Floats, Pixels
from patchword_core.images.coding import Coding, srgb_filter

DEEP_MODES = frozenset({"I", "F", "I;16", "I;16L", "I;16B", "I;16N"})
_BACKGROUND = (255, 255, 255)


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
    """Takes what `resizable` gives. Transparent parts are shown on white."""
    if image.mode == "F":
        return Image.fromarray(stretch(np.asarray(image))).convert("RGB")
    if image.mode in ("RGBA", "LA"):
        canvas = Image.new("RGB", image.size, _BACKGROUND)
        canvas.paste(to_srgb(image.convert(image.mode[:-1]), profile), mask=image.getchannel("A"))
        return canvas
    if isinstance(profile, Coding):
        return image.convert("RGB").filter(srgb_filter(profile))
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
    return any("RGB;16" in str(tile.args) for tile in getattr(image, "tile", ())[:1])


def fill_range(pixels: Pixels) -> Pixels:
    """Brighten what a 10- to 14-bit sensor wrote into 16-bit channels, which looks black."""
    bits = int(pixels.max()).bit_length()
    return pixels * np.uint8(255 // (2**bits - 1)) if 1 <= bits <= 6 else pixels


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None where the profile is sRGB already, is damaged, or is for another kind of pixel."""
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
