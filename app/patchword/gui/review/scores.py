"""A word beside its score, as a bar and a percentage."""

from PySide6.QtCore import QRect
from PySide6.QtGui import QColor, QFont, QPainter

from patchword.gui.theme import tone
from patchword.gui.widgets.painting import paint_bar, paint_line
from patchword.gui.widgets.text import percent

_NAME_SHARE = 0.5


def score_text(score: float) -> str:
    return "<1%" if score < 0.005 else percent(score)


def paint_scored(
    painter: QPainter, area: QRect, name: str, score: float, colour: QColor, ink: QColor
) -> None:
    figure = painter.fontMetrics().horizontalAdvance("100%") + 7
    split = round(area.width() * _NAME_SHARE)
    paint_line(painter, area.adjusted(0, 0, split - area.width() - 6, 0), name, ink)
    paint_bar(painter, area.adjusted(split, 0, -figure, 0), score, colour)
    painter.setFont(QFont())
    paint_line(painter, area, score_text(score), tone("muted"), right=True)
