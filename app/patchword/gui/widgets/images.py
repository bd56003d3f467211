"""Decoded photos as Qt images, and what stands in for one that cannot be read."""

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QImage, QPainter

from patchword.gui.theme import icon, tone
from patchword_core.arrays import Pixels


def to_image(pixels: Pixels) -> QImage:
    """Safe on any thread. The result owns its memory, in the format that Qt draws fastest."""
    rows = np.ascontiguousarray(pixels)
    height, width, _ = rows.shape
    borrowed = QImage(rows.data, width, height, 3 * width, QImage.Format.Format_RGB888)
    return borrowed.convertToFormat(QImage.Format.Format_RGB32)


def paint_problem(painter: QPainter, area: QRect, reason: str, icon_side: int) -> None:
    """A warning sign, with as much of the reason under it as fits."""
    flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
    metrics, gap = painter.fontMetrics(), icon_side // 4
    width = min(area.width() - 2 * gap, 60 * metrics.averageCharWidth())
    needed = metrics.boundingRect(QRect(0, 0, width, 0), flags, reason).height() if reason else 0
    room = (area.height() - icon_side - 2 * gap) // metrics.lineSpacing() * metrics.lineSpacing()
    height = max(0, min(needed, room))
    top = area.center().y() - (icon_side + gap + height) // 2
    icon("warning").paint(painter, QRect(area.left(), top, area.width(), icon_side))
    painter.setPen(tone("muted"))
    painter.drawText(
        QRect(area.center().x() - width // 2, top + icon_side + gap, width, height), flags, reason
    )
