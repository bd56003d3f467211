"""Strokes that the window's lists have in common."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QStyle, QStyleOptionViewItem

from patchword.gui.theme import is_dark, tone

_LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
_RIGHT = _LEFT | Qt.AlignmentFlag.AlignRight


def faded(colour: QColor, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def paint_line(
    painter: QPainter, area: QRect, text: str, colour: QColor, *, right: bool = False
) -> None:
    """One line of plain text that gives way with "…"."""
    metrics = painter.fontMetrics()
    if metrics.horizontalAdvance(text) > area.width():
        text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, area.width())
    painter.setPen(colour)
    painter.drawText(area, _RIGHT if right else _LEFT, text)


def paint_dot(painter: QPainter, area: QRect, colour: QColor, *, filled: bool = True) -> None:
    """A word's colour: a disc, or a ring while the word is only suggested."""
    radius = min(area.width(), area.height()) / 2 - 1
    is_lost = is_dark() and colour.valueF() < 0.25
    painter.setPen(QPen(tone("muted") if is_lost else colour, 1.8))
    painter.setBrush(colour if filled else Qt.BrushStyle.NoBrush)
    painter.drawEllipse(QRectF(area).center(), radius, radius)


def paint_bar(painter: QPainter, area: QRect, share: float, colour: QColor) -> None:
    track = QRectF(area.left(), area.center().y() - 2, area.width(), 6)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(faded(tone("faint"), 0.7))
    painter.drawRoundedRect(track, 3, 3)
    track.setWidth(track.width() * share)
    painter.setBrush(colour)
    painter.drawRoundedRect(track, 3, 3)


def paint_row_background(painter: QPainter, option: QStyleOptionViewItem, chosen: bool) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if chosen or option.state & QStyle.StateFlag.State_MouseOver:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(faded(option.palette.highlight().color(), 0.24 if chosen else 0.09))
        painter.drawRoundedRect(option.rect.adjusted(0, 1, 0, -1), 5, 5)
