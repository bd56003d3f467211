"""Which names are shown, and where, when the tree is too small to show them all."""

from itertools import pairwise

import numpy as np
from PySide6.QtCore import QRectF

from patchword_core.arrays import Bools, Floats, Ints

HIDDEN = -1
_CELL = 1.5
# So many of the first words may cover a rarer word's dot with their name.
_PRIVILEGED = 14


def share_out(
    names: Floats, dots: Floats, liked: Ints, order: Ints, important: Bools, within: QRectF | None
) -> Ints:
    """Give each name in `order` a free side of its dot, as on a map, or else HIDDEN.

    `names` (words, side, 4) and `dots` (words, 4) are boxes: left, top, right, bottom.
    """
    boxes = np.concatenate([names, dots[:, None]], axis=1)
    boxes = (boxes - np.tile(boxes[..., :2].min(axis=(0, 1)), 2)) / _CELL
    cells = np.concatenate([np.floor(boxes[..., :2]), np.ceil(boxes[..., 2:])], axis=2).astype(int)
    places, cores = cells[:, :-1], cells[:, -1] + np.array([1, 1, -1, -1])
    taken = np.zeros(cells[..., 2:].max(axis=(0, 1)), dtype=bool)

    cost = _dots_under(places, cores, taken.shape).astype(float)
    privileged = important.copy()
    privileged[order[:_PRIVILEGED]] = True
    cost[(cost > 0) & ~privileged[:, None]] = np.inf
    cost[np.arange(len(liked)), liked] -= 0.5
    if within is not None:
        cost[(names[..., :2] < (within.left(), within.top())).any(axis=2)] = np.inf
        cost[(names[..., 2:] > (within.right(), within.bottom())).any(axis=2)] = np.inf
    best_first, possible = cost.argsort(axis=1).tolist(), np.isfinite(cost).sum(axis=1)

    sides = np.full(len(order), HIDDEN)
    for word in order[possible[order] > 0].tolist():
        core = _view(taken, cores[word])
        # A name beside a covered dot would seem to belong to another word.
        if not important[word] and 2 * np.count_nonzero(core) > core.size:
            continue
        for side in best_first[word][: possible[word]]:
            place = _view(taken, places[word, side])
            if not np.count_nonzero(place):
                place[:] = core[:] = True
                sides[word] = side
                break
    return sides


def _view(grid: Bools, box: Ints) -> Bools:
    left, top, right, bottom = box.tolist()
    return grid[left:right, top:bottom]


def _dots_under(places: Ints, dots: Ints, shape: tuple[int, ...]) -> Ints:
    """How many of each place's cells hold a dot, from a summed-area table."""
    dotted = np.zeros(np.add(shape, 1), dtype=bool)
    for dot in dots + 1:
        _view(dotted, dot)[:] = True
    sums = dotted.cumsum(axis=1, dtype=np.int32)
    # Row by row is several times quicker than a sum down the columns.
    for above, row in pairwise(sums):
        row += above
    left, top, right, bottom = np.moveaxis(places, -1, 0)
    return np.asarray(sums[right, bottom] - sums[left, bottom] - sums[right, top] + sums[left, top])
