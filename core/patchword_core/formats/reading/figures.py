"""Polygons, boxes, points and ellipses as areas. Points are (x, y), and turns degrees clockwise."""

from collections.abc import Sequence

import numpy as np

from patchword_core.arrays import Floats
from patchword_core.outlines.geometry.outline import Area, filled_polygon

# An image's (rows, columns).
Frame = tuple[int, int]
# A labelled point speaks for this share of the photo's shorter side around it.
_POINT_REACH = 0.015
_ELLIPSE_CORNERS = 96


def polygon_area(rings: Sequence[Floats], frame: Frame) -> Area:
    """The union of the rings."""
    if not (rings := [ring for ring in rings if len(ring) > 2]):
        return Area.of(np.zeros((0, 0), bool), frame)
    corner, size = _window(np.vstack(rings), frame)
    filled = [filled_polygon(ring[:, ::-1] - corner, size) for ring in rings]
    return Area.of(np.logical_or.reduce(filled), frame, corner)


def box_area(left: float, top: float, right: float, bottom: float, frame: Frame) -> Area:
    corner, size = _window(np.array([[left, top], [right, bottom]]), frame)
    return Area.of(np.ones(size, bool), frame, corner)


def point_area(point: Floats, frame: Frame) -> Area:
    (x, y), reach = point, max(0.5, _POINT_REACH * min(frame))
    return box_area(x - reach, y - reach, x + reach, y + reach, frame)


def turned_box_area(corners: Floats, turn: float, pivot: Floats, frame: Frame) -> Area:
    """`corners` (2, 2) are the top left and the bottom right, before the turn about `pivot`."""
    (left, top), (right, bottom) = corners
    if not turn:
        return box_area(left, top, right, bottom, frame)
    ring = np.array([[left, top], [right, top], [right, bottom], [left, bottom]])
    return polygon_area([pivot + _turned(ring - pivot, turn)], frame)


def ellipse_area(centre: Floats, radii: Floats, turn: float, frame: Frame) -> Area:
    angles = np.linspace(0, 2 * np.pi, _ELLIPSE_CORNERS, endpoint=False)
    ring = np.column_stack([np.cos(angles), np.sin(angles)]) * radii
    return polygon_area([centre + _turned(ring, turn)], frame)


def _turned(points: Floats, turn: float) -> Floats:
    cos, sin = np.cos(np.radians(turn)), np.sin(np.radians(turn))
    return np.asarray(points @ np.array([[cos, sin], [-sin, cos]]))


def _window(points: Floats, frame: Frame) -> tuple[tuple[int, int], Frame]:
    """The (top, left) corner and the size of the pixels that the points span."""
    if not np.isfinite(points).all():
        raise ValueError("a coordinate is not a number")
    top, left = np.floor(points.min(axis=0)[::-1]).clip(0, frame).astype(int).tolist()
    bottom, right = np.ceil(points.max(axis=0)[::-1]).clip(0, frame).astype(int).tolist()
    return (top, left), (bottom - top, right - left)
