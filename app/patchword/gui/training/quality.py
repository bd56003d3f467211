"""A model's held-out figures for objects, words and regions, beside those of guessing."""

from operator import attrgetter
from pathlib import Path

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QIcon, QPainter, QPen
from PySide6.QtWidgets import QStyle, QStyleOptionViewItem, QTabWidget, QVBoxLayout, QWidget

from patchword.gui.state.session import Session
from patchword.gui.theme import swatch, tone, word_colour
from patchword.gui.training.charts import PrecisionRecallChart
from patchword.gui.training.object_quality import ObjectQualityView
from patchword.gui.widgets.cards import Figure, Figures, Notice
from patchword.gui.widgets.dialog import Dialog
from patchword.gui.widgets.layouts import hbox, vbox
from patchword.gui.widgets.table import Column, Index, NumberDelegate, RecordModel, RecordTable
from patchword.gui.widgets.text import Label, percent
from patchword_core.figures import NOT_MEASURABLE, basis, cautions, findings, how_often_named, span
from patchword_core.model.model import Model, load_model
from patchword_core.predictions import Lexicon
from patchword_core.records import Quality, WordQuality
from patchword_core.region_quality import WordRegions

HEADLINES = {
    "precision": ("Precision", "its words that are right"),
    "recall": ("Recall", "true words that it finds"),
    "f1": ("Overall (F1)", "the two in one figure"),
    "mean_average_precision": ("Search (mAP)", "right photos come first"),
}
_HOW_TO_CHECK = (
    "“Check the regions”, in the Model menu, teaches them with about two minutes of questions."
)


def open_quality(session: Session, window: QWidget) -> None:
    if session.model.path:
        QualityDialog(session.model.path, window).open()


class QualityDialog(Dialog):
    def __init__(self, model: Path, parent: QWidget | None = None) -> None:
        super().__init__(f"Quality of “{model.stem}”", "", parent)
        self.view: QualityView | None = None
        self.body.addStretch()
        self.resize(960, 640)
        self.job.run(lambda progress: load_model(model), self._show, "Reading the model")

    def _show(self, model: Model) -> None:
        self.view = QualityView(model.quality, model.lexicon)
        self.body.addWidget(self.view, 1)


def caveat(quality: Quality) -> str:
    return " ".join(cautions(quality))


class _BarDelegate(NumberDelegate):
    """A bar under the percentage, with a tick where guessing stands."""

    def __init__(self, table: RecordTable[WordQuality], figure: str) -> None:
        super().__init__(table)
        self._records = table.records
        self._figures = attrgetter(figure, f"baseline_{figure}")

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        word = self._records.rows[index.row()]
        if not word.measurable:
            return
        value, baseline = self._figures(word)
        cell = QRectF(option.rect)
        width = cell.width() - 22
        track = QRectF(cell.left() + 8, cell.bottom() - 5, width, 3)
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
        painter.drawLine(QLineF(tick, track.top() - 1, tick, track.bottom() + 1))
        painter.restore()


class QualityView(QWidget):
    def __init__(self, quality: Quality, lexicon: Lexicon) -> None:
        super().__init__()
        columns: list[Column[WordQuality]] = [
            Column("Word", attrgetter("word"), icon=lambda w: swatch(word_colour(w.word, lexicon))),
            Column("Photos", lambda word: f"{word.examples:,}", attrgetter("examples"), 5.2),
            Column(
                "Scenes",
                lambda word: "" if word.scenes is None else f"{word.scenes:,}",
                lambda word: word.scenes or 0,
                5.2,
                meaning="How many independent scenes those photos are from. A burst is one.",
            ),
            _share("precision", "Of the photos that the model gave this word, how many have it."),
            _share("recall", "Of the photos that have this word, how many the model found."),
        ]
        if quality.lower_bounds:
            meaning = "How often the captions name this word when it is in the photo."
            columns.append(
                Column("Named", how_often_named, attrgetter("naming_rate"), 6.5, meaning=meaning)
            )
        self.table = RecordTable(RecordModel(columns), largest_first=1)
        self.table.records.set_rows(quality.words)
        self.table.setItemDelegateForColumn(3, _BarDelegate(self.table, "precision"))
        self.table.setItemDelegateForColumn(4, _BarDelegate(self.table, "recall"))
        measurable = [word for word in quality.words if word.measurable]
        self.chart = PrecisionRecallChart(measurable, lexicon)
        self.table.picked.connect(self._mark)
        self.chart.word_clicked.connect(self._select)
        self.caveat = Notice(caveat(quality), "warning")

        self.regions, self.tabs, words = _RegionQualityView(lexicon), QTabWidget(), QWidget()
        overlap = lexicon.regions.mean_iou
        column = outer = vbox(on=self, margins=0, spacing=8)
        if objects := lexicon.regions.objects:
            # The objects lead, and the words' figures go to the words' own tab.
            self.tabs.addTab(ObjectQualityView(objects, lexicon), "Objects")
            column = vbox(on=(page := QWidget()), spacing=8)
        self.tabs.addTab(page if objects else words, "Words")
        self.tabs.addTab(
            self.regions, f"Regions: {'unchecked' if overlap is None else f'IoU {overlap:.2f}'}"
        )
        hbox((self.table, 3), (self.chart, 1), on=words)
        if not measurable:
            self.chart.hide()
        if quality.measured:
            tested = f"{basis(quality)} Guessing picks the commonest words."
            column.addWidget(Label(tested, role="muted", wrap=True))
        column.addWidget(self.caveat)
        if quality.measured:
            column.addWidget(Figures([_headline(quality, name) for name in HEADLINES]))
        for finding in findings(quality):
            column.addWidget(Label(finding, wrap=True))
        if objects:
            column.addWidget(words, 1)
        outer.addWidget(self.tabs, 1)

    def _mark(self) -> None:
        self.chart.mark(next((word for word in self.table.selected() if word.measurable), None))

    def _select(self, word: str) -> None:
        self.table.select(lambda row: row.word == word)


class _RegionQualityView(QWidget):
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


def _share(figure: str, meaning: str) -> Column[WordQuality]:
    def text(word: WordQuality) -> str:
        likely = getattr(word, f"{figure}_range")
        shown = percent(getattr(word, figure)) + (f" ({span(likely)})" if likely else "")
        if figure == "precision" and word.naming_rate < 1:
            shown = f"at least {percent(word.precision)}"
        return shown if word.measurable else NOT_MEASURABLE

    return Column(
        figure.title(),
        text,
        lambda word: getattr(word, figure) if word.measurable else -1,
        10.4,
        colour=lambda word: None if word.measurable else tone("muted"),
        meaning=f"{meaning} In brackets is its likely range. The tick marks what guessing gets.",
    )


def _headline(quality: Quality, name: str) -> Figure:
    title, meaning = HEADLINES[name]
    if name == "f1" and quality.f1_range:
        meaning = f"likely {span(quality.f1_range)}"
    shown, guessing = (percent(getattr(each, name)) for each in (quality.model, quality.baseline))
    if name in quality.lower_bounds:
        shown, meaning = f"≥ {shown}", HEADLINES[name][1]
    return Figure(shown, title, f"{meaning}\nguessing: {guessing}")
