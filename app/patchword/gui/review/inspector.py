"""The panel beside the photos: this photo's words, and the selected segment."""

from datetime import UTC, datetime, timedelta

from PySide6.QtCore import QModelIndex, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QListView, QSizePolicy, QWidget

from patchword.gui.library.cells import PhotoCell
from patchword.gui.library.grid import visible_rows
from patchword.gui.review.decisions import Verdict
from patchword.gui.review.fields import WordField
from patchword.gui.review.photo_words import PhotoWordList, WordRow
from patchword.gui.review.segment_panel import SegmentPanel
from patchword.gui.state.session import Session
from patchword.gui.widgets.layouts import fill, hbox, vbox
from patchword.gui.widgets.text import ElidedLabel, Label
from patchword_core.library import PhotoView
from patchword_core.phrasing import counted

_IN_GRID = "Press Enter to open the photo and review it."
_IN_VIEWER = "Enter accepts the marked word, and Delete rejects it. Space accepts all and moves on."
_WITH_OBJECT = "Enter accepts the selected object, and Delete removes it. Esc lets it go."
_WITH_SEGMENTS = "Click a region to see what it may be, or a word to see where it is."
_THRESHOLDS = "Each word is suggested from its own score, marked on its bar. Grey words fall short."
_DONE = "This photo is done, so nothing more is suggested for it."
_MOST_COLUMNS = 6


class Inspector(QWidget):
    """The current photo's words and its selected segment.

    Decisions concern the selected segment if there is one, and otherwise the marked word.
    """

    word_chosen = Signal()
    finished = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._in_viewer = False
        self.name = ElidedLabel(role="heading")
        self.size_label = Label(role="muted")
        self.origin = ElidedLabel(role="muted")
        self.origin.setContentsMargins(8, 0, 8, 0)
        self.reach = Label(role="heading", wrap=True)
        self.frames = StackFrames(session)
        self.frames.chosen.connect(session.listing.toggle_stack)
        self.notice = Label(role="muted", wrap=True)
        self.words = PhotoWordList(session, self.files)
        self.words.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.field = WordField(session.folder)
        self.segment = SegmentPanel(session)
        self.hint = Label(role="muted", wrap=True)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignBottom)
        for label in (self.notice, self.reach, self.hint):
            label.setContentsMargins(8, 2, 8, 2)
        heading = hbox((self.name, 1), self.size_label, margins=(8, 0, 8, 0))
        layout = vbox(on=self, margins=(4, 10, 8, 8))
        fill(
            layout,
            heading,
            self.origin,
            self.words,
            self.field,
            self.notice,
            self.reach,
            (self.segment, 1),
            (self.frames, 100),
            (self.hint, 1),
        )
        self.words.chosen.connect(self._choose)
        self.field.entered.connect(self._add)
        self.field.finished.connect(self.finished)
        self.segment.field.finished.connect(self.finished)
        session.photo.changed.connect(self._update)
        session.photo.focus_changed.connect(self._follow_focus)
        session.listing.selection.selectionChanged.connect(self._count_selection)
        session.listing.listed.connect(self._count_selection)

    def files(self) -> list[str]:
        """The photos that a decision applies to: the selection, or else the photo and its stack."""
        listing = self._session.listing
        return listing.frames() if self._in_viewer else listing.selected() or listing.frames()

    def set_in_viewer(self, in_viewer: bool) -> None:
        self._in_viewer = in_viewer
        self._update()

    def step_word(self, step: int) -> None:
        self.words.move_cursor(step)
        photo = self._session.photo
        if (row := self.words.cursor_row) and (photo.heat_word or photo.segment is not None):
            photo.focus_word(row.word if photo.heat_word else None)

    def toggle_heat(self) -> None:
        """Show or hide the heat map of the marked word, or of the first if none is marked."""
        photo, row = self._session.photo, self.words.cursor_row or next(iter(self.words.rows), None)
        photo.show_heat(row.word if row and photo.heat_word is None else None)

    def decide(self, verdict: Verdict) -> None:
        photo, decisions, row = self._session.photo, self._session.decisions, self.words.cursor_row
        if photo.view is None:
            return
        if photo.segment is not None:
            self.segment.decide(verdict)
        elif row is not None:
            decisions.decide(verdict, self.files(), [row.word])
            if verdict != "clear":
                self.words.point_at_next_suggestion()
                self.step_word(0)

    def accept_all(self) -> None:
        if (view := self._session.photo.view) and (view.kind or view.words) and not view.problem:
            words = [word.word for word in view.words if word.state == "suggested"]
            self._session.decisions.accept_all(self.files(), words)

    def _add(self, word: str) -> None:
        if word:
            self._session.decisions.decide("accept", self.files(), [word])

    def _choose(self, row: WordRow) -> None:
        photo = self._session.photo
        again = photo.heat_word == row.word
        self.word_chosen.emit()
        photo.focus_word(None if again else row.word)

    def _follow_focus(self) -> None:
        photo = self._session.photo
        if photo.view is not None and photo.segment is not None:
            self.words.point_at(photo.view.segments[photo.segment].word)
        elif self.words.cursor_row is None:
            self.words.point_at_next_suggestion()
        self._show_frames()
        self._show_hint()

    def _count_selection(self) -> None:
        listing = self._session.listing
        frames = len(listing.frames())
        selected = frames if self._in_viewer else listing.selected_count() or frames
        kind = "of this stack" if selected == frames else "that are selected"
        self.reach.say(f"Decisions go to the {selected:,} photos {kind}." * (selected > 1))
        self._show_frames()
        to = f" to {counted(selected, 'photo')}" if selected > 1 else ""
        self.field.setPlaceholderText(f"Add a word{to} (T)")
        view = self._session.photo.view
        self.field.setVisible(view is not None and (selected > 1 or not view.problem))
        self.field.setEnabled(selected > 0)

    def _show_frames(self) -> None:
        listing, free = self._session.listing, self._session.photo.segment is None
        stack = listing.shown.stacks.get(listing.current or "", ())
        self.frames.show_frames(stack if free else ())
        self.hint.setVisible(free and not stack)

    def _update(self) -> None:
        view = self._session.photo.view
        self._follow_focus()
        self._count_selection()
        if view is None:
            self.name.setText("No photo")
            self.origin.setText("")
            for label in (self.size_label, self.notice, self.hint):
                label.clear()
            return
        self.name.setText(view.file.rpartition("/")[2])
        self.origin.setText(_origin(view))
        self.size_label.setText(f"{view.width} × {view.height}" if view.width else "")
        if view.problem:
            self.notice.say(view.problem, "bad")
        elif view.empty:
            self.notice.say("Nothing here. X takes that back.", "muted")
        elif view.probably_empty:
            self.notice.say("Probably empty. Press X if nothing is here.", "muted")
        elif view.words or view.rejected or view.done:
            self.notice.say("")
        else:
            nothing = (
                "No word fits well enough. Press X if nothing is here."
                if view.kind
                else "Not annotated yet."
            )
            self.notice.say(nothing, "muted")
        self._show_hint()

    def _show_hint(self) -> None:
        if (view := self._session.photo.view) is None:
            return
        hints = [_IN_VIEWER] * bool(view.words) + [_WITH_SEGMENTS] * bool(view.segments)
        if self._session.photo.object is not None:
            hints = [_WITH_OBJECT]
        if not self._in_viewer:
            hints = [] if view.problem else [_IN_GRID] * (self._session.listing.filter.word is None)
        if any(row.standing == "possible" for row in self.words.rows):
            hints.insert(0, _DONE if view.done else _THRESHOLDS)
        self.hint.setText("\n\n".join(hints))


class StackFrames(QListView):
    """A stack's frames, shrunk until they all fit. `chosen` carries a clicked one."""

    chosen = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.files: tuple[str, ...] = ()
        self._thumbnails = session.thumbnails
        self._names = QStringListModel(self)
        self._cell = PhotoCell(session, self, lambda: self.files)
        self.setModel(self._names)
        self.setItemDelegate(self._cell)
        self.setAccessibleName("The stack's frames")
        self.setToolTip("Click a frame to open the stack there")
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.viewport().setAutoFillBackground(False)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.clicked.connect(self._choose)
        session.thumbnails.arrived.connect(self._repaint)
        self.hide()

    def show_frames(self, files: tuple[str, ...]) -> None:
        if files != self.files:
            self.files = files
            self._names.setStringList(files)
            self._fit()
        self.setVisible(bool(files))

    def paintEvent(self, event: QPaintEvent) -> None:
        self._thumbnails.want_too([self.files[row] for row in visible_rows(self)])
        super().paintEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
        super().resizeEvent(event)

    def _fit(self) -> None:
        room = self.width() - self.verticalScrollBar().sizeHint().width() - 4
        for columns in range(2, _MOST_COLUMNS + 1):
            size = QSize(room // columns, room // columns * 4 // 5)
            if -(-len(self.files) // columns) * size.height() <= self.height():
                break
        self._cell.size = size
        self.setGridSize(size)

    def _repaint(self, file: str) -> None:
        if file in self.files:
            self.viewport().update()

    def _choose(self, index: QModelIndex) -> None:
        self.chosen.emit(self.files[index.row()])


def _origin(view: PhotoView) -> str:
    """When the photo was taken, and its subfolder."""
    taken = "No date"
    if view.captured is not None:
        moment = datetime.fromtimestamp(0, UTC) + timedelta(seconds=view.captured)
        taken = f"{moment:%Y-%m-%d %H:%M:%S}"
    return " · ".join(filter(None, (taken, view.file.rpartition("/")[0])))
