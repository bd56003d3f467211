"""The brush and the eraser."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QCursor, QMouseEvent, QPainter, QPainterPath, QPixmap

from patchword.gui.editor.layer import EditLayer
from patchword.gui.editor.palette import WordPalette
from patchword.gui.editor.tools.tool import Tool, as_array, has_shift, trace
from patchword_core.arrays import Floats
from patchword_core.outlines.geometry.outline import word_or_background

# In pixels of the screen, so that zooming in makes the brush finer. Some systems limit cursors.
SIZES = (2, 4, 6, 10, 16, 24, 36, 52, 80, 120)


class Brush(Tool):
    hint = (
        "Paint with the marked word. A stroke joins the object that it starts on or touches; "
        "with Shift it starts a new one. [ and ] change the size."
    )
    by_pixel = True

    def __init__(self, layer: EditLayer, words: WordPalette) -> None:
        super().__init__(layer, words)
        self.size = 24
        self._points: list[QPointF] = []
        self._radius, self._label, self._apart = 0.0, "", False

    def cursor(self) -> QCursor:
        side, ratio = self.size + 6, self._layer.canvas.devicePixelRatioF()
        pixmap = QPixmap(round(side * ratio), round(side * ratio))
        pixmap.setDevicePixelRatio(ratio)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(side / 2, side / 2)
            trace(painter, self._tip(self.size / 2))
        return QCursor(pixmap, side // 2, side // 2)

    def press(self, point: QPointF, event: QMouseEvent) -> None:
        if (colour := self._load()) is not None:
            self._points, self._apart = [point], has_shift(event)
            self._radius = self.size / 2 / self._layer.canvas.camera.scale
            self._layer.pending.start_stroke(point, max(2 * self._radius, 1), colour)

    def move(self, point: QPointF, event: QMouseEvent) -> None:
        if self._points and point != self._points[-1]:
            self._points.append(point)
            self._layer.pending.extend_stroke(point)

    def release(self, point: QPointF, event: QMouseEvent) -> None:
        self.move(point, event)
        self.interrupt()

    def interrupt(self) -> None:
        points, self._points = self._points, []
        if points:
            self._save(as_array(points), self._radius)

    def clear(self) -> None:
        if self._points:
            self._points = []
            self._layer.pending.clear()

    def _tip(self, radius: float) -> QPainterPath:
        path = QPainterPath()
        path.addEllipse(QPointF(), radius, radius)
        return path

    def _load(self) -> QColor | None:
        """The colour of the stroke that begins, or None if there can be none."""
        self._label = self._words.require() or ""
        return self._layer.colour(self._label) if self._label else None

    def _save(self, points: Floats, radius: float) -> None:
        word, apart = word_or_background(self._label), self._apart
        self._layer.save(f"Paint “{self._label}”", lambda e: e.paint(word, points, radius, apart))


class Eraser(Brush):
    hint = "Rub out parts of your outlines or of the model's regions. [ and ] change the size."

    def _tip(self, radius: float) -> QPainterPath:
        path = super()._tip(radius)
        path.moveTo(-radius / 3, 0)
        path.lineTo(radius / 3, 0)
        return path

    def _load(self) -> QColor:
        return QColor("white")

    def _save(self, points: Floats, radius: float) -> None:
        self._layer.save("Erase", lambda editing: editing.erase(points, radius))
