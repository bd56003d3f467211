"""Cutting bursts into stacks of frames that one decision can safely cover."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from patchword_core.arrays import Floats, Ints
from patchword_core.learning.partitions import renumbered
from patchword_core.learning.scenes.grouping import Clues, find_groups
from patchword_core.progress import Progress

# No more frames than a person takes in at a glance or two.
MOST_FRAMES = 48
# A burst errs towards joining. Frames of a stack are linked by their layouts or their times.
_SAME_LAYOUT, _SAME_MOMENT = 0.35, 10
# Nothing has moved between two frames this close: in content, and in any cell's grey level.
_STILL_DISTANCE, _STILL_LEVELS = 0.01, 5
# Something has come or gone before a fixed camera if one cell has changed this many times more
# than three quarters of them. A small animal hardly moves the photo's vector, so that has no say.
_LOCAL_RATIO = 4
# A frame is odd if it is this many times further from the rest than they are from each other,
# and at least this far: with a fixed camera, and with any other.
_ODD_RATIO, _ODD_FIXED, _ODD_MOVED = 3, 0.05, 0.2


def find_stacks(clues: Clues, progress: Progress) -> Ints:
    """Each photo's stack, numbered from 0. A stack lies within one of training's bursts."""
    bursts = find_groups(clues, progress).bursts
    order = np.lexsort((clues.numbers, clues.series, clues.times, bursts))
    labels = np.zeros((len(bursts), 4), np.int64)
    labels[:, 0] = bursts
    for burst in np.split(order, np.flatnonzero(np.diff(bursts[order])) + 1):
        if len(burst) > 1:
            progress.checkpoint()
            for piece, rows in enumerate(np.array_split(burst, -(-len(burst) // MOST_FRAMES))):
                grey = clues.miniatures[rows].mean(axis=3, dtype=np.float32).reshape(len(rows), -1)
                labels[rows, 1], labels[rows, 2] = piece, _linked(clues, rows)
                labels[rows, 3] = _parts(clues.vectors[rows], grey)
    return renumbered(labels)


def _linked(clues: Clues, rows: Ints) -> Ints | int:
    layouts, times = clues.layouts[rows], clues.times[rows]
    links = (1 - layouts @ layouts.T < _SAME_LAYOUT) | (abs(times - times[:, None]) <= _SAME_MOMENT)
    return 0 if links.all() else connected_components(links, directed=False)[1]


def _parts(vectors: Floats, grey: Floats) -> Ints:
    """Each frame's part of a burst. Frames in which nothing moves go apart, as does an odd one.

    Before a fixed camera, the still frames are usually the empty ones.
    """
    frames, apart = np.arange(len(vectors)), 1 - vectors @ vectors.T
    changes = _changes(grey)
    most, usual = np.percentile(changes, (100, 75), axis=2)
    local = most > np.maximum(_LOCAL_RATIO * usual, _STILL_LEVELS)
    still = (most < _STILL_LEVELS) & (apart < _STILL_DISTANCE)
    parts = np.full(len(frames), -1)
    # Copies beside a crop are still too, but nothing has come or gone.
    if local.any():
        scenes = connected_components(still, directed=False)[1]
        parts = np.where(np.bincount(scenes)[scenes] > 1, scenes, -1)
    np.fill_diagonal(apart, np.inf)
    nearest = apart.min(axis=1)
    least = np.where(local[frames, apart.argmin(axis=1)], _ODD_FIXED, _ODD_MOVED)
    typical = np.median(nearest) if len(frames) > 2 else 0
    odd = nearest > np.maximum(least, _ODD_RATIO * typical)
    # Beside still frames, all that move would be odd.
    odd &= (parts < 0).all() | (least == _ODD_MOVED)
    return np.where(odd, len(frames) + frames, parts)


def _changes(grey: Floats) -> Floats:
    """The differences (frames, frames, cells) that are left once exposure is allowed for."""
    centred = grey - grey.mean(axis=1, keepdims=True)
    products = centred @ centred.T
    gains = products / (products.diagonal() + 1e-6)
    return np.asarray(np.abs(centred[:, None] - gains[:, :, None] * centred))
