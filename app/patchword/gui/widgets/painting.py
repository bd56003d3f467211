"""Painting that several views share: lines of text, dots, bars and photos."""

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QImage, QPainter, QPainterPath, QPen, QPolygonF
from PySide6.QtWidgets import QStyle, QStyleOptionViewItem

from patchword.gui.theme import icon, is_dark, tone
from patchword.gui.theme.palettes import MUTED_ON_SURROUND
from patchword_core.arrays import Floats, Pixels

_LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
_RIGHT = _LEFT | Qt.AlignmentFlag.AlignRight


def faded(colour: QColor, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def closed_path(corners: Floats) -> QPainterPath:
    path = QPainterPath()
    path.addPolygon(QPolygonF([QPointF(x, y) for x, y in corners.tolist()]))
    path.closeSubpath()
    return path


def paint_line(
    painter: QPainter, area: QRect, text: str, colour: QColor, *, right: bool = False
) -> None:
    """Paint one line of plain text, elided with "…" if it is too long."""
    metrics = painter.fontMetrics()
    if metrics.horizontalAdvance(text) > area.width():
        text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, area.width())
    painter.setPen(colour)
    painter.drawText(area, _RIGHT if right else _LEFT, text)


def paint_dot(painter: QPainter, area: QRect, colour: QColor, *, filled: bool = True) -> None:
    """Paint a word's colour as a disc, or as a ring while the word is only suggested."""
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


def to_image(pixels: Pixels) -> QImage:
    """A copy of the pixels in the format that Qt draws fastest. Safe on any thread."""
    rows = np.ascontiguousarray(pixels)
    height, width, _ = rows.shape
    borrowed = QImage(rows.data, width, height, 3 * width, QImage.Format.Format_RGB888)
    return borrowed.convertToFormat(QImage.Format.Format_RGB32)


def brightened(image: QImage, brightness: float) -> QImage:
    """A `to_image` image with its shadows lifted by a gamma curve. 1 changes nothing."""
    if brightness == 1 or image.isNull():
        return image
    curve = np.rint(255 * np.linspace(0, 1, 256) ** (1 / brightness)).astype(np.uint8)
    result = image.copy()
    values = np.frombuffer(result.bits(), np.uint8)
    values[:] = curve[values]
    return result


def paint_problem(painter: QPainter, area: QRect, reason: str, icon_side: int) -> None:
    """Paint a warning sign on the surround, with as much of the reason under it as fits."""
    flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
    metrics, gap = painter.fontMetrics(), icon_side // 4
    width = min(area.width() - 2 * gap, 60 * metrics.averageCharWidth())
    needed = metrics.boundingRect(QRect(0, 0, width, 0), flags, reason).height() if reason else 0
    room = (area.height() - icon_side - 2 * gap) // metrics.lineSpacing() * metrics.lineSpacing()
    height = max(0, min(needed, room))
    top = area.center().y() - (icon_side + gap + height) // 2
    sign = QRect(area.left(), top, area.width(), icon_side)
    icon("warning").paint(painter, sign, mode=QIcon.Mode.Selected)
    painter.setPen(MUTED_ON_SURROUND)
    painter.drawText(
        QRect(area.center().x() - width // 2, top + icon_side + gap, width, height), flags, reason
    )
