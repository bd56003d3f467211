"""What every tool has, and the strokes that they share."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QCursor,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPen,
    QTransform,
)

from patchword.gui.editor.layer import EditLayer
from patchword.gui.editor.palette import WordPalette
from patchword.gui.editor.rendering import SHADOW
from patchword_core.arrays import Floats

DRAFT_FILL = QColor(40, 140, 255, 90)
# How near the pointer must be to take hold of a corner, in pixels of the screen.
GRIP = 6.0


class Tool(QObject):
    """A mode of the editor. Points are pixels of the upright photo at its full size.

    Some tools paint with the marked word. The others make a draft, which waits for its word.
    One that works `by_pixel` needs the outlines exactly as they are stored.
    """

    changed = Signal()
    hint = ""
    by_segment = by_pixel = False
    buttons = Qt.MouseButton.LeftButton

    def __init__(self, layer: EditLayer, words: WordPalette) -> None:
        super().__init__(layer)
        self._layer, self._words = layer, words

    @property
    def has_draft(self) -> bool:
        return False

    def cursor(self) -> QCursor:
        return QCursor(Qt.CursorShape.CrossCursor)

    def press(self, point: QPointF, event: QMouseEvent) -> None:
        pass

    def move(self, point: QPointF, event: QMouseEvent) -> None:
        """Follow the pointer, whether or not a button is down."""

    def release(self, point: QPointF, event: QMouseEvent) -> None:
        pass

    def paint(self, painter: QPainter) -> None:
        """Paint the draft, in the canvas's coordinates."""

    def name(self, label: str) -> None:
        """Saves the draft with this word."""

    def step_back(self) -> None:
        """Takes back the draft's last step."""

    def clear(self) -> None:
        """Drops the draft."""

    def interrupt(self) -> None:
        """Stop, perhaps with a button still down, because the user has turned to something else."""
        self.clear()

    def _show(self) -> None:
        self._layer.canvas.update()
        self.changed.emit()


def as_array(points: Iterable[QPointF]) -> Floats:
    return np.array([(point.x(), point.y()) for point in points])


def paint_handles(painter: QPainter, to_screen: QTransform, corners: Floats) -> None:
    painter.setPen(QColor("black"))
    painter.setBrush(QColor("white"))
    for x, y in corners.tolist():
        painter.drawRect(QRectF(-3, -3, 6, 6).translated(to_screen.map(QPointF(x, y))))


def has_shift(event: QMouseEvent) -> bool:
    return bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)


def trace(painter: QPainter, path: QPainterPath) -> None:
    """Stroke the path in white over a shadow, with hairlines, which are quickest to draw."""
    for shift in (-1, 1):
        painter.strokePath(path.translated(shift, shift), QPen(SHADOW, 0))
    painter.strokePath(path, QPen(QColor("white"), 0))
