"""A word as a chip: filled once it is accepted, and dashed and queried while it is a suggestion."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen

_PADDING = 6
# Faint enough for the text's own colour to read on it, and not to outshine the photos.
_FILL_ALPHA = 105


def chip_width(metrics: QFontMetrics, name: str, *, accepted: bool) -> int:
    return metrics.horizontalAdvance(name if accepted else f"{name}?") + 2 * _PADDING + 1


def paint_chip(
    painter: QPainter, area: QRect, name: str, colour: QColor, ink: QColor, *, accepted: bool
) -> None:
    """Paint the chip at the left of `area`. Its name is written in `ink`."""
    metrics, query = painter.fontMetrics(), "" if accepted else "?"
    width = chip_width(metrics, name, accepted=accepted)
    if width > area.width():
        room = area.width() - chip_width(metrics, "", accepted=accepted)
        name, width = metrics.elidedText(name, Qt.TextElideMode.ElideRight, room), area.width()
    chip = QRectF(area.left(), 0, width, metrics.height() + 3).adjusted(0.5, 0, -0.5, 0)
    chip.moveTop(area.top() + (area.height() - chip.height()) // 2 + 0.5)
    painter.setPen(Qt.PenStyle.NoPen if accepted else QPen(colour, 1, Qt.PenStyle.DashLine))
    painter.setBrush(QColor(colour.red(), colour.green(), colour.blue(), _FILL_ALPHA * accepted))
    painter.drawRoundedRect(chip, 4, 4)
    painter.setPen(ink)
    painter.drawText(chip, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine, name + query)
