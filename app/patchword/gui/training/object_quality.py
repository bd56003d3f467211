"""A model's held-out figures for the objects that it finds and counts."""

from operator import attrgetter

from PySide6.QtWidgets import QWidget

from patchword.gui.theme import swatch, word_colour
from patchword.gui.widgets.cards import Figure, Figures
from patchword.gui.widgets.layouts import vbox
from patchword.gui.widgets.table import Column, RecordModel, RecordTable
from patchword.gui.widgets.text import Label, percent
from patchword_core.object_quality import ObjectQuality, WordObjects
from patchword_core.phrasing import counted
from patchword_core.predictions import Lexicon

_FIGURES = {
    "recall": ("Found", "true objects that it finds"),
    "precision": ("Right", "its objects that are right"),
    "count_error": ("Count error", "how far a photo's counts are off"),
}


class ObjectQualityView(QWidget):
    def __init__(self, quality: ObjectQuality, lexicon: Lexicon) -> None:
        super().__init__()
        columns: list[Column[WordObjects]] = [
            Column("Word", attrgetter("word"), icon=lambda w: swatch(word_colour(w.word, lexicon))),
            Column("Outlined", lambda each: f"{each.objects:,}", attrgetter("objects"), 6),
            Column("Photos", lambda each: f"{each.photos:,}", attrgetter("photos"), 5.2),
            *map(_share, _FIGURES),
        ]
        if not all(word.scores for word in quality.words):
            columns.append(Column("Why it has no figures", attrgetter("why_unmeasured")))
        self.table = RecordTable(RecordModel(columns), largest_first=1)
        self.table.records.set_rows(quality.words)
        column = vbox(on=self, spacing=8)
        if scores := quality.scores:
            figures = [
                Figure(percent(getattr(scores, name)), *texts) for name, texts in _FIGURES.items()
            ]
            column.addWidget(Figures(figures))
            tested = (
                f"Tested on {counted(quality.finished, 'finished photo')}, each held out. An "
                "object is right if its box overlaps yours by half. "
                f"F1 is {scores.f1:.2f}, and mAP50 {scores.map50:.2f}."
            )
            column.addWidget(Label(tested, role="muted", wrap=True))
        for note in [*[quality.verdict] * (not scores), *quality.notes]:
            column.addWidget(Label(note, wrap=True))
        column.addWidget(self.table, 1)


def _share(figure: str) -> Column[WordObjects]:
    title, meaning = _FIGURES[figure]
    return Column(
        title,
        lambda word: percent(getattr(word.scores, figure)) if word.scores else "",
        lambda word: getattr(word.scores, figure, -1),
        7.5,
        meaning=f"{meaning.capitalize()}.",
    )
