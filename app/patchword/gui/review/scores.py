"""A word beside its score, as a bar and a percentage."""

from PySide6.QtCore import QRect
from PySide6.QtGui import QColor, QPainter

from patchword.gui.theme import tone
from patchword.gui.widgets.painting import paint_bar, paint_line
from patchword.gui.widgets.text import percent

_NAME_SHARE = 0.55


def score_text(score: float) -> str:
    return "<1%" if score < 0.005 else percent(score)


def split_row(area: QRect) -> tuple[QRect, QRect]:
    """Room for the word, and room for its score."""
    name = round(area.width() * _NAME_SHARE)
    return area.adjusted(0, 0, name - area.width() - 6, 0), area.adjusted(name, 0, 0, 0)


def paint_score(
    painter: QPainter, area: QRect, score: float, colour: QColor, threshold: float | None = None
) -> None:
    figure = painter.fontMetrics().horizontalAdvance("100%") + 7
    bar = area.adjusted(0, 0, -figure, 0)
    paint_bar(painter, bar, score, colour)
    if threshold is not None:
        left = bar.left() + round(threshold * bar.width())
        painter.fillRect(left, bar.center().y() - 5, 1, 12, tone("muted"))
    paint_line(painter, area, score_text(score), tone("muted"), right=True)
