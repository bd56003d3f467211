"""Outlining an object corner by corner."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QLineF, QPointF
from PySide6.QtGui import QMouseEvent, QPainter, QPainterPath

from patchword.gui.editor.layer import EditLayer
from patchword.gui.editor.palette import WordPalette
from patchword.gui.editor.tools.tool import (
    DRAFT_FILL,
    GRIP,
    Tool,
    as_array,
    paint_handles,
    trace,
)
from patchword.gui.widgets.painting import closed_path
from patchword_core.outlines.geometry.outline import Area, filled_polygon, word_or_background

_RANKING_GRID = 256, 256


class Polygon(Tool):
    """The polygon tool. Each photo's draft is kept until it is named or dropped."""

    hint = (
        "Click each corner, and drag a corner to move it. Enter or a number then names it. "
        "Backspace takes back a corner."
    )

    def __init__(self, layer: EditLayer, words: WordPalette) -> None:
        super().__init__(layer, words)
        self._drafts: dict[tuple[Path | None, str | None], list[QPointF]] = {}
        self._held: int | None = None

    @property
    def has_draft(self) -> bool:
        return bool(self._corners)

    def press(self, point: QPointF, event: QMouseEvent) -> None:
        reach = GRIP / self._layer.canvas.camera.scale
        near = (n for n, each in enumerate(self._corners) if QLineF(each, point).length() < reach)
        self._held = next(near, len(self._corners))
        if self._held == len(self._corners):
            self._corners.append(point)
        self._show()

    def move(self, point: QPointF, event: QMouseEvent) -> None:
        if self._held is not None:
            self._corners[self._held] = point
            self._layer.canvas.update()

    def release(self, point: QPointF, event: QMouseEvent) -> None:
        self._held = None
        if len(self._corners) > 2:
            whole = self._layer.whole
            ring = as_array(self._corners)[:, ::-1] / (whole.height, whole.width)
            inside = filled_polygon(ring * np.array(_RANKING_GRID), _RANKING_GRID)
            self._words.rank(Area.of(inside))

    def paint(self, painter: QPainter) -> None:
        to_screen = self._layer.to_screen
        path = to_screen.map(self._path())
        painter.fillPath(path, DRAFT_FILL)
        trace(painter, path)
        paint_handles(painter, to_screen, as_array(self._corners))

    def name(self, label: str) -> None:
        if len(self._corners) < 3:
            self._layer.session.said.emit("A polygon needs three corners.")
            return
        if self._layer.view is None:
            return
        word, corners = word_or_background(label), as_array(self._corners)
        self._layer.pending.fill(self._path(), self._layer.colour(label))
        self._layer.save(f"Outline “{label}”", lambda editing: editing.add_polygon(word, corners))
        self.clear()

    def step_back(self) -> None:
        del self._corners[-1:]
        self.interrupt()

    def clear(self) -> None:
        self._corners.clear()
        self.interrupt()

    def interrupt(self) -> None:
        self._held = None
        self._show()

    @property
    def _corners(self) -> list[QPointF]:
        session = self._layer.session
        return self._drafts.setdefault((session.path, session.listing.current), [])

    def _path(self) -> QPainterPath:
        return closed_path(as_array(self._corners))
