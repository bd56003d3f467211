"""The regions in view as an image, exact to the photo's pixels at any zoom."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QColor, QImage

from patchword.gui.widgets.painting import faded
from patchword_core.arrays import Bools, Ints
from patchword_core.library import PhotoView

OWN_TINT, _SUGGESTED_TINT = 0.36, 0.18
BACKGROUND = QColor(20, 20, 24)
_NOTHING = QColor(0, 0, 0, 0)
_SUGGESTED_EDGE, _GAP = QColor(255, 255, 255, 190), QColor(0, 0, 0, 110)
SHADOW = QColor(0, 0, 0, 170)
_DASH = 5
# A region narrower than this share of the view would be hidden by a name on top of it.
_SMALL = 0.2
_NAME_STEP = 4
_MOST_NAMES = 100


class Name(NamedTuple):
    """Where a region's name goes, from 0 to 1 across the photo: on the point, or `above` it."""

    region: int
    point: QPointF
    above: bool


@dataclass(frozen=True)
class Rendered:
    """An image of a `part` of the photo (from 0 to 1 across), with each pixel's region in `ids`."""

    view: PhotoView
    part: QRectF
    image: QImage
    ids: Ints
    names: Sequence[Name]

    def region_at(self, point: QPointF) -> int | None:
        row = int((point.y() - self.part.top()) / self.part.height() * self.ids.shape[0])
        column = int((point.x() - self.part.left()) / self.part.width() * self.ids.shape[1])
        inside = self.part.contains(point) and row < len(self.ids) and column < self.ids.shape[1]
        return int(self.ids[row, column]) if inside and self.view.segments else None


def render(
    view: PhotoView, colours: Sequence[QColor | None], part: QRectF, size: QSize, all_edges: bool
) -> Rendered:
    """Draw the regions: the user's with a solid coloured edge, the model's with a dashed one."""
    if not view.segments:
        return Rendered(view, part, QImage(), np.zeros((1, 1), int), ())
    down = part.top() + (np.arange(size.height()) + 0.5) * part.height() / size.height()
    across = part.left() + (np.arange(size.width()) + 0.5) * part.width() / size.width()
    ids = view.segments_at(down, across)
    styles = [
        _fill_and_edge(view, region, colour, all_edges) for region, colour in enumerate(colours)
    ]
    fills, edges = np.array([[premultiplied(c) for c in style] for style in styles], np.uint32).T
    pixels = fills.take(ids)
    rows, columns = np.nonzero(border_of(ids))
    edge = edges[ids[rows, columns]]
    # The gaps between the model's dashes are dark, so that its edges show on a white sky too.
    is_gap = (edge == premultiplied(_SUGGESTED_EDGE)) & ((rows + columns) // _DASH % 2 > 0)
    pixels[rows, columns] = np.where(is_gap, np.uint32(premultiplied(_GAP)), edge)
    # A dark line outside an outline sets it off from a photo of its own colour.
    is_object = np.array([bool(c) and n in view.renamed for n, c in enumerate(colours)])
    inside = is_object.take(ids)
    pixels[border_of(inside) & ~inside] = premultiplied(SHADOW)
    names, own = [], view.renamed
    few = ids[::_NAME_STEP, ::_NAME_STEP]
    by_size = np.argsort(-np.bincount(few.ravel())).tolist()
    # Of two names in one place the first is shown, and the user's must not read as a guess.
    for region in sorted(by_size, key=lambda region: region not in own)[:_MOST_NAMES]:
        if colours[region] and len(cells := np.argwhere(few == region)):
            if _is_fringe(view, region, int(few[*cells.mean(axis=0).round().astype(int)])):
                continue
            (row, column), above = _name_place(cells, max(few.shape))
            point = QPointF(across[column * _NAME_STEP], down[row * _NAME_STEP])
            names.append(Name(region, point, above))
    return Rendered(view, part, as_image(pixels), ids, names)


def border_of(ids: Ints | Bools) -> Bools:
    """The pixels that have a neighbour of another value."""
    border = np.zeros(ids.shape, bool)
    for first, second in ((np.s_[:-1, :], np.s_[1:, :]), (np.s_[:, :-1], np.s_[:, 1:])):
        differs = ids[first] != ids[second]
        border[first] |= differs
        border[second] |= differs
    return border


def premultiplied(colour: QColor) -> int:
    """The colour as a premultiplied ARGB pixel, for `as_image`."""
    parts = (
        round(part * colour.alphaF()) for part in (colour.red(), colour.green(), colour.blue())
    )
    return int.from_bytes(bytes([colour.alpha(), *parts]))


def as_image(pixels: NDArray[np.uint32]) -> QImage:
    (height, width), pixels = pixels.shape, np.ascontiguousarray(pixels)
    return QImage(pixels.data, width, height, QImage.Format.Format_ARGB32_Premultiplied).copy()


def _fill_and_edge(
    view: PhotoView, region: int, colour: QColor | None, all_edges: bool
) -> tuple[QColor, QColor]:
    """The colours of a region's fill and of its edge."""
    if colour is not None:
        if region in view.renamed:
            return faded(colour, OWN_TINT), colour
        return faded(colour, _SUGGESTED_TINT), _SUGGESTED_EDGE
    if region in view.outlines and view.outlines[region].is_object:
        return _NOTHING, _NOTHING
    if region in view.renamed or view.finished:
        return (faded(BACKGROUND, OWN_TINT),) * 2
    return _NOTHING, _SUGGESTED_EDGE if all_edges else _NOTHING


def _is_fringe(view: PhotoView, region: int, in_middle: int) -> bool:
    """Whether it is what is left of a model's region, around the user's outline of that thing."""
    is_same = view.segments[region].word == view.segments[in_middle].word
    return is_same and in_middle in view.renamed and region not in view.renamed


def _name_place(cells: Ints, side: int) -> tuple[list[int], bool]:
    middle = cells.mean(axis=0)
    if np.ptp(cells, axis=0).max() < _SMALL * side:
        return [int(cells[0, 0]), int(middle[1])], True
    return cells[np.square(cells - middle).sum(axis=1).argmin()].tolist(), False
