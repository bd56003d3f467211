"""A simulated user, who clicks the point that lies furthest inside the largest error."""

import numpy as np
from scipy import ndimage


def deepest(error):
    """How far inside a mask its innermost point lies, and that point's x and y."""
    if not error.any():
        return 0, 0, 0
    (window,) = ndimage.find_objects(error.view(np.uint8))
    depth = ndimage.distance_transform_edt(np.pad(error[window], 1))[1:-1, 1:-1]
    row, column = np.unravel_index(depth.argmax(), depth.shape)
    return depth.max(), column + window[1].start, row + window[0].start


def next_click(mask, truth, scored=True):
    """x, y, and whether the point is on the object."""
    missed, extra = deepest(truth & ~mask), deepest(mask & ~truth & scored)
    return (*missed[1:], True) if missed[0] >= extra[0] else (*extra[1:], False)


def iou(mask, truth, scored=True):
    return (mask & truth).sum() / max(((mask | truth) & scored).sum(), 1)
