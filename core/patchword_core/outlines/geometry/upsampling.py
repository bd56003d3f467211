"""From a small map of labels to a large one whose borders are smooth."""

import numpy as np
from PIL import Image, ImageFilter

from patchword_core.arrays import Bools, Ints

# In cells of the small map: enough to round off its steps.
_BLUR = ImageFilter.GaussianBlur(1.0)
_MARGIN = 4
# Every cell keeps its own label at its centre, so that thin regions outlive the blur.
_LEAST_INSIDE, _MOST_OUTSIDE = 140, 115


def upsample_labels(labels: Ints, width: int, height: int) -> Ints:
    """Enlarge a map of labels. Each label's area is blurred, and a pixel takes the strongest."""
    rows, columns = labels.shape
    result = np.zeros((height, width), np.min_scalar_type(int(labels.max())))
    if (rows, columns) == (height, width):
        return labels.astype(result.dtype)
    strongest = np.zeros((height, width), np.uint8)
    for label in np.unique(labels).tolist():
        inside = labels == label
        across, down = (np.flatnonzero(inside.any(axis=axis)) for axis in (0, 1))
        near = slice(*_reach(down, rows, rows)), slice(*_reach(across, columns, columns))
        field = np.zeros(labels.shape, np.uint8)
        field[near] = _blurred(inside[near])
        (left, right), (top, bottom) = _reach(across, columns, width), _reach(down, rows, height)
        box = (
            left * columns / width,
            top * rows / height,
            right * columns / width,
            bottom * rows / height,
        )
        size = right - left, bottom - top
        strength = np.asarray(Image.fromarray(field).resize(size, Image.Resampling.BILINEAR, box))
        window = np.s_[top:bottom, left:right]
        np.copyto(result[window], label, where=strength > strongest[window])
        np.maximum(strongest[window], strength, out=strongest[window])
    return result


def _blurred(inside: Bools) -> Ints:
    blurred = np.asarray(Image.fromarray(inside * np.uint8(255)).filter(_BLUR))
    raised, lowered = np.maximum(blurred, _LEAST_INSIDE), np.minimum(blurred, _MOST_OUTSIDE)
    return np.asarray(np.where(inside, raised, lowered))


def _reach(cells: Ints, small: int, large: int) -> tuple[int, int]:
    """The span of large pixels near the given small cells."""
    first, end = max(int(cells[0]) - _MARGIN, 0), min(int(cells[-1]) + 1 + _MARGIN, small)
    return first * large // small, -(-end * large // small)
