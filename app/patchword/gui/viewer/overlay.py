"""Tints, outlines, names and the heat map, painted over a photo."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QBrush,
    QColor,
    QFontMetricsF,
    QLinearGradient,
    QPainter,
    QPainterPath,
    QPen,
    QTransform,
)

from patchword.gui.theme import text_on
from patchword.gui.viewer.placement import place_name
from patchword.gui.viewer.segments import SegmentShapes
from patchword.gui.widgets.painting import faded

_TINT = 0.25
_HATCHES = (Qt.BrushStyle.BDiagPattern, Qt.BrushStyle.FDiagPattern, Qt.BrushStyle.CrossPattern)
_LONGEST_NAME = 180.0
_SCRIM = QColor(20, 20, 24, 215)
# Lightness rises steadily from cold to hot, so the map reads without colour vision.
_HEAT_STOPS = (0.0, 0.3, 0.65, 1.0)
_HEAT_RGBA = np.array(
    [(12, 10, 50, 150), (130, 30, 130, 165), (245, 100, 35, 175), (255, 225, 60, 175)]
)


@dataclass(frozen=True)
class Mark:
    """How one segment looks. `label` is None when it has nothing to say.

    A `hatching` above 0 sets it apart from another word of much the same colour.
    """

    label: str | None
    colour: QColor
    fill: QColor
    hatching: int = 0


def named_mark(label: str | None, colour: QColor | None, hatching: int = 0) -> Mark:
    if colour is None:
        return Mark(label, QColor("#c8c8c8"), QColor(0, 0, 0, 0))
    return Mark(label, colour, faded(colour, _TINT), hatching)


def heat_mark(score: float) -> Mark:
    fill = _heat_colour(score)
    return Mark(f"{score:.0%}" if score >= 0.05 else None, QColor(fill.rgb()), fill)


def _heat_colour(score: float) -> QColor:
    return QColor(*(round(np.interp(score, _HEAT_STOPS, channel)) for channel in _HEAT_RGBA.T))


@dataclass(frozen=True)
class Overlay:
    segments: SegmentShapes
    marks: tuple[Mark, ...]
    heat_word: str | None = None

    def paint_segments(self, painter: QPainter, transform: QTransform) -> None:
        outlines = [transform.map(shape.outline) for shape in self.segments.shapes]
        for outline, mark in zip(outlines, self.marks, strict=True):
            painter.fillPath(outline, mark.fill)
            if mark.hatching:
                pattern = _HATCHES[(mark.hatching - 1) % len(_HATCHES)]
                painter.fillPath(outline, QBrush(mark.colour, pattern))
        # Light on dark shows on any photo. Each border is drawn from both of its sides.
        for colour, width in ((QColor(0, 0, 0, 40), 3.0), (QColor(255, 255, 255, 165), 1.2)):
            for outline in outlines:
                painter.strokePath(outline, QPen(colour, width))

    def paint_emphasis(
        self, painter: QPainter, transform: QTransform, segment: int, *, selected: bool
    ) -> None:
        outline = transform.map(self.segments.shapes[segment].outline)
        if selected:
            # An outline alone does not say which of its sides is meant, so the rest is dimmed.
            rest = QPainterPath(outline)
            rest.addRect(transform.mapRect(QRectF(-1, -1, 3, 3)))
            painter.fillPath(rest, QColor(0, 0, 0, 0 if self.heat_word else 60))
        else:
            painter.fillPath(outline, QColor(255, 255, 255, 45))
        painter.strokePath(outline, QPen(QColor("white"), 3.0 if selected else 1.8))

    def place_names(
        self, metrics: QFontMetricsF, frame: QRectF, view: QRectF, first: int | None
    ) -> dict[int, QRectF]:
        """Where room is short, `first` comes first, and then the larger segments."""
        shapes = self.segments.shapes
        order = sorted(range(len(shapes)), key=lambda i: (i != first, -shapes[i].area))
        reserved = [self._legend_box(metrics, view)] if self.heat_word else []
        room = frame.intersected(view).adjusted(3, 3, -3, -3)
        origin, extent = (frame.left(), frame.top()), (frame.width(), frame.height())
        boxes: dict[int, QRectF] = {}
        for segment in order:
            if (label := self.marks[segment].label) is None:
                continue
            width = metrics.horizontalAdvance(_shortened(metrics, label))
            size = QSizeF(width + metrics.height(), metrics.height() + 6)
            anchors = shapes[segment].anchors * extent + origin
            if box := place_name(size, anchors, room, [*reserved, *boxes.values()]):
                boxes[segment] = box
        return boxes

    def paint_names(self, painter: QPainter, boxes: dict[int, QRectF]) -> None:
        metrics = QFontMetricsF(painter.font())
        for segment, box in boxes.items():
            mark = self.marks[segment]
            painter.setPen(QPen(QColor(255, 255, 255, 200), 1))
            painter.setBrush(mark.colour)
            painter.drawRoundedRect(box, box.height() / 2, box.height() / 2)
            painter.setPen(text_on(mark.colour))
            label = _shortened(metrics, mark.label or "")
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, label)

    def paint_legend(self, painter: QPainter, view: QRectF) -> None:
        if self.heat_word is None:
            return
        metrics = QFontMetricsF(painter.font())
        box, line = self._legend_box(metrics, view), metrics.height()
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(_SCRIM)
        painter.drawRoundedRect(box, 6, 6)
        inside = box.adjusted(0.6 * line, 0, -0.6 * line, 0)
        ramp = QRectF(0, 0, 5 * line, 0.5 * line)
        ramp.moveCenter(inside.center())
        ramp.moveRight(inside.right() - metrics.horizontalAdvance(" 100%"))
        gradient = QLinearGradient(ramp.topLeft(), ramp.topRight())
        for stop in _HEAT_STOPS:
            gradient.setColorAt(stop, QColor(_heat_colour(stop).rgb()))
        painter.setBrush(gradient)
        painter.drawRoundedRect(ramp, 2, 2)
        painter.setPen(QColor("white"))
        middle = Qt.AlignmentFlag.AlignVCenter
        painter.drawText(inside, middle, self._legend_text(metrics))
        painter.drawText(inside, middle | Qt.AlignmentFlag.AlignRight, "100%")

    def _legend_text(self, metrics: QFontMetricsF) -> str:
        return f"{_shortened(metrics, self.heat_word or '')}    0"

    def _legend_box(self, metrics: QFontMetricsF, view: QRectF) -> QRectF:
        line = metrics.height()
        width = metrics.horizontalAdvance(f"{self._legend_text(metrics)}  100%") + 6.2 * line
        box = QRectF(0, 0, width, 1.8 * line)
        box.moveCenter(QPointF(view.center().x(), view.bottom() - 2.4 * line))
        return box


def _shortened(metrics: QFontMetricsF, text: str) -> str:
    return metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, _LONGEST_NAME)
