"""Classic features: the colour, Gabor texture and shape of segments, and a photo's GIST."""

from functools import lru_cache

import numpy as np
from PIL import Image
from scipy import fft
from scipy.ndimage import gaussian_filter
from scipy.spatial import ConvexHull

from patchword_core.arrays import Bools, Floats, Ints, Pixels
from patchword_core.extraction.segmentation.pieces import label_means, shared_borders
from patchword_core.extraction.segmentation.superpixels import to_lab

# Texture is measured at one size, so that a thumbnail and its original agree.
_TEXTURE_SIDE = 192
_COLOUR_BINS = 5
_PATCH_SIDE = 8
HISTOGRAM_SIZE = _COLOUR_BINS**3
# The vector's parts, as (size, weight): GIST; colour and texture by thirds; the colour histogram.
CLASSIC_BLOCKS = ((512, 1.0), (144, 1.0), (HISTOGRAM_SIZE, 1.0))
_GIST_SIDE = 128
_GIST_CELLS = 4
_WHITENING_SIGMA = 6.0
_GABOR_SCALES = 4
_GABOR_MARGIN = 8


def classic_features(pixels: Pixels, texture: Floats, segment_map: Ints) -> tuple[Floats, Floats]:
    """Each segment's blob, and the photo's vector, given its `gabor_texture`."""
    channels = np.concatenate([_colour(pixels), texture], axis=2)
    blobs = np.hstack([_moments(segment_map, channels), shape_features(segment_map)])

    height, width = segment_map.shape
    thirds = np.broadcast_to((np.arange(height) * 3 // height)[:, None], (height, width))
    vector = np.concatenate(
        [np.sqrt(gist(pixels)), _moments(thirds, channels).ravel(), colour_histogram(pixels)]
    )
    return blobs.astype(np.float32), vector.astype(np.float32)


def classic_backbone(pixels: Pixels, rows: int, columns: int) -> tuple[Floats, Floats]:
    """The mean token, and a grid (rows, columns, features) of colour and texture as tokens."""
    image = Image.fromarray(pixels).resize((columns * _PATCH_SIDE, rows * _PATCH_SIDE))
    magnitudes = _gabor_magnitudes(np.asarray(image.convert("L")) / 255, orientations=4)
    channels = np.dstack([_colour(np.asarray(image)), *np.sqrt(magnitudes)])
    patches = np.arange(rows * columns).reshape(rows, columns)
    moments = _moments(patches.repeat(_PATCH_SIDE, 0).repeat(_PATCH_SIDE, 1), channels)
    # Only a token's direction is used, and beside a constant that still tells dark from light.
    tokens = np.pad(moments, ((0, 0), (0, 1)), constant_values=1).astype(np.float32)
    return tokens.mean(axis=0), tokens.reshape(rows, columns, -1)


def shape_features(segment_map: Ints) -> Floats:
    """Area, position, perimeter ratio, convexity and moment of inertia of each segment."""
    height, width = segment_map.shape
    area = np.bincount(segment_map.ravel())
    places = np.moveaxis(np.indices((height, width), np.float32) + 0.5, 0, -1)
    centre = label_means(segment_map, places)
    inertia = (label_means(segment_map, places**2) - centre**2).sum(axis=1) / area
    framed = np.pad(segment_map, 1, constant_values=len(area))
    perimeter = shared_borders(framed).sum(axis=1)[:-1]
    hull = [_hull_area(segment_map == index) for index in range(len(area))]
    return np.column_stack(
        [
            np.sqrt(area / segment_map.size),
            centre / (height, width),
            4 * np.sqrt(area) / perimeter,
            area / hull,
            np.sqrt(np.maximum(inertia, 0)),
        ]
    )


def colour_histogram(pixels: Pixels) -> Floats:
    red, green, blue = (pixels.reshape(-1, 3).astype(np.uint16) * _COLOUR_BINS >> 8).T
    cells = (red * _COLOUR_BINS + green) * _COLOUR_BINS + blue
    return np.sqrt(np.bincount(cells, minlength=HISTOGRAM_SIZE) / len(cells))


def gist(pixels: Pixels) -> Floats:
    """GIST (Oliva and Torralba, 2001): a photo's layout of texture in 512 values."""
    grey = (
        Image.fromarray(pixels)
        .convert("L")
        .resize((_GIST_SIDE, _GIST_SIDE), Image.Resampling.BILINEAR)
    )
    logarithm = np.log1p(np.asarray(grey, np.float32))
    whitened = logarithm - gaussian_filter(logarithm, _WHITENING_SIGMA, truncate=3)
    contrast = np.sqrt(gaussian_filter(whitened**2, _WHITENING_SIGMA, truncate=3))
    magnitudes = _gabor_magnitudes(whitened / (0.2 + contrast), orientations=8)
    cell = _GIST_SIDE // _GIST_CELLS
    bands = magnitudes.reshape(-1, cell, _GIST_SIDE).mean(axis=1)
    return np.asarray(bands.reshape(-1, cell).mean(axis=1))


def _hull_area(inside: Bools) -> float:
    rows = np.flatnonzero(inside.any(axis=1))
    left = inside[rows].argmax(axis=1)
    right = inside.shape[1] - inside[rows, ::-1].argmax(axis=1)
    corners = [np.column_stack([rows + down, side]) for down in (0, 1) for side in (left, right)]
    return float(ConvexHull(np.vstack(corners)).volume)


def _colour(pixels: Pixels) -> Floats:
    rgb = pixels.astype(np.float32) / 255
    brightness = rgb[..., :1] + rgb[..., 1:2] + rgb[..., 2:]
    chromaticity = (rgb[..., :2] + 0.01) / (brightness + 0.03)
    return np.concatenate([rgb, to_lab(pixels) / 100, chromaticity], axis=2)


def gabor_texture(pixels: Pixels) -> Floats:
    """Each pixel's 16 Gabor responses."""
    height, width = pixels.shape[:2]
    zoom = _TEXTURE_SIDE / max(height, width)
    size = (max(1, round(width * zoom)), max(1, round(height * zoom)))
    grey = Image.fromarray(pixels).convert("L").resize(size, Image.Resampling.BILINEAR)
    magnitudes = np.sqrt(_gabor_magnitudes(np.asarray(grey) / 255, orientations=4))
    rows, columns = np.arange(height) * size[1] // height, np.arange(width) * size[0] // width
    return np.asarray(np.moveaxis(magnitudes, 0, -1)[rows[:, None], columns])


def _moments(labels: Ints, channels: Floats) -> Floats:
    mean = label_means(labels, channels)
    variance = label_means(labels, channels**2) - mean**2
    return np.hstack([mean, np.sqrt(np.maximum(variance, 0))])


def _gabor_magnitudes(grey: Floats, orientations: int) -> Floats:
    """Gabor response magnitudes by FFT, shaped (scales × orientations, height, width)."""
    height, width = grey.shape
    shape = (
        fft.next_fast_len(height + 2 * _GABOR_MARGIN),
        fft.next_fast_len(width + 2 * _GABOR_MARGIN),
    )
    margins = (
        (_GABOR_MARGIN, shape[0] - height - _GABOR_MARGIN),
        (_GABOR_MARGIN, shape[1] - width - _GABOR_MARGIN),
    )
    spectrum = fft.fft2(np.pad(grey.astype(np.float32), margins, mode="symmetric"))
    responses = fft.ifft2(spectrum * _gabor_bank(shape, orientations), overwrite_x=True)
    return np.asarray(
        np.abs(
            responses[
                :, _GABOR_MARGIN : _GABOR_MARGIN + height, _GABOR_MARGIN : _GABOR_MARGIN + width
            ]
        )
    )


@lru_cache(maxsize=8)
def _gabor_bank(shape: tuple[int, int], orientations: int) -> Floats:
    """Transfer functions as Oliva and Torralba (2001) space them."""
    vertical, horizontal = np.meshgrid(*map(fft.fftfreq, shape), indexing="ij")
    frequency, angle = np.hypot(vertical, horizontal), np.arctan2(vertical, horizontal)
    filters = []
    for scale in range(_GABOR_SCALES):
        radial = -3.5 * (frequency * 1.85**scale / 0.3 - 1) ** 2
        for orientation in range(orientations):
            turn = (angle + np.pi * orientation / orientations + np.pi) % (2 * np.pi) - np.pi
            filters.append(np.exp(radial - 2 * np.pi * (orientations / 8) ** 2 * turn**2))
    bank = np.array(filters, np.float32)
    # No response to brightness itself, and no denormals, which slow the FFT down.
    bank[:, 0, 0] = 0
    bank[bank < 1e-8] = 0
    return bank
