"""GIST (Oliva and Torralba, 2001): a photo's layout of texture in 512 values."""

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter

from patchword_core.arrays import Floats, Pixels
from patchword_core.extraction.features.gabor import gabor_magnitudes

_SIDE = 128
_CELLS = 4
_WHITENING_SIGMA = 6.0


def gist(pixels: Pixels) -> Floats:
    grey = Image.fromarray(pixels).convert("L").resize((_SIDE, _SIDE), Image.Resampling.BILINEAR)
    logarithm = np.log1p(np.asarray(grey, np.float32))
    whitened = logarithm - gaussian_filter(logarithm, _WHITENING_SIGMA, truncate=3)
    contrast = np.sqrt(gaussian_filter(whitened**2, _WHITENING_SIGMA, truncate=3))
    magnitudes = gabor_magnitudes(whitened / (0.2 + contrast), orientations=8)
    cell = _SIDE // _CELLS
    bands = magnitudes.reshape(-1, cell, _SIDE).mean(axis=1)
    return np.asarray(bands.reshape(-1, cell).mean(axis=1))
