"""The panel beside the photos: this photo's words, and the selected segment."""

from PySide6.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QSize,
    QStringListModel,
    Qt,
    Signal,
)
from PySide6.QtGui import QMouseEvent, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QListView, QSizePolicy, QWidget

from patchword.gui.library.cells import PhotoCell
from patchword.gui.library.grid import visible_rows
from patchword.gui.review.decisions import Verdict
from patchword.gui.review.fields import WordField
from patchword.gui.review.photo_words import PhotoWordList, WordRow
from patchword.gui.review.segment_panel import SegmentPanel
from patchword.gui.state.session import Session
from patchword.gui.traps.count_field import CountField
from patchword.gui.widgets.layouts import fill, hbox, vbox
from patchword.gui.widgets.text import ElidedLabel, Label, moment
from patchword_core.library import PhotoView
from patchword_core.library.traps.bursts import Burst
from patchword_core.phrasing import counted, listed

_IN_GRID = "Press Enter to open the photo and review it."
_IN_VIEWER = "Enter accepts the marked word, and Delete rejects it. Space accepts all and moves on."
_WITH_OBJECT = "Enter accepts the selected object, and Delete removes it. Esc lets it go."
_WITH_SEGMENTS = "Click a region to see what it may be, or a word to see where it is."
_THRESHOLDS = "Each word is suggested from its own score, marked on its bar. Grey words fall short."
_DONE = "This photo is done, so nothing more is suggested for it."
_MOST_COLUMNS = 6
_REPLACE = QItemSelectionModel.SelectionFlag.ClearAndSelect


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
        self.count = CountField(session, self.files)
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
            self.count,
            self.notice,
            self.reach,
            (self.segment, 1),
            (self.frames, 100),
            (self.hint, 1),
        )
        self.words.chosen.connect(self._choose)
        self.field.entered.connect(self._add)
        self.field.finished.connect(self.finished)
        self.count.finished.connect(self.finished)
        session.bursts.changed.connect(self._count_selection)
        self.segment.field.finished.connect(self.finished)
        session.photo.changed.connect(self._update)
        session.photo.focus_changed.connect(self._follow_focus)
        session.listing.selection.selectionChanged.connect(self._count_selection)
        session.listing.listed.connect(self._count_selection)

    def tiles(self) -> list[str]:
        """The tiles that a decision applies to: the selection, or else the current one."""
        listing = self._session.listing
        return [*filter(None, [listing.current])] if self._in_viewer else listing.selected_tiles()

    def files(self) -> list[str]:
        """The photos that a word applies to: those of the tiles, less a burst's vacant frames."""
        return self._session.bursts.occupied(self._session.listing.shown.frames(self.tiles()))

    def set_in_viewer(self, in_viewer: bool) -> None:
        self._in_viewer = in_viewer
        self._update()

    def step_word(self, step: int) -> None:
        self.words.move_cursor(step)
        self.count.mark(self.words.cursor_row.word if self.words.cursor_row else None)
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
        burst = self._session.bursts.current
        if word and burst and not any(burst.accepted.values()):
            self._session.bursts.give(self.tiles(), word)
        elif word:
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
        reach = f"Decisions go to the {selected:,} photos {kind}."
        if selected == frames and (burst := self._session.bursts.current):
            reach, selected = _about_frames(burst), len(self.files())
        self.reach.say(reach * (max(selected, frames) > 1))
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
    """A stack's frames, shrunk until they all fit. `chosen` carries a clicked one.

    In a burst, a click or a drag says instead that frames are vacant, or are not.
    """

    chosen = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.files: tuple[str, ...] = ()
        self._thumbnails, self._bursts = session.thumbnails, session.bursts
        self._pressed = -1
        self._names = QStringListModel(self)
        self._cell = PhotoCell(session, self, lambda: self.files)
        self.setModel(self._names)
        self.setItemDelegate(self._cell)
        self.setAccessibleName("The stack's frames")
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
        session.bursts.changed.connect(self.viewport().update)
        session.burst_pictures.brightened.connect(self.viewport().update)
        self.hide()

    def show_frames(self, files: tuple[str, ...]) -> None:
        if files != self.files:
            self.files = files
            self._names.setStringList(files)
            self._fit()
        self.setToolTip("" if self._bursts.active else "Click a frame to open the stack there")
        self.setVisible(bool(files))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        is_left = event.button() == Qt.MouseButton.LeftButton
        self._pressed = self.indexAt(event.position().toPoint()).row() if is_left else -1
        if not self._bursts.active:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._bursts.active:
            super().mouseMoveEvent(event)
        elif run := self._run_to(event):
            rows = (self._names.index(self.files.index(file)) for file in (run[0], run[-1]))
            self.selectionModel().select(QItemSelection(*rows), _REPLACE)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if (burst := self._bursts.current) and (run := self._run_to(event)):
            self._bursts.correct(run, vacant=self.files[self._pressed] not in burst.vacant)
        self._pressed = -1
        self.clearSelection()
        super().mouseReleaseEvent(event)

    def _run_to(self, event: QMouseEvent) -> tuple[str, ...]:
        """The frames from the pressed one to the pointer. The space after them is the last one."""
        row = self.indexAt(event.position().toPoint()).row()
        if self._pressed < 0 or (row < 0 and event.position().y() < 0):
            return ()
        first, last = sorted((self._pressed, row % len(self.files)))
        return self.files[first : last + 1]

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


def _about_frames(burst: Burst) -> str:
    own = {one.word for one in burst.words}
    others = sorted({f"“{w}”" for words in burst.accepted.values() for w in words if w not in own})
    also = f" Other frames have {listed(others)}." if others else ""
    vacant = f"{len(burst.vacant)} of {len(burst.frames)} frames count as empty."
    return f"{vacant} Click or drag over any that are wrong.{also}"


def _origin(view: PhotoView) -> str:
    """When the photo was taken, and its subfolder."""
    return " · ".join(filter(None, (moment(view.captured), view.file.rpartition("/")[0])))
