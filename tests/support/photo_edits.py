"""Made-up photos, and what other programs do to them."""

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance


def scene(seed, size):
    """Smooth colours with hard-edged blocks, which show any shift in the sampling."""
    rng = np.random.default_rng(seed)
    image = Image.fromarray(rng.integers(0, 256, (5, 5, 3), np.uint8)).resize(size)
    for x, y in rng.uniform(0, 0.9, (12, 2)) * size:
        colour = tuple(rng.integers(0, 256, 3).tolist())
        ImageDraw.Draw(image).rectangle((x, y, x + size[0] / 9, y + size[1] / 7), colour)
    return image


def tag(path, values):
    """Set EXIF tags as a photo manager does, without compressing a JPEG again."""
    with Image.open(path) as image:
        exif = image.getexif()
        exif.update(values)
        if image.format != "JPEG":
            return image.copy().save(path, exif=exif)
        old = image.info.get("exif")
    data = path.read_bytes()
    data = data.replace(segment(old), b"") if old else data
    return path.write_bytes(data[:2] + segment(exif.tobytes()) + data[2:])


def segment(exif):
    return b"\xff\xe1" + (len(exif) + 2).to_bytes(2) + exif


def save_again(path, turn=None):
    with Image.open(path) as image:
        exif, pixels = image.getexif(), image.copy()
    (pixels if turn is None else pixels.transpose(turn)).save(path, quality=92, exif=exif)


def edit(path, change):
    """Save what `change` makes of the picture in its place."""
    with Image.open(path) as image:
        exif, changed = image.getexif(), change(image.convert("RGB"))
    changed.save(path, quality=92, exif=exif)


def brightened(image):
    return ImageEnhance.Brightness(image).enhance(1.04)


def halved(image):
    return image.resize((image.width // 2, image.height // 2), Image.Resampling.LANCZOS)


def cropped(image):
    return image.crop((image.width // 6, 0, image.width, image.height * 4 // 5))
