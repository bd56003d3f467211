"""A segment map as smooth shapes, in coordinates from 0 to 1 across the photo."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainterPath, QPolygonF

from patchword_core.arrays import Bools, Floats, Ints

_SMOOTHING_CELLS = 1.8
_REACH = 8
_BEND_RADIANS, _LONGEST_RUN = 0.15, 8
_ANCHORS_ACROSS = 32


@dataclass(frozen=True, eq=False)
class SegmentShape:
    """One segment's smooth outline.

    `anchors` are points where a name could stand, the deepest inside the segment first.
    """

    outline: QPainterPath
    area: float
    anchors: Floats
    neighbours: frozenset[int]


@dataclass(frozen=True, eq=False)
class SegmentShapes:
    segment_map: Ints
    shapes: tuple[SegmentShape, ...]

    def at(self, point: QPointF) -> int | None:
        """The segment drawn under a point."""
        if not self.shapes or not (0 <= point.x() < 1 and 0 <= point.y() < 1):
            return None
        rows, columns = self.segment_map.shape
        in_map = int(self.segment_map[int(point.y() * rows), int(point.x() * columns)])
        # Close to a border, the smooth outline that the user sees outranks the coarse map.
        candidates = (in_map, *self.shapes[in_map].neighbours)
        return next((i for i in candidates if self.shapes[i].outline.contains(point)), in_map)


def trace_segments(segment_map: Ints) -> SegmentShapes:
    """Trace each segment's smooth outline. This is too slow for the window's thread."""
    from scipy.ndimage import find_objects, gaussian_filter

    if segment_map.size == 0:
        return SegmentShapes(segment_map, ())
    # Each segment is worked on in a window around it, since a large map has hundreds.
    windows = [
        tuple(slice(max(0, span.start - _REACH), span.stop + _REACH) for span in box)
        for box in find_objects(segment_map + 1)
    ]
    masks = [segment_map[window] == index for index, window in enumerate(windows)]
    blurred = [gaussian_filter(mask.astype(np.float32), _SMOOTHING_CELLS) for mask in masks]
    best, runner_up = np.zeros((2, *segment_map.shape), np.float32)
    for window, own in zip(windows, blurred, strict=True):
        np.maximum(runner_up[window], np.minimum(best[window], own), out=runner_up[window])
        np.maximum(best[window], own, out=best[window])
    shapes = []
    for window, mask, own in zip(windows, masks, blurred, strict=True):
        # The lead over the best rival is zero on one line for both sides, so outlines meet exactly.
        lead = own - np.where(own == best[window], runner_up[window], best[window])
        survives_smoothing = lead.max() > 0
        corner = np.array([span.start for span in window])
        shapes.append(
            SegmentShape(
                _outline(lead if survives_smoothing else mask - 0.5, corner, segment_map.shape),
                float(mask.sum() / segment_map.size),
                ((_anchors(mask) + corner + 0.5) / segment_map.shape)[:, ::-1],
                _neighbours(segment_map[window], mask),
            )
        )
    return SegmentShapes(segment_map, tuple(shapes))


def _outline(field: Floats, corner: Ints, shape: tuple[int, ...]) -> QPainterPath:
    from skimage.measure import find_contours

    # Repeating the edge carries outlines beyond the photo, where the outer ring closes them.
    margin = 3
    padded = np.pad(np.pad(field, margin - 1, mode="edge"), 1, constant_values=-1)
    path = QPainterPath()
    for contour in find_contours(padded, 0):
        points = (_thinned(contour) + corner - margin + 0.5) / shape
        path.addPolygon(QPolygonF([QPointF(x, y) for y, x in points.tolist()]))
        path.closeSubpath()
    return path


def _thinned(contour: Floats) -> Floats:
    """The contour with a point only where it has bent enough, which is quicker to stroke."""
    steps = np.diff(contour, axis=0)
    bends = np.abs(np.diff(np.unwrap(np.arctan2(steps[:, 0], steps[:, 1]))))
    stretch = np.cumsum(bends / _BEND_RADIANS + 1 / _LONGEST_RUN).astype(int)
    return np.vstack([contour[:1], contour[1:-1][np.diff(stretch, prepend=0) > 0]])


def _anchors(mask: Bools) -> Ints:
    from scipy.ndimage import distance_transform_edt

    depth = distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1]
    step = max(1, max(mask.shape) // _ANCHORS_ACROSS)
    on_grid = np.zeros_like(mask)
    on_grid[::step, ::step] = True
    cells = np.argwhere(mask & (on_grid | (depth == depth.max())))
    # A long band is equally deep all along; its name belongs in the middle.
    off_centre = np.hypot(*(cells - cells.mean(axis=0)).T)
    order = np.argsort(0.1 * off_centre - depth[cells[:, 0], cells[:, 1]])
    return cells[order]


def _neighbours(segment_map: Ints, mask: Bools) -> frozenset[int]:
    from scipy.ndimage import binary_dilation

    return frozenset(np.unique(segment_map[binary_dilation(mask) & ~mask]).tolist())
