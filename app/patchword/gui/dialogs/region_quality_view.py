"""How well a model's regions match outlines that it had not seen."""

from operator import attrgetter

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QVBoxLayout, QWidget

from patchword.gui.theme import swatch, word_colour
from patchword.gui.widgets import Label
from patchword.gui.widgets.table import Column, RecordModel, RecordTable
from patchword_core.predictions import Lexicon
from patchword_core.region_quality import WordRegions

_HOW_TO_CHECK = (
    "“Check the regions”, in the Model menu, teaches them with about two minutes of questions."
)


class RegionQualityView(QWidget):
    def __init__(self, lexicon: Lexicon) -> None:
        super().__init__()
        quality = lexicon.regions

        def colour(each: WordRegions) -> QIcon:
            return (
                swatch(word_colour(each.word, lexicon)) if each.word in lexicon.words else QIcon()
            )

        columns: list[Column[WordRegions]] = [
            Column("Word", attrgetter("word"), icon=colour),
            Column("Outlined", lambda each: f"{each.photos:,}", attrgetter("photos"), 6),
            Column(
                "Overlap (IoU)",
                lambda each: f"{each.iou:.2f}",
                attrgetter("iou"),
                8.5,
                meaning="The area that the regions and your outlines share, over the area of "
                "either. 1 is a perfect match.",
            ),
            Column(
                "Most confused with",
                attrgetter("confusion_text"),
                meaning="In brackets is its part of all this word's wrong pixels.",
            ),
            Column(
                "Cover error",
                attrgetter("cover_text"),
                lambda each: each.cover_error or 0,
                8,
                meaning="How far the word's share of one photo is from the truth, on average.",
            ),
        ]
        self.table = RecordTable(RecordModel(columns))
        self.table.records.set_rows(quality.words)
        column = QVBoxLayout(self)
        for note in [*quality.notes, *[_HOW_TO_CHECK] * (not quality.answers + quality.outlined)]:
            column.addWidget(Label(note, wrap=True))
        column.addWidget(self.table, 1)
        if not quality.words:
            self.table.hide()
            column.addStretch(1)
