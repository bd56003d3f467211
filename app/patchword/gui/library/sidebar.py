"""The filters, the folder's words with their counts, and the fewer-to-more control."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QRect, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QGuiApplication, QPainter
from PySide6.QtWidgets import QGridLayout, QLineEdit, QSlider, QVBoxLayout, QWidget

from patchword.gui.library.folder_tree import FolderPanel
from patchword.gui.library.folding_list import paint_counted, paint_sign
from patchword.gui.library.word_tree import WordTree
from patchword.gui.state.session import Session
from patchword.gui.widgets import Label
from patchword.gui.widgets.rows import RowList
from patchword_core.library import Branch, Show, quote

_GENEROSITY_STEPS = 5
_COUNT_WIDTH = "000,000"


@dataclass(frozen=True)
class _Choice:
    show: Show
    title: str
    icon: str
    count: int | None


class ShowList(RowList[_Choice]):
    def __init__(self, session: Session) -> None:
        super().__init__("Show")
        self._listing = session.listing

    def describe(self, row: _Choice) -> str:
        return row.title if row.count is None else f"{row.title}: {row.count:,}"

    def is_marked(self, row: _Choice) -> bool:
        return self._listing.filter.word is None and row.show == self._listing.filter.show

    def paint_row(self, painter: QPainter, area: QRect, row: _Choice) -> None:
        paint_sign(painter, area, row.icon)
        paint_counted(painter, area, self, row.title, "" if row.count is None else f"{row.count:,}")


class Sidebar(QWidget):
    """The panel of filters. `filtered` carries the one that a click asks for."""

    filtered = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._offered: set[Show] = set()
        self.shows, self.words = ShowList(session), WordTree(session)
        self.folders = FolderPanel(session)
        self.folders.filtered.connect(self.filtered)
        self.finder = QLineEdit(placeholderText="Find a word", clearButtonEnabled=True)
        self.nothing = Label(role="muted", wrap=True)
        self.nothing.setContentsMargins(8, 4, 8, 0)
        self.generosity = QSlider(Qt.Orientation.Horizontal)
        self.generosity.setTracking(False)
        self.generosity.setPageStep(1)
        self.generosity.setRange(-_GENEROSITY_STEPS, _GENEROSITY_STEPS)
        self.generosity.setTickPosition(QSlider.TickPosition.TicksBelow)
        self.generosity.setTickInterval(_GENEROSITY_STEPS)
        self.generosity.setAccessibleName("Fewer or more words")
        self.generosity.setToolTip("Fewer words are more often right. More words miss less.")
        self._amount = self._amount_box()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 10, 4, 8)
        layout.addWidget(_heading("Show"))
        layout.addWidget(self.shows)
        layout.addSpacing(6)
        layout.addWidget(self.folders)
        layout.addWidget(_heading("Words"))
        layout.addWidget(self.finder)
        layout.addWidget(self.nothing)
        layout.addWidget(self.words, 1)
        layout.addWidget(self._amount)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance(f"Unreviewed{_COUNT_WIDTH}") + 56)
        self.shows.chosen.connect(self._choose_show)
        self.words.chosen.connect(self._choose_word)
        self.finder.textChanged.connect(self._list_words)
        self.finder.returnPressed.connect(self._choose_first_word)
        self.generosity.valueChanged.connect(self._set_generosity)
        session.folder.switched.connect(self._start_over)
        session.folder.updated.connect(self._update)
        session.listing.filter_changed.connect(self._update)

    def _amount_box(self) -> QWidget:
        box = QWidget()
        grid = QGridLayout(box)
        grid.setContentsMargins(8, 6, 8, 0)
        grid.setVerticalSpacing(3)
        grid.addWidget(Label("Suggestions", role="heading"), 0, 0, 1, 2)
        grid.addWidget(self.generosity, 1, 0, 1, 2)
        grid.addWidget(Label("Fewer", role="muted"), 2, 0)
        grid.addWidget(Label("More", role="muted"), 2, 1, Qt.AlignmentFlag.AlignRight)
        return box

    def _start_over(self) -> None:
        self.finder.clear()
        self._offered.clear()

    def _show_generosity(self) -> None:
        if (library := self._session.folder.library) is not None:
            with QSignalBlocker(self.generosity):
                self.generosity.setValue(round(library.generosity * _GENEROSITY_STEPS))

    def _set_generosity(self, value: int) -> None:
        self._session.folder.set_generosity(value / _GENEROSITY_STEPS)

    def _update(self) -> None:
        summary = self._session.folder.overview.summary
        library = self._session.folder.library
        passed_over = len(library.contents.passed_over) if library else 0
        check = summary.spot_check
        waiting = check.photos - check.checked if check else 0
        occasional = (
            _Choice("probably-empty", "Probably empty", "empty", summary.probably_empty),
            _Choice("empty", "Nothing here", "empty", summary.empty),
            _Choice("spot-check", "Spot check", "quality", waiting),
        )
        # Once offered, a list stays, so that the rows below do not jump back.
        self._offered |= {row.show for row in occasional if row.count}
        self._offered |= {"spot-check"} if check else set()
        self.shows.set_rows(
            (
                _Choice("all", "All photos", "grid", summary.photos),
                _Choice("unreviewed", "Unreviewed", "review", summary.unreviewed),
                _Choice("least-sure", "Least sure first", "help", None),
                _Choice("problems", "Problems", "warning", summary.problems + passed_over),
                *(row for row in occasional if row.show in self._offered),
            )
        )
        self.shows.setFixedHeight(len(self.shows.rows) * self.shows.row_height)
        if not (self.generosity.isSliderDown() or self._session.folder.setting.busy):
            self._show_generosity()
        self._amount.setVisible(summary.annotated > 0)
        self._list_words()

    def _list_words(self) -> None:
        self.words.list_words(self.finder.text())
        has_words = self.words.has_words
        self.finder.setVisible(has_words)
        missing = "No word matches." if has_words else "Words appear here once photos have them."
        self.nothing.say("" if self.words.rows else missing)

    def _choose_show(self, choice: _Choice) -> None:
        now = self._session.listing.filter
        query = "" if choice.show in ("all", "problems", "spot-check") else now.query
        if choice.show == "all":
            now = replace(now, like=None, subfolder="", dates=None)
        self.filtered.emit(replace(now, show=choice.show, query=query, word=None))

    def _choose_first_word(self) -> None:
        if first := next(filter(self.words.matches, self.words.rows), None):
            self._choose_word(first)

    def _choose_word(self, row: Branch) -> None:
        now, term = self._session.listing.filter, quote(row.word)
        held = QGuiApplication.keyboardModifiers()
        if now.word is not None:
            if row.is_word:
                self.filtered.emit(replace(now, word=row.word))
            return
        if held & Qt.KeyboardModifier.ControlModifier:
            query = f"{now.query} {term}"
        elif held & Qt.KeyboardModifier.ShiftModifier:
            query = f"{now.query} -{term}"
        else:
            query = "" if now.query == term else term
        self.filtered.emit(replace(now, query=query.strip()))


def _heading(text: str) -> Label:
    label = Label(text, role="heading")
    label.setContentsMargins(8, 0, 0, 0)
    return label
