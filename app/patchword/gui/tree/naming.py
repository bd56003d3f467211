"""Which names are shown, and where, when the tree is too small to show them all."""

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
    fits = np.ones(names.shape[:2], dtype=bool)
    if within is not None:
        fits = (names[..., :2] >= within.topLeft().toTuple()).all(axis=2)
        fits &= (names[..., 2:] <= within.bottomRight().toTuple()).all(axis=2)
    boxes = np.concatenate([names, dots[:, None]], axis=1)
    boxes = (boxes - np.tile(boxes[..., :2].min(axis=(0, 1)), 2)) / _CELL
    cells = np.concatenate([np.floor(boxes[..., :2]), np.ceil(boxes[..., 2:])], axis=2).astype(int)
    named = np.zeros(cells[..., 2:].max(axis=(0, 1)), dtype=bool)
    dotted = named.copy()
    for left, top, right, bottom in cells[:, -1].tolist():
        dotted[left + 1 : right - 1, top + 1 : bottom - 1] = True

    sides = np.full(len(order), HIDDEN)
    for rank, word in enumerate(order.tolist()):
        *places, dot = (np.s_[x0:x1, y0:y1] for x0, y0, x1, y1 in cells[word].tolist())
        # A name beside a covered dot would seem to belong to another word.
        if not important[word] and named[dot].mean() > 0.5:
            continue
        free = [
            side
            for side in (liked[word], *range(len(places)))
            if fits[word, side] and not named[places[side]].any()
        ]
        if not free:
            continue
        side = min(free, key=lambda side: np.count_nonzero(dotted[places[side]]))
        if important[word] or rank < _PRIVILEGED or not dotted[places[side]].any():
            named[places[side]] = True
            named[dot][1:-1, 1:-1] = True
            sides[word] = side
    return sides
