"""Making areas from strokes and figures, and combining them.

The cost follows an area's size and not its grid's. Points are (x, y), and turns are in degrees
clockwise.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from patchword_core.arrays import Bools, Floats
from patchword_core.outlines.geometry.outline import Area, Points, filled_polygon

# An image's (rows, columns).
Frame = tuple[int, int]
# The IoU from which two boxes are of one thing, as detectors are usually scored.
SAME_OBJECT = 0.5
# A labelled point speaks for this share of the photo's shorter side around it.
_POINT_REACH = 0.015
_ELLIPSE_CORNERS = 96
# (top, left, rows, columns), as in `Area`.
_Box = tuple[int, int, int, int]
# Even a dab on the corner of four cells then covers one.
_LEAST_RADIUS = 0.71
# Long, slanting pieces of a stroke would each have a large and mostly empty box.
_LONGEST_PIECE = 64
# In pixels. A box that was stored as fractions of the photo is seldom on whole numbers again.
_ROUNDING = 0.02
# A line has no width of its own. labelme draws one 10 pixels wide, which fills a small photo.
_LINE_REACH, _WIDEST_LINE = 0.005, 10


def polygon_area(rings: Sequence[Floats], frame: Frame) -> Area:
    """The union of the rings."""
    if not (rings := [ring for ring in rings if len(ring) > 2]):
        return Area.of(np.zeros((0, 0), bool), frame)
    box = _around(np.vstack(rings)[:, ::-1], 0, frame)
    corner, size = box[:2], box[2:]
    filled = [filled_polygon(ring[:, ::-1] - corner, size) for ring in rings]
    area = Area.of(np.logical_or.reduce(filled), frame, corner)
    return area if rings[1:] else replace(area, corners=_points(rings[0]))


def box_area(left: float, top: float, right: float, bottom: float, frame: Frame) -> Area:
    ends = np.array([[top, left], [bottom, right]], float)
    ends = np.where(np.isclose(ends, ends.round(), 0, _ROUNDING), ends.round(), ends)
    box = _around(ends, 0, frame)
    area = Area.of(np.ones(box[2:], bool), frame, box[:2])
    return replace(area, bounds=_points(ends.clip(0, frame)[:, ::-1]))


def line_area(points: Floats, frame: Frame) -> Area:
    return stroke_area(points, min(_LINE_REACH * min(frame), _WIDEST_LINE / 2), frame)


def point_area(point: Floats, frame: Frame) -> Area:
    (x, y), reach = point, max(0.5, _POINT_REACH * min(frame))
    return box_area(x - reach, y - reach, x + reach, y + reach, frame)


def turned_box_area(corners: Floats, turn: float, pivot: Floats, frame: Frame) -> Area:
    """The area of a box turned about `pivot`. `corners` are its top left and bottom right."""
    (left, top), (right, bottom) = corners
    if not turn:
        return box_area(left, top, right, bottom, frame)
    ring = np.array([[left, top], [right, top], [right, bottom], [left, bottom]])
    return polygon_area([pivot + _turned(ring - pivot, turn)], frame)


def ellipse_area(centre: Floats, radii: Floats, turn: float, frame: Frame) -> Area:
    angles = np.linspace(0, 2 * np.pi, _ELLIPSE_CORNERS, endpoint=False)
    ring = np.column_stack([np.cos(angles), np.sin(angles)]) * radii
    return polygon_area([centre + _turned(ring, turn)], frame)


def stroke_area(points: Floats, radius: float, shape: tuple[int, int]) -> Area:
    """The cells whose centres are within `radius` of a line through (x, y) points."""
    radius = max(radius, _LEAST_RADIUS)
    line = points[:, ::-1]
    top, left, rows, columns = _around(line, radius, shape)
    inside, line = np.zeros((rows, columns), bool), line - (top, left)
    for start, end in zip(line, line[[*range(1, len(line)), -1]], strict=True):
        count = 1 + int(np.hypot(*(end - start)) // max(_LONGEST_PIECE, 2 * radius))
        ends = np.linspace(start, end, count + 1)
        for piece in range(count):
            _draw(inside, ends[piece : piece + 2], radius)
    return Area.of(inside, shape, (top, left))


def union(areas: Sequence[Area]) -> Area:
    boxes = np.array([area.box for area in [a for a in areas if a] or areas])
    top, left = boxes[:, :2].min(axis=0).tolist()
    bottom, right = (boxes[:, :2] + boxes[:, 2:]).max(axis=0).tolist()
    inside = np.zeros((bottom - top, right - left), bool)
    for area in areas:
        inside |= _within(area, (top, left, *inside.shape))
    return Area.of(inside, areas[0].shape, (top, left))


def without(area: Area, others: Sequence[Area]) -> Area:
    if not (others := [other for other in others if _common(area.box, other.box)]):
        return area
    inside = _within(area, area.box)
    for other in others:
        inside &= ~_within(other, area.box)
    return Area.of(inside, area.shape, area.box[:2])


def intersection(area: Area, other: Area) -> Area:
    box = _common(area.box, other.box) or (0, 0, 0, 0)
    return Area.of(_within(area, box) & _within(other, box), area.shape, box[:2])


def size(area: Area) -> int:
    """The number of cells in the area."""
    return int(np.count_nonzero(area.window(area.shape)[1]))


def iou(area: Area, other: Area) -> float:
    common = size(intersection(area, other))
    return common / max(size(area) + size(other) - common, 1)


def share_within(area: Area, other: Area) -> float:
    """The part of an area that lies within another, which may be on another grid."""
    area = area.on(other.shape)
    if not _common(area.box, other.box):
        return 0.0
    return size(intersection(area, other)) / size(area)


def touches(area: Area, other: Area) -> bool:
    """Whether two areas overlap, or have cells side by side."""
    top, left, rows, columns = area.box
    grown = top - 1, left - 1, rows + 2, columns + 2
    if not _common(grown, other.box):
        return False
    inside = _within(area, grown)
    inside = inside | np.roll(inside, 1, 0) | np.roll(inside, -1, 0)
    inside = inside | np.roll(inside, 1, 1) | np.roll(inside, -1, 1)
    return bool((inside & _within(other, grown)).any())


def ious(boxes: Floats, others: Floats) -> Floats:
    """The IoU (N, M) of each of N boxes with each of M others, as (left, top, right, bottom)."""
    across, down = (
        np.minimum.outer(boxes[:, axis + 2], others[:, axis + 2])
        - np.maximum.outer(boxes[:, axis], others[:, axis])
        for axis in (0, 1)
    )
    common = across.clip(0) * down.clip(0)
    own, other = ((each[:, 2:] - each[:, :2]).prod(axis=1) for each in (boxes, others))
    return np.asarray(common / (own[:, None] + other - common + 1e-9))


def box_ious(boxes: Floats, others: Floats) -> Floats:
    """`ious` for boxes that are given as (x, y, width, height)."""
    return ious(*(each.reshape(-1, 2, 2).cumsum(axis=1).reshape(-1, 4) for each in (boxes, others)))


def _points(points: Floats) -> Points:
    return tuple((x, y) for x, y in points.astype(float).round(2).tolist())


def _turned(points: Floats, turn: float) -> Floats:
    cos, sin = np.cos(np.radians(turn)), np.sin(np.radians(turn))
    return np.asarray(points @ np.array([[cos, sin], [-sin, cos]]))


def _within(area: Area, box: _Box) -> Bools:
    """The area's cells in a box."""
    inside = np.zeros(box[2:], bool)
    if common := _common(area.box, box):
        inside[_part(common, box)] = area.window(area.shape)[1][_part(common, area.box)]
    return inside


def _part(box: _Box, of: _Box) -> tuple[slice, slice]:
    top, left = box[0] - of[0], box[1] - of[1]
    return np.s_[top : top + box[2], left : left + box[3]]


def _common(a: _Box, b: _Box) -> _Box | None:
    top, left = max(a[0], b[0]), max(a[1], b[1])
    rows, columns = min(a[0] + a[2], b[0] + b[2]) - top, min(a[1] + a[3], b[1] + b[3]) - left
    return (top, left, rows, columns) if rows > 0 and columns > 0 else None


def _around(points: Floats, radius: float, shape: tuple[int, ...]) -> _Box:
    """The box of the cells within `radius` of some (y, x) points."""
    if not np.isfinite(points).all():
        raise ValueError("a coordinate is not a number")
    top, left = np.floor(points.min(axis=0) - radius).clip(0, shape).astype(int).tolist()
    bottom, right = np.ceil(points.max(axis=0) + radius).clip(0, shape).astype(int).tolist()
    return top, left, bottom - top, right - left


def _draw(inside: Bools, ends: Floats, radius: float) -> None:
    top, left, rows, columns = _around(ends, radius, inside.shape)
    (y, x), (down, across) = ends[0].tolist(), (ends[1] - ends[0]).tolist()
    ys = np.arange(rows, dtype=np.float32)[:, None] + (top + 0.5 - y)
    xs = np.arange(columns, dtype=np.float32) + (left + 0.5 - x)
    along = ((ys * down + xs * across) / max(down**2 + across**2, 1e-9)).clip(0, 1)
    near = (ys - along * down) ** 2 + (xs - along * across) ** 2 <= radius**2
    inside[top : top + rows, left : left + columns] |= near
