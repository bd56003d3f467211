"""Drawing boxes, and adjusting any object afterwards."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QCursor, QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication

from patchword.gui.editor.layer import EditLayer
from patchword.gui.editor.objects import EditedObjects
from patchword.gui.editor.palette import WordPalette
from patchword.gui.editor.rendering import SHADOW
from patchword.gui.editor.tools.tool import (
    DRAFT_FILL,
    GRIP,
    Tool,
    as_array,
    paint_handles,
    trace,
)
from patchword.gui.widgets.painting import closed_path
from patchword_core.arrays import Bools, Floats
from patchword_core.library import PhotoObject
from patchword_core.outlines.editing.prompts import Box
from patchword_core.outlines.geometry.areas import box_area, polygon_area
from patchword_core.outlines.geometry.outline import word_or_background


class BoxTool(Tool):
    """A drag makes a box of the marked word, or moves the selected object or its corners."""

    hint = (
        "Drag a box for the marked word. Click an object to move it or its corners, or to rename "
        "it with a number. A right click removes it."
    )

    def __init__(self, layer: EditLayer, words: WordPalette, objects: EditedObjects) -> None:
        super().__init__(layer, words)
        self._objects = objects
        self._start: QPointF | None = None
        self._pointer: QPointF | None = None
        # Which coordinates of the selected object's corners the drag moves, if it is of those.
        self._held: Bools | None = None
        self._unnamed: Box | None = None
        objects.changed.connect(layer.canvas.update)

    @property
    def has_draft(self) -> bool:
        return self._unnamed is not None

    def press(self, point: QPointF, event: QMouseEvent) -> None:
        self._start, self._pointer, self._held = point, point, self._gripped(point)

    def move(self, point: QPointF, event: QMouseEvent) -> None:
        self._pointer = point
        if self._start is None:
            is_grip = self._gripped(point) is not None
            moving = QCursor(Qt.CursorShape.SizeAllCursor)
            self._layer.canvas.setCursor(moving if is_grip else self.cursor())
        self._layer.canvas.update()

    def release(self, point: QPointF, event: QMouseEvent) -> None:
        if self._start is None:
            return
        self._pointer, one = point, self._objects.selected
        moved = (point - self._start).manhattanLength() * self._layer.canvas.camera.scale
        is_nudge = self._held is not None and not self._held.all() and moved > 0
        if not is_nudge and moved < QApplication.startDragDistance():
            self._objects.select(self._objects.at(point))
        elif one is not None and self._held is not None:
            self._reshape(one, self._dragged())
        elif min((box := _around(self._dragged())).width, box.height) >= 1:
            self._objects.select(None)
            self._unnamed = box
            if label := self._words.require():
                self.name(label)
        self._start = self._held = None
        self._show()

    def paint(self, painter: QPainter) -> None:
        to_screen, one = self._layer.to_screen, self._objects.selected
        if self._start is None and self._pointer is not None and self._layer.canvas.underMouse():
            self._paint_guides(painter, to_screen.map(self._pointer))
        if self._unnamed is not None:
            trace(painter, to_screen.map(closed_path(_corners(self._unnamed))))
        if self._start is not None and self._held is None:
            trace(painter, to_screen.map(closed_path(self._dragged())))
        if one is not None:
            corners = one.corners if self._held is None else self._dragged()
            painter.fillPath(path := to_screen.map(closed_path(corners)), DRAFT_FILL)
            trace(painter, path)
            paint_handles(painter, to_screen, corners)

    def name(self, label: str) -> None:
        if (box := self._unnamed) is None:
            self._objects.rename(word_or_background(label))
            return
        self._layer.pending.fill(closed_path(_corners(box)), self._layer.colour(label))
        word, proposed = word_or_background(label), self._objects.proposed
        self._layer.save(f"Box “{label}”", lambda editing: editing.add_box(word, box, proposed))
        self.clear()

    def step_back(self) -> None:
        self.clear()

    def clear(self) -> None:
        self._start = self._held = self._unnamed = None
        self._show()

    def _gripped(self, point: QPointF) -> Bools | None:
        """What a drag from here moves: a corner, a box's side, all of the object, or nothing."""
        if (one := self._objects.selected) is None:
            return None
        reach = GRIP / self._layer.canvas.camera.scale
        gaps = np.abs(one.corners - as_array([point]))
        held = np.zeros(gaps.shape, bool)
        if one.is_box:
            box = Box.sized(*one.box)
            if (np.abs(as_array([point]) - box.centre) <= np.divide(one.box[2:], 2) + reach).all():
                held = (gaps == gaps.min(axis=0)) & (gaps < reach)
        elif (distances := np.hypot(*gaps.T)).min() < reach:
            held[distances == distances.min()] = True
        if held.any():
            return held
        return ~held if closed_path(one.corners).contains(point) else None

    def _dragged(self) -> Floats:
        """The corners of the shape that the drag has made so far, within the photo."""
        assert self._start is not None and self._pointer is not None
        ends, one = as_array([self._start, self._pointer]), self._objects.selected
        if one is None or self._held is None:
            return _corners(_around(ends.clip(0, self._layer.whole[2:])))
        corners = one.corners + self._held * (ends[1] - ends[0])
        return np.asarray(corners.clip(0, self._layer.whole[2:]))

    def _reshape(self, one: PhotoObject, corners: Floats) -> None:
        box = _around(corners)
        if min(box.width, box.height) < 1:
            return
        self._objects.select(one, moving_to=box)
        self._layer.pending.fill(closed_path(corners), self._layer.colour(one.word))
        self._layer.save(
            f"Adjust “{one.word}”",
            lambda editing: editing.reshape_object(
                one,
                box_area(*box, one.frame) if one.is_box else polygon_area([corners], one.frame),
                one.is_box,
            ),
        )

    def _paint_guides(self, painter: QPainter, at: QPointF) -> None:
        """Lines across the photo, by which a box's first corner meets a round thing's edges."""
        frame = self._layer.canvas.camera.frame
        if frame.contains(at):
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            for colour, shift in ((SHADOW, 1), (Qt.GlobalColor.white, 0)):
                x, y = at.x() + shift, at.y() + shift
                painter.setPen(colour)
                painter.drawLine(QPointF(frame.left(), y), QPointF(frame.right(), y))
                painter.drawLine(QPointF(x, frame.top()), QPointF(x, frame.bottom()))


def _around(points: Floats) -> Box:
    return Box(*points.min(axis=0).tolist(), *points.max(axis=0).tolist())


def _corners(box: Box) -> Floats:
    return np.array(box)[[[0, 1], [2, 1], [2, 3], [0, 3]]]
