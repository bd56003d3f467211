"""From sRGB to CIE Lab."""

import numpy as np

from patchword_core.arrays import Floats, Pixels

_LEVELS = np.arange(256) / 255
_LINEAR = np.where(_LEVELS > 0.04045, ((_LEVELS + 0.055) / 1.055) ** 2.4, _LEVELS / 12.92).astype(
    np.float32
)
# Linear sRGB to XYZ, each row divided by the D65 white point.
_TO_XYZ = np.array(
    [[0.433953, 0.376219, 0.189828], [0.212671, 0.71516, 0.072169], [0.017758, 0.109477, 0.872766]],
    np.float32,
)
_TO_LAB = np.array([[0, 116, 0], [500, -500, 0], [0, 200, -200]], np.float32)


def to_lab(pixels: Pixels) -> Floats:
    """CIE Lab by table look-up: several times quicker than `rgb2lab` on 8-bit input."""
    xyz = _LINEAR.take(pixels.reshape(-1, 3)) @ _TO_XYZ.T
    roots, dark = np.cbrt(xyz), xyz <= 0.008856
    roots[dark] = 7.787 * xyz[dark] + 16 / 116
    lab = roots @ _TO_LAB.T
    lab[:, 0] -= 16
    return np.asarray(lab.reshape(pixels.shape))
