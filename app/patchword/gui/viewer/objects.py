"""A photo's objects, painted over it: the user's with a solid edge, a model's with a dashed one."""

from collections.abc import Mapping, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
    QImage,
    QPainter,
    QPen,
    QTransform,
)

from patchword.gui.theme import text_on
from patchword.gui.viewer.overlay import SCRIM, shortened
from patchword.gui.widgets.painting import closed_path, faded
from patchword_core.arrays import Floats, Ints
from patchword_core.library import PhotoObject
from patchword_core.outlines.geometry.outline import fitted

# With more in view, one picture of them all stands for their shapes, which would miss the frame.
_MOST_SHAPES = 120
_PICTURE_SIDE = 1800
_MOST_NAMES, _MOST_TRIED = 6, 50
_TINT = 0.22
_SHADOW = QColor(0, 0, 0, 130)
_GAP = 3.0
# Short, so that a small object still has its shape.
_DASHES = (2.5, 2.0)
_SOURCES = {"user": "yours", "caption": "from a label file"}


class ObjectShapes:
    """Objects as shapes in the photo's pixels. They are too slow to make on the window's thread."""

    def __init__(
        self,
        objects: Sequence[PhotoObject],
        colours: Mapping[str, QColor],
        every: Sequence[PhotoObject],
    ) -> None:
        """`every` object is kept clear of names, also those that are not among `objects`."""
        self._every_box = np.array([one.box for one in every], float)
        self.objects, self._colours = objects, colours
        self._boxes = np.array([one.box for one in objects], float)
        self._paths = [closed_path(one.corners) for one in objects]
        self._whole = QRectF(0, 0, *objects[0].frame[::-1])
        self._picture = self._painted_whole() if len(objects) > _MOST_SHAPES else QImage()

    def at(self, point: QPointF) -> PhotoObject | None:
        """The smallest object under a point, so that one within another can be picked."""
        under = _meeting(self._boxes, QRectF(point, point)).tolist()
        inside = [number for number in under if self._paths[number].contains(point)]
        smallest = min(inside, key=lambda number: self._boxes[number, 2:].prod(), default=None)
        return None if smallest is None else self.objects[smallest]

    def meets(self, part: QRectF) -> bool:
        return len(_meeting(self._every_box, part)) > 0

    def paint(self, painter: QPainter, to_screen: QTransform, view: QRectF) -> None:
        in_view = _meeting(self._boxes, to_screen.inverted()[0].mapRect(view))
        if len(in_view) > _MOST_SHAPES:
            painter.drawImage(to_screen.mapRect(self._whole), self._picture)
        else:
            self._paint_shapes(painter, to_screen, in_view.tolist())

    def paint_names(self, painter: QPainter, to_screen: QTransform, view: QRectF) -> list[QRectF]:
        """Name the objects in view where a name covers none, and return the names' places.

        Among many objects, one name a word says what the colours mean.
        """
        to_photo, taken, named = to_screen.inverted()[0], list[QRectF](), set[str]()
        in_view = [self.objects[n] for n in _meeting(self._boxes, to_photo.mapRect(view)).tolist()]
        for one in in_view[:_MOST_TRIED]:
            if len(in_view) > _MOST_NAMES and one.word in named:
                continue
            text = shortened(QFontMetricsF(painter.font()), one.word) + "?" * one.is_guess
            for place in _places(painter, text, to_screen.mapRect(QRectF(*one.box)), view):
                if not (self.meets(to_photo.mapRect(place)) or any(map(place.intersects, taken))):
                    taken.append(place)
                    named.add(one.word)
                    paint_name(painter, place, text, self._colours[one.word])
                    break
        return taken

    def paint_emphasis(
        self, painter: QPainter, to_screen: QTransform, view: QRectF, one: PhotoObject
    ) -> None:
        """Pick an object out, and say beside it what it is."""
        path = to_screen.map(self._paths[self.objects.index(one)])
        painter.strokePath(path, QPen(_SHADOW, 5))
        painter.strokePath(path, QPen(QColor("white"), 2.5))
        source = _SOURCES.get(one.source, f"suggested, {one.score:.0%}")
        word = shortened(QFontMetricsF(painter.font()), one.word)
        text = f"{word} · {source} · {one.box[2]:.0f} × {one.box[3]:.0f}"
        places = _places(painter, text, to_screen.mapRect(QRectF(*one.box)), view)
        # An object that fills the view has no outside.
        corner = QRectF(view.topLeft(), _name_size(painter, text))
        paint_name(painter, next(iter(places), corner), text, SCRIM)

    def _painted_whole(self) -> QImage:
        rows, columns = self.objects[0].frame
        height, width = fitted((rows * _PICTURE_SIDE, columns * _PICTURE_SIDE), _PICTURE_SIDE)
        picture = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
        picture.fill(0)
        with QPainter(picture) as painter:
            scaling = QTransform.fromScale(width / columns, height / rows)
            self._paint_shapes(painter, scaling, range(len(self.objects)))
        return picture

    def _paint_shapes(self, painter: QPainter, transform: QTransform, some: Sequence[int]) -> None:
        for number in some:
            one, path = self.objects[number], transform.map(self._paths[number])
            colour = self._colours[one.word]
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, not one.is_box)
            if not one.is_box:
                painter.fillPath(path, faded(colour, _TINT))
            # A dark line under the edge sets it off from a photo of its own colour.
            painter.strokePath(path, QPen(_SHADOW, 3 if one.is_guess else 4))
            if one.is_guess:
                painter.strokePath(path, QPen(QColor("white"), 2))
            pen = QPen(colour, 2, c=Qt.PenCapStyle.FlatCap)
            if one.is_guess:
                pen.setDashPattern(_DASHES)
            painter.strokePath(path, pen)


def _meeting(boxes: Floats, part: QRectF) -> Ints:
    starts, ends = boxes[:, :2], boxes[:, :2] + boxes[:, 2:]
    meets = (starts <= (part.right(), part.bottom())) & (ends >= (part.left(), part.top()))
    return np.flatnonzero(meets.all(axis=1))


def _name_size(painter: QPainter, text: str) -> QSizeF:
    metrics = QFontMetricsF(painter.font())
    return QSizeF(metrics.horizontalAdvance(text) + 10, metrics.height() + 2)


def _places(painter: QPainter, text: str, box: QRectF, view: QRectF) -> list[QRectF]:
    """Where a name would be in view beside a box: above, below, to the right and to the left."""
    size = _name_size(painter, text)
    left = max(view.left(), min(box.left(), view.right() - size.width()))
    corners = (
        (left, box.top() - _GAP - size.height()),
        (left, box.bottom() + _GAP),
        (box.right() + _GAP, box.top()),
        (box.left() - _GAP - size.width(), box.top()),
    )
    return list(filter(view.contains, (QRectF(QPointF(x, y), size) for x, y in corners)))


def paint_name(painter: QPainter, place: QRectF, text: str, colour: QColor) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawRoundedRect(place, 3, 3)
    painter.setPen(text_on(colour))
    painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)
