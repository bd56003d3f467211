"""A mask as one polygon, for the formats that know neither holes nor objects in several parts."""

import numpy as np
from skimage.measure import find_contours

from patchword_core.arrays import Bools, Floats

# Corners lie inside the mask's outermost pixels, beyond their centres. A reader then finds the
# same pixels, whether it tests their centres or, as OpenCV does, fills from corner to corner.
_LEVEL = 0.7
# In pixels: enough to drop only the points on straight lines.
_EXACT = 0.01
# Simplifying may move about this share of the area.
_SLACK = 0.005


def polygon(inside: Bools, least_tolerance: float = _EXACT) -> Floats:
    """(x, y) corners, with (0, 0) at the top left pixel's outer corner. `inside` is not empty.

    Holes and further parts are reached along cuts of no width.
    """
    padded = np.zeros((inside.shape[0] + 2, inside.shape[1] + 2))
    padded[1:-1, 1:-1] = inside
    contours = find_contours(padded, _LEVEL, fully_connected="high")
    thickness = np.count_nonzero(inside) / sum(map(len, contours))
    tolerance = max(least_tolerance, _SLACK * thickness)
    whole, *others = sorted((_ring(each, tolerance) for each in contours), key=area, reverse=True)
    for ring in others:
        whole = _cut_to(whole, ring)
    return whole


def area(ring: Floats) -> float:
    (x, y), before = ring.T, np.arange(-1, len(ring) - 1)
    return float(abs(x @ y[before] - y @ x[before])) / 2


def _ring(contour: Floats, tolerance: float) -> Floats:
    bends = abs(contour[2:] - 2 * contour[1:-1] + contour[:-2]).sum(axis=1) > _EXACT
    corners = contour[np.concatenate([[True], bends, [True]])]
    simple = _simplified(corners, tolerance) if tolerance > 1 - _LEVEL else corners
    return np.asarray((simple if len(simple) > 3 else corners)[:-1, ::-1] - 0.5)


def _simplified(line: Floats, tolerance: float) -> Floats:
    """Douglas and Peucker's method. scikit-image's takes several times as long for each corner."""
    points, kept = line[:, 0] + 1j * line[:, 1], [0, len(line) - 1]
    spans = [(0, len(line) - 1)]
    while spans:
        first, last = spans.pop()
        if last - first < 2:
            continue
        between, chord = points[first + 1 : last] - points[first], points[last] - points[first]
        if chord:
            between -= chord * np.minimum(np.maximum((between / chord).real, 0), 1)
        gaps = abs(between)
        if gaps[furthest := int(gaps.argmax())] > tolerance:
            kept.append(middle := first + 1 + furthest)
            spans += (first, middle), (middle, last)
    return line[sorted(kept)]


def _cut_to(whole: Floats, ring: Floats) -> Floats:
    """The polygon goes over to the ring where the two are close, around it and back again."""
    enter = 0
    for _ in range(2):
        leave = np.square(whole - ring[enter]).sum(axis=1).argmin()
        enter = np.square(ring - whole[leave]).sum(axis=1).argmin()
    return np.vstack([whole[: leave + 1], ring[enter:], ring[: enter + 1], whole[leave:]])
