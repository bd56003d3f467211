"""Two models' figures on the same photos."""

from dataclasses import dataclass

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QVBoxLayout, QWidget

from patchword.gui.dialogs.quality_view import HEADLINES, caveat
from patchword.gui.theme import swatch, tone, word_colour
from patchword.gui.widgets.cards import Figure, Figures, Notice
from patchword.gui.widgets.table import Column, RecordModel, RecordTable
from patchword.gui.widgets.text import percent
from patchword_core.predictions import Lexicon
from patchword_core.records import Quality, WordQuality
from patchword_core.vocabulary.spelling import word_key


@dataclass(frozen=True)
class WordComparison:
    """One word's figures under two models.

    `before` is None for a word that only the new model knows.
    """

    before: WordQuality | None
    after: WordQuality

    def gain(self, figure: str) -> float:
        return float(getattr(self.after, figure) - getattr(self.before, figure, 0.0))

    def text(self, figure: str) -> str:
        if not self.after.examples:
            return "not tested" if self.before else "new, not tested"
        before = "new" if self.before is None else percent(getattr(self.before, figure))
        return f"{before} → {percent(getattr(self.after, figure))}"

    def colour(self, figure: str) -> QColor | None:
        gain, photos = self.gain(figure), float(self.after.examples)
        if figure == "precision":
            photos = min(_times_given(word) for word in (self.before, self.after) if word)
        if not _is_clear(gain, photos):
            return None
        return tone("good" if gain > 0 else "bad")


def _times_given(word: WordQuality) -> float:
    return word.examples * word.recall / word.precision if word.precision else 0


def _is_clear(gain: float, photos: float) -> bool:
    """Whether chance cannot explain it: a share of n photos has a standard error of up to ½/√n."""
    return gain**2 * photos > 1


def _column(title: str, figure: str) -> Column[WordComparison]:
    return Column(
        title,
        lambda change: change.text(figure),
        lambda change: change.gain(figure),
        ems=9.5,
        colour=lambda change: change.colour(figure),
        meaning="Before → after, in colour where chance cannot explain it. Sorts by the change.",
    )


def _headline(title: str, before: float, after: float, photos: int) -> Figure:
    if not _is_clear(after - before, photos):
        return Figure(percent(after), title, f"about as before ({percent(before)})")
    if after > before:
        return Figure(percent(after), title, f"▲ up from {percent(before)}", "good")
    return Figure(percent(after), title, f"▼ down from {percent(before)}", "bad")


class ComparisonView(QWidget):
    def __init__(self, before: Quality, after: Quality, lexicon: Lexicon) -> None:
        super().__init__()
        columns: list[Column[WordComparison]] = [
            Column(
                "Word",
                lambda change: change.after.word,
                icon=lambda change: swatch(word_colour(change.after.word, lexicon)),
            ),
            Column("Tested on", lambda c: f"{c.after.examples:,}", lambda c: c.after.examples, 7),
            _column("Precision", "precision"),
            _column("Recall", "recall"),
            _column("Search", "average_precision"),
        ]
        self.table = RecordTable(RecordModel(columns), largest_first=1)
        earlier = {word_key(word.word): word for word in before.words}
        self.table.records.set_rows(
            WordComparison(earlier.get(word_key(word.word)), word) for word in after.words
        )
        headlines = [
            _headline(title, getattr(before.model, name), getattr(after.model, name), after.photos)
            for name, (title, _) in HEADLINES.items()
        ]
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(8)
        column.addWidget(Notice(caveat(after), "warning"))
        column.addWidget(Figures(headlines))
        column.addWidget(self.table, 1)
