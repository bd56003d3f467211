"""A grid of taken cells, which is what guarantees that no two names overlap."""

import numpy as np

from patchword_core.arrays import Floats

_CELL = np.array([8.0, 6.0])
_FIRST_REACH = 40.0


class Occupancy:
    """The cells that are taken, on a grid that grows as it is needed.

    Boxes are (left, top, right, bottom) about an anchor.
    """

    def __init__(self, stretch: float) -> None:
        self._stretch = stretch
        self._taken = np.zeros((1, 1), dtype=bool)
        self._origin = np.zeros(2, dtype=int)

    def keep_clear(self, start: Floats, end: Floats) -> None:
        """Reserve a line, so that no later box sits on it."""
        steps = int(np.abs((end - start) / _CELL).max()) + 2
        cells = np.floor(np.linspace(start, end, steps) / _CELL).astype(int)
        low = cells.min(axis=0)
        self._window(low, cells.max(axis=0) + 1)[*(cells - low).T] = True

    def take(self, target: Floats, boxes: Floats, reach: float = 0.0) -> tuple[Floats, int]:
        """Claim the free anchor nearest to `target`, searching from `reach` pixels outwards.

        `boxes[0]` is used right of the target and `boxes[1]` left of it, so that a name points
        away from its link. Returns the anchor and the index of the box.
        """
        centre = np.round(target / _CELL).astype(int)
        spans = np.hstack([np.floor(boxes[:, :2] / _CELL), np.ceil(boxes[:, 2:] / _CELL)])
        spans = spans.astype(int)
        reach += _FIRST_REACH
        while (found := self._nearest(centre, spans, reach)) is None:
            reach *= 1.5
        cell, side = found
        self._window(cell + spans[side, :2], cell + spans[side, 2:])[:] = True
        return cell * _CELL, side

    def distance(self, first: Floats, second: Floats) -> float:
        return float(np.hypot(*((first - second) / (self._stretch, 1))))

    def _nearest(
        self, centre: np.ndarray, spans: np.ndarray, reach: float
    ) -> tuple[np.ndarray, int] | None:
        half = np.ceil(reach * np.array([self._stretch, 1]) / _CELL).astype(int)
        margin = np.abs(spans).reshape(-1, 2).max(axis=0)
        window = self._window(centre - half - margin, centre + half + margin + 1)
        sums = np.zeros(np.add(window.shape, 1), dtype=np.int32)
        sums[1:, 1:] = window.cumsum(axis=0, dtype=np.int32).cumsum(axis=1)
        best, least = None, reach
        for side, span in enumerate(spans):
            left, top, right, bottom = span + np.tile(np.add(margin, (half[0] * (1 - side), 0)), 2)
            width, height = half[0] + 1, 2 * half[1] + 1
            strips = sums[right : right + width] - sums[left : left + width]
            free = strips[:, bottom : bottom + height] == strips[:, top : top + height]
            offsets = np.argwhere(free) - (half[0] * side, half[1])
            distances = np.hypot(*(offsets * _CELL / (self._stretch, 1)).T)
            if distances.min(initial=np.inf) < least:
                best, least = (centre + offsets[distances.argmin()], side), distances.min()
        return best

    def _window(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        before = np.maximum(self._origin - low, 0)
        after = np.maximum(high - self._origin - self._taken.shape, 0)
        if before.any() or after.any():
            before, after = 2 * before, 2 * after
            self._taken = np.pad(self._taken, np.column_stack([before, after]))
            self._origin -= before
        (left, top), (right, bottom) = low - self._origin, high - self._origin
        return self._taken[left:right, top:bottom]
