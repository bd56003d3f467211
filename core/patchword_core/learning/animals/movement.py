"""What has changed between the frames of a fixed camera."""

import numpy as np
from scipy import ndimage

from patchword_core.arrays import Floats, Ints, Pixels
from patchword_core.learning.partitions import renumbered

# Frames are compared in grey, in so many cells each way, of so many pixels each way.
CELLS, _CELL = 24, 4
GREY_SIDE = CELLS * _CELL
_DARKEST = 16
_NOISE = 0.01
# A place is still if it is like itself in this share of the other frames.
_STILL_IN = 0.25
# In a miniature, something has come or gone if one cell has changed by this many grey levels, and
# this many times more than three quarters of them.
_LEAST_LEVELS, _LOCAL_RATIO = 3, 4
_FEWEST_CHANGED = 0.3


def movement(frames: Floats) -> Floats:
    """How unlike the others each of F >= 2 frames is at each place: from 0 to about 1.

    `frames` (F, rows, columns, D) are tokens or `textures`. The result is (F, rows, columns).
    """
    places = frames.transpose(1, 2, 0, 3)
    energy = (places**2).sum(axis=3)
    both = energy[..., None] + energy[..., None, :]
    apart = (both - 2 * places @ places.swapaxes(2, 3)) / (both + _NOISE)
    # The nearest of all is the frame itself.
    rank = 1 + int(_STILL_IN * (len(frames) - 2))
    return np.asarray(np.sort(apart, axis=3)[..., rank].transpose(2, 0, 1).clip(0))


def textures(greys: Pixels) -> Floats:
    """Each cell's pattern (F, CELLS, CELLS, D) in grey frames, whatever the exposure."""
    light = np.log(greys.astype(np.float32) + _DARKEST)
    light -= ndimage.uniform_filter(light, (1, 2 * _CELL + 1, 2 * _CELL + 1))
    cells = light.reshape(-1, CELLS, _CELL, CELLS, _CELL).swapaxes(2, 3)
    return np.asarray(cells.reshape(len(greys), CELLS, CELLS, -1))


def views_of(bursts: Ints, groups: Ints) -> Ints:
    """The frames to compare with each other: each burst, and each group's frames that have none."""
    is_alone = np.bincount(bursts)[bursts] == 1
    return renumbered(np.column_stack([groups, np.where(is_alone, -1, bursts)]))


def has_fixed_cameras(miniatures: Pixels, views: Ints) -> bool:
    """Whether many frames differ from another of their view in one small part alone."""
    order = np.argsort(views, kind="stable")
    follows = np.diff(views[order]) == 0
    if follows.sum() < _FEWEST_CHANGED * len(views):
        return False
    first, second = (miniatures[rows[follows]].mean(axis=3) for rows in (order[:-1], order[1:]))
    change = first - second
    change = np.abs(change - np.median(change, axis=(1, 2), keepdims=True))
    usual = np.quantile(change, 0.75, axis=(1, 2))
    is_local = change.max(axis=(1, 2)) > np.maximum(_LOCAL_RATIO * usual, _LEAST_LEVELS)
    return bool(is_local.sum() >= _FEWEST_CHANGED * len(views))
