"""The grid with what goes around it: the next step, bulk review, and empty states."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QVBoxLayout, QWidget

from patchword.gui.commands.actions import Actions
from patchword.gui.library.advice import Advice, next_step, why_empty
from patchword.gui.library.grid import PhotoGrid
from patchword.gui.library.thumbnails import ThumbnailStore
from patchword.gui.library.view_bar import ViewBar
from patchword.gui.review.word_bar import WordBar
from patchword.gui.state.session import Session
from patchword.gui.widgets import Label
from patchword.gui.widgets.painting import faded


class AdviceBox(QWidget):
    """A tinted banner, or a message in the middle of an empty page."""

    def __init__(self, actions: Actions, *, banner: bool) -> None:
        super().__init__()
        self.advice: Advice | None = None
        self.text = Label(wrap=True)
        self._actions, self._banner = actions, banner
        self._buttons = QHBoxLayout()
        directions = QBoxLayout.Direction
        layout = QBoxLayout(directions.LeftToRight if banner else directions.TopToBottom, self)
        layout.setSpacing(14)
        if banner:
            layout.setContentsMargins(12, 8, 10, 8)
            layout.addWidget(self.text, 1)
            layout.addLayout(self._buttons)
        else:
            self.text.setAlignment(Qt.AlignmentFlag.AlignCenter)
            self._buttons.setAlignment(Qt.AlignmentFlag.AlignCenter)
            layout.setContentsMargins(80, 0, 80, 0)
            layout.addStretch(2)
            layout.addWidget(self.text)
            layout.addLayout(self._buttons)
            layout.addStretch(3)
        self._buttons.setSpacing(6)
        self.hide()

    def give(self, advice: Advice | None) -> None:
        if advice == self.advice:
            return
        self.advice = advice
        while (item := self._buttons.takeAt(0)) and (button := item.widget()):
            button.hide()
            button.deleteLater()
        if advice is not None:
            self.text.setText(advice.text)
            for name in advice.commands:
                self._buttons.addWidget(self._actions.button(name))
        self.setVisible(advice is not None)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            if self._banner:
                tint = faded(self.palette().highlight().color(), 0.14)
                painter.fillRect(QRectF(self.rect()), tint)


class LibraryPage(QWidget):
    def __init__(self, session: Session, thumbnails: ThumbnailStore, actions: Actions) -> None:
        super().__init__()
        self._session = session
        self.grid = PhotoGrid(session, thumbnails)
        self.banner = AdviceBox(actions, banner=True)
        self.empty = AdviceBox(actions, banner=False)
        self.word_bar = WordBar(session, actions)
        self.view_bar = ViewBar(session, actions)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.view_bar)
        layout.addWidget(self.banner)
        layout.addWidget(self.word_bar)
        layout.addWidget(self.grid, 1)
        # It lies over the grid, which keeps the keyboard while photos come and go.
        cover = QVBoxLayout(self.grid)
        cover.setContentsMargins(0, 0, 0, 0)
        cover.addWidget(self.empty)
        self.setFocusProxy(self.grid)
        self.grid.addActions(
            actions.named(
                "view_photo",
                "open_stack",
                "similar",
                "new_word",
                "add_word",
                "nothing_here",
                "select_all",
                "reveal",
            )
        )
        for signal in (
            session.listing.listed,
            session.listing.filter_changed,
            session.folder.updated,
            session.folder.activity_changed,
            session.model.changed,
            session.batch.changed,
        ):
            signal.connect(self._advise)

    def _advise(self) -> None:
        session = self._session
        by_word, has_photos = session.listing.filter.word, bool(session.listing.files)
        self.word_bar.setVisible(by_word is not None)
        self.banner.give(next_step(session) if has_photos and by_word is None else None)
        self.empty.give(None if has_photos else why_empty(session))
