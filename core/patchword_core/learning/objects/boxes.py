"""Boxes as rows of (left, top, right, bottom): their sizes, and what lies in them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from patchword_core.arrays import Floats, Ints
from patchword_core.outlines.geometry.areas import ious


def sizes(boxes: Floats) -> Floats:
    """Each box's (width, height)."""
    return boxes[..., 2:] - boxes[..., :2]


def centres(boxes: Floats) -> Floats:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def areas(boxes: Floats) -> Floats:
    return np.asarray(sizes(boxes).prod(axis=-1))


def around(middles: Floats, extents: Floats) -> Floats:
    """The boxes with these centres and sizes."""
    return np.concatenate([middles - extents / 2, middles + extents / 2], axis=-1)


def suppress(boxes: Floats, scores: Floats, most_iou: float) -> Ints:
    """Non-maximum suppression: the rows that overlap no better box that is kept, best first."""
    order = np.argsort(-scores, kind="stable")
    boxes, kept = boxes[order], np.ones(len(order), bool)
    # In blocks, so that thousands of boxes need no matrix of all pairs.
    for start in range(0, len(order), 256):
        overlaps = ious(boxes[start : start + 256], boxes[start:]) > most_iou
        for row in np.flatnonzero(overlaps.sum(axis=1) > 1).tolist():
            if kept[start + row]:
                kept[start + row + 1 :] &= ~overlaps[row, row + 1 :]
    return order[kept]


class Grids(NamedTuple):
    """Grids (rows, columns, D) of several `shapes`, with their `cells` in one (all, D) array."""

    cells: Floats
    starts: Ints
    shapes: Ints

    @classmethod
    def of(cls, grids: Sequence[Floats]) -> "Grids":
        shapes = np.array([grid.shape[:2] for grid in grids])
        cells = np.concatenate([grid.reshape(-1, grid.shape[2]) for grid in grids])
        return cls(cells, np.cumsum(shapes.prod(axis=1)) - shapes.prod(axis=1), shapes)

    def aligned(self, numbers: Ints, boxes: Floats, points: int) -> Floats:
        """RoIAlign (He et al., 2017): the values (N, points, points, D) across N boxes, in cells.

        `numbers` are the boxes' grids. A value past a grid's edge is 0.
        """
        shapes = self.shapes[numbers]
        rows, by_row = _taps(boxes[:, 1], boxes[:, 3], shapes[:, 0], points)
        columns, by_column = _taps(boxes[:, 0], boxes[:, 2], shapes[:, 1], points)
        firsts = self.starts[numbers, None, None] + rows * shapes[:, 1, None, None]
        cells = (firsts[:, :, None, :, None] + columns[:, None, :, None]).ravel()
        weights = (by_row[:, :, None, :, None] * by_column[:, None, :, None]).ravel()
        shape = len(cells) // 4, len(self.cells)
        reading = sparse.csr_array((weights, cells, np.arange(0, len(cells) + 1, 4)), shape)
        values = reading @ self.cells
        return np.asarray(values.reshape(len(boxes), points, points, self.cells.shape[1]))


def _taps(starts: Floats, stops: Floats, lengths: Ints, points: int) -> tuple[Ints, Floats]:
    """The two cells on either side of each point along N spans, and their weights."""
    places = starts[:, None] + np.outer(stops - starts, (np.arange(points) + 0.5) / points)
    inside, last = (places >= 0) & (places <= lengths[:, None]), lengths[:, None] - 1
    places = (places - 0.5).clip(0, last)
    before = places.astype(np.intp)
    weights = np.stack([1 - (places - before), places - before], axis=2) * inside[..., None]
    return np.stack([before, np.minimum(before + 1, last)], axis=2), weights.astype(np.float32)
