"""SLIC superpixels, and averages over the regions of a label map."""

import numpy as np
from scipy import sparse
from skimage.segmentation import slic

from patchword_core.arrays import Floats, Ints, Pixels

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
    xyz = _LINEAR[pixels.reshape(-1, 3)] @ _TO_XYZ.T
    lab = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116) @ _TO_LAB.T
    lab[:, 0] -= 16
    return np.asarray(lab.reshape(pixels.shape))


def superpixels(lab: Floats, count: int) -> Ints:
    """About `count` connected regions, numbered from 0 without gaps."""
    # slic stretches its input to 0..1, so the compactness must shrink by the same factor.
    spread = max(float(np.ptp(lab)), 1.0)
    labels = slic(
        lab,
        n_segments=count,
        compactness=14 / spread,
        max_num_iter=4,
        convert2lab=False,
        min_size_factor=0.25,
        start_label=0,
    )
    return np.asarray(labels)


def region_means(labels: Ints, values: Floats) -> Floats:
    """The mean of per-pixel `values` (height, width, channels) in each region."""
    flat = labels.ravel()
    weights = (1 / np.bincount(flat)).astype(np.float32)[flat]
    members = sparse.csc_array((weights, flat, np.arange(flat.size + 1)))
    return np.asarray(members @ values.reshape(flat.size, -1))


def grid_means(labels: Ints, grid: Floats) -> Floats:
    """Each region's mean of a coarser grid stretched bilinearly over the same picture."""
    rows, columns, channels = grid.shape
    regions = int(labels.max()) + 1
    first_cell = labels.astype(np.intp) * (rows * columns)
    weights = np.zeros(regions * rows * columns)
    for row, row_weight in _nearest_two(labels.shape[0], rows):
        for column, column_weight in _nearest_two(labels.shape[1], columns):
            cells = first_cell + (row[:, None] * columns + column)
            weights += np.bincount(
                cells.ravel(), np.outer(row_weight, column_weight).ravel(), weights.size
            )
    shares = weights.reshape(regions, -1).astype(np.float32)
    return np.asarray(shares / shares.sum(axis=1, keepdims=True) @ grid.reshape(-1, channels))


def _nearest_two(pixels: int, cells: int) -> list[tuple[Ints, Floats]]:
    position = np.clip((np.arange(pixels) + 0.5) * cells / pixels - 0.5, 0, cells - 1)
    before = position.astype(np.intp)
    beyond = position - before
    return [(before, 1 - beyond), (np.minimum(before + 1, cells - 1), beyond)]
