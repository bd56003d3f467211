"""Points, turned boxes and ellipses as areas. Points are (x, y), and turns degrees clockwise."""

import numpy as np

from patchword_core.arrays import Floats
from patchword_core.files.outlines.shapes import Shape, box_area, polygon_area
from patchword_core.outlines import Area

# A labelled point speaks for this share of the photo's shorter side around it.
_POINT_REACH = 0.015
_ELLIPSE_CORNERS = 96


def point_area(point: Floats, shape: Shape) -> Area:
    (x, y), reach = point, max(0.5, _POINT_REACH * min(shape))
    return box_area(x - reach, y - reach, x + reach, y + reach, shape)


def turned_box_area(corners: Floats, turn: float, pivot: Floats, shape: Shape) -> Area:
    """`corners` (2, 2) are the top left and the bottom right, before the turn about `pivot`."""
    (left, top), (right, bottom) = corners
    if not turn:
        return box_area(left, top, right, bottom, shape)
    ring = np.array([[left, top], [right, top], [right, bottom], [left, bottom]])
    return polygon_area([pivot + _turned(ring - pivot, turn)], shape)


def ellipse_area(centre: Floats, radii: Floats, turn: float, shape: Shape) -> Area:
    angles = np.linspace(0, 2 * np.pi, _ELLIPSE_CORNERS, endpoint=False)
    ring = np.column_stack([np.cos(angles), np.sin(angles)]) * radii
    return polygon_area([centre + _turned(ring, turn)], shape)


def _turned(points: Floats, turn: float) -> Floats:
    cos, sin = np.cos(np.radians(turn)), np.sin(np.radians(turn))
    return np.asarray(points @ np.array([[cos, sin], [-sin, cos]]))
