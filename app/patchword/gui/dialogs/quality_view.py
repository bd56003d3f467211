"""A model's held-out figures, beside those of guessing."""

from collections.abc import Callable
from operator import attrgetter

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import (
    QHBoxLayout,
    QStyle,
    QStyleOptionViewItem,
    QVBoxLayout,
    QWidget,
)

from patchword.gui.theme import swatch, tone, word_colour
from patchword.gui.widgets import Label
from patchword.gui.widgets.cards import Figure, Figures, Notice
from patchword.gui.widgets.charts import PrecisionRecallChart
from patchword.gui.widgets.table import Column, Index, NumberDelegate, RecordModel, RecordTable
from patchword.gui.widgets.text import percent
from patchword_core.phrasing import counted
from patchword_core.predictions import Lexicon
from patchword_core.records import Quality, WordQuality

MODEL_LABELLED = (
    "This model rests on model-labelled captions. Its figures show how well it agrees with those "
    "suggestions, not how often it is right."
)
HEADLINES = {
    "precision": ("Precision", "its words that are right"),
    "recall": ("Recall", "true words that it finds"),
    "f1": ("Overall (F1)", "the two in one figure"),
    "mean_average_precision": ("Search (mAP)", "right photos come first"),
}
_FEW_HELD_OUT = 30


def caveat(quality: Quality) -> str:
    if quality.model_labelled:
        return MODEL_LABELLED
    if quality.photos < _FEW_HELD_OUT:
        return f"With only {counted(quality.photos, 'photo')} to test on, these figures are rough."
    return ""


class _BarDelegate(NumberDelegate):
    """A bar left of the percentage, with a tick where guessing stands."""

    def __init__(self, table: RecordTable[WordQuality], figure: str) -> None:
        super().__init__(table)
        self._records = table.records
        self._figures = attrgetter(figure, f"baseline_{figure}")

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        value, baseline = self._figures(self._records.rows[index.row()])
        cell = QRectF(option.rect)
        width = cell.width() - option.fontMetrics.horizontalAdvance("100%") - 30
        track = QRectF(cell.left() + 4, cell.center().y() - 3, width, 6)
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        palette = option.palette
        painter.save()
        painter.fillRect(
            track, palette.highlight().color().lighter(125) if selected else tone("faint")
        )
        filled = track.adjusted(0, 0, (value - 1) * width, 0)
        painter.fillRect(filled, palette.highlightedText().color() if selected else tone("accent"))
        tick = round(track.left() + baseline * width)
        painter.setPen(QPen(palette.text().color(), 1))
        painter.drawLine(QLineF(tick, track.top() - 3, tick, track.bottom() + 3))
        painter.restore()


def _share(figure: str, meaning: str) -> Column[WordQuality]:
    value: Callable[[WordQuality], float] = attrgetter(figure)
    meaning += " The tick marks what guessing the commonest words gets."
    return Column(figure.title(), lambda word: percent(value(word)), value, 8.5, meaning=meaning)


class QualityView(QWidget):
    def __init__(self, quality: Quality, lexicon: Lexicon) -> None:
        super().__init__()
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(8)
        columns: list[Column[WordQuality]] = [
            Column("Word", attrgetter("word"), icon=lambda w: swatch(word_colour(w.word, lexicon))),
            Column("Photos", lambda word: f"{word.examples:,}", attrgetter("examples"), 5.5),
            _share("precision", "Of the photos that the model gave this word, how many have it."),
            _share("recall", "Of the photos that have this word, how many the model found."),
        ]
        self.table = RecordTable(RecordModel(columns), largest_first=1)
        self.table.records.set_rows(quality.words)
        self.table.setItemDelegateForColumn(2, _BarDelegate(self.table, "precision"))
        self.table.setItemDelegateForColumn(3, _BarDelegate(self.table, "recall"))
        self.chart = PrecisionRecallChart(quality.words, lexicon)
        self.table.picked.connect(self._mark)
        self.chart.word_clicked.connect(self._select)
        self.caveat = Notice(caveat(quality), "warning")

        tested = (
            f"Tested on {counted(quality.photos, 'photo')}, each held out from the learning that "
            "scored it. Guessing picks the commonest words."
        )
        figures = [
            Figure(
                percent(getattr(quality.model, name)),
                title,
                f"{meaning}\nguessing: {percent(getattr(quality.baseline, name))}",
            )
            for name, (title, meaning) in HEADLINES.items()
        ]
        detail = QHBoxLayout()
        detail.addWidget(self.table, 3)
        detail.addWidget(self.chart, 2)
        column.addWidget(Label(tested, role="muted", wrap=True))
        column.addWidget(self.caveat)
        column.addWidget(Figures(figures))
        column.addLayout(detail, 1)

    def _mark(self) -> None:
        self.chart.mark(next(iter(self.table.selected()), None))

    def _select(self, word: str) -> None:
        self.table.select(lambda row: row.word == word)
