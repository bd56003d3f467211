"""Two models' figures on the same photos."""

from dataclasses import dataclass

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QVBoxLayout, QWidget

from patchword.gui.dialogs.quality_view import HEADLINES, caveat
from patchword.gui.theme import swatch, tone, word_colour
from patchword.gui.widgets.cards import Figure, Figures, Notice
from patchword.gui.widgets.table import Column, RecordModel, RecordTable
from patchword.gui.widgets.text import percent
from patchword_core.figures import NOT_MEASURABLE
from patchword_core.phrasing import counted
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
        if not self.after.measurable:
            return NOT_MEASURABLE
        before = "new" if self.before is None else percent(getattr(self.before, figure))
        return f"{before} → {percent(getattr(self.after, figure))}"

    def colour(self, figure: str) -> QColor | None:
        gain, photos = self.gain(figure), _trials(self.after, self.after.examples)
        if figure == "precision":
            photos = _trials(
                self.after, min(_times_given(w) for w in (self.before, self.after) if w)
            )
        if not (self.after.measurable and _is_clear(gain, photos)):
            return None
        return tone("good" if gain > 0 else "bad")


def _trials(word: WordQuality, photos: float) -> float:
    """So many photos, as independent scenes."""
    return photos * word.scenes / word.examples if word.scenes else photos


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


def _headline(name: str, before: Quality, after: Quality, own: Quality) -> Figure:
    score, title = percent(getattr(own.model, name)), HEADLINES[name][0]
    gain = getattr(after.model, name) - getattr(before.model, name)
    points = counted(round(100 * abs(gain)), "point")
    if not _is_clear(gain, after.scenes or after.photos):
        return Figure(score, title, "about as before")
    if gain > 0:
        return Figure(score, title, f"▲ up {points}", "good")
    return Figure(score, title, f"▼ down {points}", "bad")


class ComparisonView(QWidget):
    """`own` is the new model's quality. `before` and `after` may cover fewer of its photos."""

    def __init__(self, before: Quality, after: Quality, own: Quality, lexicon: Lexicon) -> None:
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
        headlines = [_headline(name, before, after, own) for name in HEADLINES]
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(8)
        column.addWidget(Notice(caveat(own), "warning"))
        column.addWidget(Figures(headlines))
        column.addWidget(self.table, 1)
