"""The filters, the folder's words with their counts, and the fewer-to-more control."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from PySide6.QtCore import QRect, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QGuiApplication, QPainter, QResizeEvent
from PySide6.QtWidgets import QLineEdit, QSlider, QWidget

from patchword.gui.jobs.job import Job
from patchword.gui.library.leaving_out import FolderMenus
from patchword.gui.state.session import Session
from patchword.gui.widgets.layouts import fill, hbox, vbox
from patchword.gui.widgets.rows import FoldingList, RowList, paint_counted, paint_icon
from patchword.gui.widgets.text import Label
from patchword.gui.words.word_tree import WordTree
from patchword_core.library import Branch, Show, quote
from patchword_core.library.search.browsing import subfolder_counts
from patchword_core.phrasing import counted

_GENEROSITY_STEPS = 5
_COUNT_WIDTH = "000,000"
_MOST_ROWS = 5
_FEW_WORDS = 8


class ListText(NamedTuple):
    title: str
    icon: str


LISTS: dict[Show, ListText] = {
    "all": ListText("All photos", "grid"),
    "new": ListText("New photos", "inbox"),
    "unreviewed": ListText("Unreviewed", "review"),
    "least-sure": ListText("Least sure first", "help"),
    "probably-empty": ListText("Probably empty", "empty"),
    "empty": ListText("Nothing here", "empty"),
    "spot-check": ListText("Spot check", "quality"),
    "finished": ListText("Finished", "finished"),
    "unfinished": ListText("Not finished", "box"),
    "problems": ListText("Problems", "warning"),
}


@dataclass(frozen=True)
class _ShowRow:
    show: Show
    count: int


class ShowList(RowList[_ShowRow]):
    def __init__(self, session: Session) -> None:
        super().__init__("Show")
        self._listing = session.listing

    def describe(self, row: _ShowRow) -> str:
        return f"{LISTS[row.show].title}: {row.count:,}"

    def is_marked(self, row: _ShowRow) -> bool:
        now = self._listing.filter
        return now.word is None and row.show == ("unreviewed" if now.awaits_review else now.show)

    def paint_row(self, painter: QPainter, area: QRect, row: _ShowRow) -> None:
        paint_icon(painter, area, LISTS[row.show].icon)
        paint_counted(painter, area, self, LISTS[row.show].title, f"{row.count:,}")


class Sidebar(QWidget):
    """The panel of filters. `filtered` carries the one that a click asks for."""

    filtered = Signal(object)
    # The new width, which the rows above line up with.
    resized = Signal(int)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._offered: set[Show] = set()
        self.shows, self.words = ShowList(session), WordTree(session)
        self.folders = _FolderPanel(session)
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
        self.generosity.setToolTip("Fewer suggestions are more often right. More miss less.")
        self._amount = QWidget()
        fewer, more = Label("Fewer", role="muted"), Label("More", role="muted")
        scale = hbox(fewer, self.generosity, more, margins=(8, 0, 8, 0))
        vbox(_heading("Suggestions"), scale, on=self._amount, margins=(0, 4, 0, 0), spacing=2)
        layout = vbox(on=self, margins=(8, 10, 4, 8))
        fill(
            layout,
            self.shows,
            6,
            self.folders,
            _heading("Words"),
            self.finder,
            self.nothing,
            (self.words, 1),
            self._amount,
        )
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance(f"Unreviewed{_COUNT_WIDTH}") + 56)
        self.shows.chosen.connect(self._choose_show)
        self.words.chosen.connect(self._choose_word)
        self.finder.textChanged.connect(self._list_words)
        self.finder.returnPressed.connect(self._choose_first_word)
        self.generosity.valueChanged.connect(self._set_generosity)
        session.folder.switched.connect(self._start_over)
        session.folder.updated.connect(self._update)
        session.tracker.changed.connect(self._update)
        session.listing.filter_changed.connect(self._update)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit(self.width())

    def _start_over(self) -> None:
        self.finder.clear()
        self._offered.clear()

    def _show_generosity(self) -> None:
        if (library := self._session.folder.library) is not None:
            with QSignalBlocker(self.generosity):
                self.generosity.setValue(round(library.generosity * _GENEROSITY_STEPS))

    def _set_generosity(self, value: int) -> None:
        self._session.folder.set_generosity(value / _GENEROSITY_STEPS)

    def _counts(self) -> dict[Show, int]:
        summary, library = self._session.folder.overview.summary, self._session.folder.library
        check = summary.spot_check
        is_outlining = summary.finished and self._session.tracker.about_regions
        return {
            "all": summary.photos,
            "new": summary.new,
            "unreviewed": summary.unreviewed if summary.annotated else 0,
            "probably-empty": summary.probably_empty,
            "empty": summary.empty,
            "spot-check": check.photos - check.checked if check else 0,
            "finished": summary.finished,
            "unfinished": summary.photos - summary.finished if is_outlining else 0,
            "problems": summary.problems + (len(library.contents.passed_over) if library else 0),
        }

    def _update(self) -> None:
        summary, counts = self._session.folder.overview.summary, self._counts()
        # Once offered, a list stays, so that the rows below do not jump back.
        self._offered |= {show for show, count in counts.items() if count}
        self._offered |= {"all", "spot-check"} if summary.spot_check else {"all"}
        if not summary.new:
            self._offered.discard("new")
        self.shows.set_rows([_ShowRow(*row) for row in counts.items() if row[0] in self._offered])
        self.shows.setFixedHeight(len(self.shows.rows) * self.shows.row_height)
        if not (self.generosity.isSliderDown() or self._session.folder.setting.busy):
            self._show_generosity()
        self._amount.setVisible(summary.annotated > 0)
        self._list_words()

    def _list_words(self) -> None:
        self.words.list_words(self.finder.text())
        has_words = self.words.has_words
        # A short list is quicker to read than to search.
        self.finder.setVisible(len(self._session.folder.overview.tree) > _FEW_WORDS)
        missing = "No word matches." if has_words else "Words appear here once photos have them."
        self.nothing.say("" if self.words.rows else missing)

    def _choose_show(self, choice: _ShowRow) -> None:
        now = self._session.listing.filter
        query = "" if choice.show in ("all", "new", "problems", "spot-check") else now.query
        if choice.show in ("all", "new"):
            now = replace(now, like=None, subfolder="", dates=None, stars=None)
        self.filtered.emit(replace(now, show=choice.show, query=query, word=None))

    def _choose_first_word(self) -> None:
        if first := next(filter(self.words.matches, self.words.rows), None):
            self._choose_word(first)

    def _choose_word(self, row: Branch) -> None:
        now, term = self._session.listing.filter, quote(row.word)
        held = QGuiApplication.keyboardModifiers()
        if now.word is not None:
            if row.is_word:
                self.filtered.emit(replace(now, word=row.word, more=False))
            return
        if held & Qt.KeyboardModifier.ControlModifier:
            query = f"{now.query} {term}"
        elif held & Qt.KeyboardModifier.ShiftModifier:
            query = f"{now.query} -{term}"
        else:
            query = "" if now.query == term else term
        self.filtered.emit(replace(now, query=query.strip()))


@dataclass(frozen=True)
class FolderRow:
    path: str
    photos: int
    has_subfolders: bool


class _FolderTree(FoldingList[FolderRow]):
    def __init__(self, session: Session) -> None:
        super().__init__("Folders")
        self._listing = session.listing
        self._counts: dict[str, int] = {}
        self._open: set[str] = set()

    def set_counts(self, counts: dict[str, int]) -> None:
        self._counts, self._open = counts, set()
        self._list()
        # The height stays as folders open, so that the words below do not move.
        self.setFixedHeight(self.row_height * min(len(counts), _MOST_ROWS))
        if sum("/" not in path for path in counts) == 1:
            self.set_open(self.rows[0], is_open=True)

    def describe(self, row: FolderRow) -> str:
        return f"{row.path}: {counted(row.photos, 'photo')}"

    def is_marked(self, row: FolderRow) -> bool:
        return row.path == self._listing.filter.subfolder

    def level(self, row: FolderRow) -> int:
        return row.path.count("/")

    def is_open(self, row: FolderRow) -> bool | None:
        return row.path in self._open if row.has_subfolders else None

    def set_open(self, row: FolderRow, *, is_open: bool) -> None:
        if is_open:
            self._open.add(row.path)
        else:
            self._open -= {path for path in self._open if f"{path}/".startswith(f"{row.path}/")}
        self._list()

    def paint_branch(self, painter: QPainter, area: QRect, row: FolderRow) -> None:
        if not row.has_subfolders:
            paint_icon(painter, area, "open")
        paint_counted(painter, area, self, row.path.rpartition("/")[2], f"{row.photos:,}")

    def _list(self) -> None:
        parents = {path.rpartition("/")[0] for path in self._counts}
        self.set_rows(
            [
                FolderRow(path, photos, path in parents)
                for path, photos in self._counts.items()
                if "/" not in path or path.rpartition("/")[0] in self._open
            ]
        )


class _FolderPanel(QWidget):
    """The tree under its heading, where there are subfolders. `filtered` follows a click."""

    filtered = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._counting = Job(self)
        self.tree = _FolderTree(session)
        self.menus = FolderMenus(session, self)
        heading = _heading("Folders")
        vbox(heading, self.tree, on=self, margins=(0, 0, 0, 6))
        self.tree.chosen.connect(self._choose)
        session.folder.switched.connect(self._count)
        session.listing.filter_changed.connect(self.tree.viewport().update)
        self.hide()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        tree, by_key = self.tree, event.reason() == QContextMenuEvent.Reason.Keyboard
        point = tree.viewport().mapFromGlobal(event.globalPos())
        position = (tree.currentIndex() if by_key else tree.indexAt(point)).row()
        self.menus.menu(tree.rows[position].path if position >= 0 else None).popup(
            event.globalPos()
        )

    def _count(self) -> None:
        files = self._session.folder.library.files if self._session.folder.library else ()
        self._counting.run(lambda _: subfolder_counts(files), self._show)

    def _show(self, counts: dict[str, int]) -> None:
        self.tree.set_counts(counts)
        self.setVisible(bool(counts or self.menus.left_out()))

    def _choose(self, row: FolderRow) -> None:
        """Narrow to the subfolder, or on a second click go back to the whole folder."""
        now = self._session.listing.filter
        self.filtered.emit(replace(now, subfolder="" if row.path == now.subfolder else row.path))


def _heading(text: str) -> Label:
    label = Label(text, role="heading")
    label.setContentsMargins(8, 0, 0, 0)
    return label
