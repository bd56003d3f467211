"""Strokes and shapes that show at once, until the saved outlines are painted in their place."""

from collections import deque
from dataclasses import dataclass, field
from itertools import pairwise

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QTransform

from patchword.gui.editor.rendering import OWN_TINT
from patchword.gui.viewer.canvas import Canvas


@dataclass
class _Mark:
    """A filled path, or a stroke through points. `number` counts the marks that were released."""

    colour: QColor
    path: QPainterPath | None = None
    points: list[QPointF] = field(default_factory=list)
    width: float = 0.0
    number: float = float("inf")


class WetPaint:
    """Kept as one image, so that a stroke costs only the piece that was added last."""

    def __init__(self, canvas: Canvas) -> None:
        self.released = 0
        self._canvas = canvas
        self._marks: deque[_Mark] = deque()
        self._stroke = _Mark(QColor())
        self._image = QImage()
        self._made_for: tuple[QTransform, QSize] | None = None

    def fill(self, path: QPainterPath, colour: QColor) -> None:
        self._marks.append(_Mark(colour, path))
        self._repaint()

    def start_stroke(self, point: QPointF, width: float, colour: QColor) -> None:
        self._stroke = _Mark(colour, width=width)
        self._marks.append(self._stroke)
        self.extend_stroke(point)

    def extend_stroke(self, point: QPointF) -> None:
        mark, transform = self._stroke, self._canvas.camera.pixel_transform
        mark.points.append(point)
        piece = mark.points[-2:]
        if self._made_for is not None:
            with self._painter(self._made_for[0]) as painter:
                _draw(painter, mark, piece)
        reach = transform.m11() * mark.width / 2 + 2
        touched = transform.mapRect(QRectF(piece[0], point).normalized())
        self._canvas.update(touched.adjusted(-reach, -reach, reach, reach).toAlignedRect())

    def release(self) -> None:
        """The latest mark is on its way to the catalog."""
        self.released += 1
        if self._marks:
            self._marks[-1].number = min(self._marks[-1].number, self.released)

    def dry(self, released: int) -> None:
        """The marks that had been released by then are now part of the outlines."""
        while self._marks and self._marks[0].number <= released:
            self._marks.popleft()
            self._repaint()

    def clear(self) -> None:
        self._marks.clear()
        self._repaint()

    def paint(self, painter: QPainter) -> None:
        if not self._marks:
            return
        canvas = self._canvas
        if self._made_for != (wanted := (canvas.camera.pixel_transform, canvas.size())):
            self._made_for, ratio = wanted, canvas.devicePixelRatioF()
            self._image = QImage(canvas.size() * ratio, QImage.Format.Format_ARGB32_Premultiplied)
            self._image.setDevicePixelRatio(ratio)
            self._image.fill(0)
            with self._painter(wanted[0]) as again:
                for mark in self._marks:
                    if mark.path is None:
                        _draw(again, mark, mark.points)
                    else:
                        again.fillPath(mark.path, mark.colour)
        painter.setOpacity(1.4 * OWN_TINT)
        painter.drawImage(0, 0, self._image)
        painter.setOpacity(1)

    def _painter(self, transform: QTransform) -> QPainter:
        painter = QPainter(self._image)
        painter.setTransform(transform)
        return painter

    def _repaint(self) -> None:
        self._made_for = None
        self._canvas.update()


def _draw(painter: QPainter, mark: _Mark, points: list[QPointF]) -> None:
    """Piece by piece: one long line that crosses itself is far slower to fill."""
    painter.setPen(QPen(mark.colour, mark.width, c=Qt.PenCapStyle.RoundCap))
    painter.drawPoint(points[0])
    for start, end in pairwise(points):
        painter.drawLine(start, end)
