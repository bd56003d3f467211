"""The panel beside the photos: this photo's words, and the selected segment."""

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from patchword.gui.library.cells import stars_text
from patchword.gui.library.sheet import PhotoSheet
from patchword.gui.review.decisions import Verdict
from patchword.gui.review.fields import WordField
from patchword.gui.review.photo_words import PhotoWordList, WordRow
from patchword.gui.review.segment_panel import RegionList, SegmentPanel
from patchword.gui.state.session import Session
from patchword.gui.traps.count_field import CountField
from patchword.gui.widgets.layouts import fill, hbox, vbox
from patchword.gui.widgets.text import ElidedLabel, Label, moment
from patchword_core.library import PhotoView
from patchword_core.library.traps.bursts import Burst
from patchword_core.phrasing import counted, listed

_DONE = "This photo is done, so nothing more is suggested for it."
_MOST_COLUMNS = 6
_REPLACE = QItemSelectionModel.SelectionFlag.ClearAndSelect


class Inspector(QWidget):
    """The current photo's words, above its selected segment, its frames or its regions.

    Decisions concern the selected segment if there is one, and otherwise the marked word.
    """

    word_chosen = Signal()
    finished = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._in_viewer = False
        self.name = ElidedLabel(role="heading")
        self.stars = Label()
        self.preview = Preview(session)
        self.origin, self.folder = ElidedLabel(role="muted"), ElidedLabel(role="muted")
        self.reach = Label(role="heading", wrap=True)
        self.frames = StackFrames(session)
        self.frames.chosen.connect(session.listing.toggle_stack)
        self.notice = Label(role="muted", wrap=True)
        self.words = PhotoWordList(session, self.files)
        self.words.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.field = WordField(session.folder)
        self.count = CountField(session, self.files)
        self.segment = SegmentPanel(session)
        self.regions = RegionList(session)
        for label in (self.origin, self.folder, self.notice, self.reach):
            label.setContentsMargins(8, 2, 8, 2)
        heading = hbox((self.name, 1), self.stars, margins=(8, 0, 8, 0))
        layout = vbox(on=self, margins=(4, 10, 8, 8))
        fill(
            layout,
            self.preview,
            vbox(heading, self.origin, self.folder, spacing=0),
            self.words,
            self.field,
            self.count,
            self.notice,
            self.reach,
            (self.segment, 100),
            (self.regions, 100),
            (self.frames, 100),
            None,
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
        listing, photo = self._session.listing, self._session.photo
        stack = listing.shown.stacks.get(listing.current or "", ())
        is_free = photo.segment is None
        self.frames.show_frames(stack if is_free else ())
        has_regions = self._in_viewer and bool(self.regions.shares.rows)
        self.regions.setVisible(has_regions and is_free and not stack)
        self.preview.setVisible(not (self._in_viewer or stack) and photo.view is not None)

    def _update(self) -> None:
        view, library = self._session.photo.view, self._session.folder.library
        self._follow_focus()
        self._count_selection()
        if view is None or library is None:
            self.name.setText("No photo")
            self.notice.say("The words of the photo that you select appear here.", "muted")
            for label in (self.stars, self.origin, self.folder):
                label.say("")
            return
        self.name.setText(view.file.rpartition("/")[2])
        size = f" · {view.width} × {view.height}" if view.width else ""
        self.origin.say(moment(view.captured) + size)
        self.folder.say(view.file.rpartition("/")[0])
        self.stars.say(stars_text(library.stars(view.file)))
        self.notice.say(view.problem or self._remark(view), "bad" if view.problem else "muted")

    def _remark(self, view: PhotoView) -> str:
        has_key = self._session.tracker.is_survey
        if view.empty:
            return "Nothing here." + " X takes that back." * has_key
        if view.words or view.rejected or view.done:
            return _DONE * (
                view.done and any(row.standing == "possible" for row in self.words.rows)
            )
        if not view.kind:
            return "No words yet."
        remark = "Probably empty." if view.probably_empty else "No word fits well enough."
        return remark + " Press X if nothing is here." * has_key


class Preview(PhotoSheet):
    """The current photo, larger than its tile."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, "The current photo", most_columns=1)
        self._listing = session.listing
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        session.listing.current_changed.connect(self._follow)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setFixedHeight(self.width() * 3 // 4)
        super().resizeEvent(event)

    def _follow(self) -> None:
        self.show_files((self._listing.current,) if self._listing.current else ())


class StackFrames(PhotoSheet):
    """A stack's frames. `chosen` carries a clicked one.

    In a burst, a click or a drag says instead that frames are vacant, or are not.
    """

    chosen = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(session, "The stack's frames", _MOST_COLUMNS)
        self._bursts = session.bursts
        self._pressed = -1
        self.clicked.connect(self._choose)
        self.hide()

    def show_frames(self, files: tuple[str, ...]) -> None:
        self.show_files(files)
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

    def _choose(self, index: QModelIndex) -> None:
        self.chosen.emit(self.files[index.row()])


def _about_frames(burst: Burst) -> str:
    own = {one.word for one in burst.words}
    others = sorted({f"“{w}”" for words in burst.accepted.values() for w in words if w not in own})
    also = f" Other frames have {listed(others)}." if others else ""
    vacant = f"{len(burst.vacant)} of {len(burst.frames)} frames count as empty."
    return f"{vacant} Click or drag over any that are wrong.{also}"
