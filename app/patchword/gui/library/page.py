"""The grid with what goes around it: its bars, and the reason why it is empty."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget

from patchword.gui.commands.actions import Actions
from patchword.gui.library.grid import PhotoGrid
from patchword.gui.library.thumbnails import ThumbnailStore
from patchword.gui.library.view_bar import ViewBar
from patchword.gui.library.why_empty import passed_over_text, why_empty
from patchword.gui.review.word_bar import WordBar
from patchword.gui.state.session import Session
from patchword.gui.widgets import Label


class LibraryPage(QWidget):
    def __init__(self, session: Session, thumbnails: ThumbnailStore, actions: Actions) -> None:
        super().__init__()
        self._session = session
        self.grid = PhotoGrid(session, thumbnails)
        self.passed_over, self.empty = Label(role="warning", wrap=True), Label(wrap=True)
        self.passed_over.setContentsMargins(12, 4, 12, 8)
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.word_bar = WordBar(session, actions)
        self.view_bar = ViewBar(session, actions)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.view_bar)
        layout.addWidget(self.passed_over)
        layout.addWidget(self.word_bar)
        layout.addWidget(self.grid, 1)
        # It lies over the grid, which keeps the keyboard while photos come and go.
        cover = QVBoxLayout(self.grid)
        cover.setContentsMargins(80, 0, 80, 80)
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
            session.batch.changed,
        ):
            signal.connect(self._explain)

    def _explain(self) -> None:
        session, listing = self._session, self._session.listing
        self.word_bar.setVisible(listing.filter.word is not None)
        beside_problems = listing.files and listing.shown.filter.show == "problems"
        self.passed_over.say(passed_over_text(session) if beside_problems else "")
        self.empty.say("" if listing.files else why_empty(session))
