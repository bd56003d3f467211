"""Gabor filter banks, applied by FFT."""

from functools import lru_cache

import numpy as np
from scipy import fft

from patchword_core.arrays import Floats

SCALES = 4
_MARGIN = 8


def gabor_magnitudes(grey: Floats, orientations: int) -> Floats:
    """Response magnitudes, shaped (SCALES × orientations, height, width)."""
    height, width = grey.shape
    shape = (fft.next_fast_len(height + 2 * _MARGIN), fft.next_fast_len(width + 2 * _MARGIN))
    margins = ((_MARGIN, shape[0] - height - _MARGIN), (_MARGIN, shape[1] - width - _MARGIN))
    spectrum = fft.fft2(np.pad(grey.astype(np.float32), margins, mode="symmetric"))
    responses = fft.ifft2(spectrum * _bank(shape, orientations), overwrite_x=True)
    return np.asarray(np.abs(responses[:, _MARGIN : _MARGIN + height, _MARGIN : _MARGIN + width]))


@lru_cache(maxsize=8)
def _bank(shape: tuple[int, int], orientations: int) -> Floats:
    """Transfer functions as Oliva and Torralba (2001) space them."""
    vertical, horizontal = np.meshgrid(*map(fft.fftfreq, shape), indexing="ij")
    frequency, angle = np.hypot(vertical, horizontal), np.arctan2(vertical, horizontal)
    filters = []
    for scale in range(SCALES):
        radial = -3.5 * (frequency * 1.85**scale / 0.3 - 1) ** 2
        for orientation in range(orientations):
            turn = (angle + np.pi * orientation / orientations + np.pi) % (2 * np.pi) - np.pi
            filters.append(np.exp(radial - 2 * np.pi * (orientations / 8) ** 2 * turn**2))
    bank = np.array(filters, np.float32)
    # No response to brightness itself, and no denormals, which slow the FFT down.
    bank[:, 0, 0] = 0
    bank[bank < 1e-8] = 0
    return bank
