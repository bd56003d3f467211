"""An open folder: the sidebar, the page in the middle and the inspector."""

from dataclasses import replace

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from patchword.gui.commands.actions import Actions
from patchword.gui.commands.definitions import PAGES, PageName
from patchword.gui.editor.panel import OutlinePanel
from patchword.gui.jobs.priority import ui_priority_until_painted
from patchword.gui.library.filter import Filter
from patchword.gui.library.page import LibraryPage
from patchword.gui.library.sidebar import Sidebar
from patchword.gui.review.inspector import Inspector
from patchword.gui.state.session import Session
from patchword.gui.tree.panel import TreePanel
from patchword.gui.viewer.page import ViewerPage
from patchword_core.library import quote
from patchword_core.vocabulary.hierarchy import levels
from patchword_core.vocabulary.spelling import word_key


class Workspace(QSplitter):
    page_changed = Signal()

    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=4)
        self._session, self._actions = session, actions
        self.page: PageName = "grid"
        self.sidebar = Sidebar(session)
        self.library = LibraryPage(session, actions)
        self.viewer = ViewerPage(session, actions)
        self.editor = self.viewer.editor
        self.outline_panel = OutlinePanel(session, self.editor, actions)
        self.tree = TreePanel(session)
        self.inspector = Inspector(session)
        self.side = QStackedWidget()
        self._pages = QStackedWidget()
        self._lay_out()
        self.sidebar.filtered.connect(self.narrow)
        self.library.grid.opened.connect(self.show_photo)
        self.inspector.word_chosen.connect(self.show_photo)
        self.inspector.finished.connect(self.focus_page)
        self.outline_panel.finished.connect(self.focus_page)
        self.editor.tool_taken.connect(self._show_side)
        self.tree.searched.connect(lambda query: self.narrow(Filter(query)))
        session.folder.switched.connect(self._start_over)
        session.folder.updated.connect(self._relist)
        # The new order does not wait for the folder's words to be counted.
        session.decisions.saved.connect(self._relist)
        session.photo_wanted.connect(self._reveal)
        session.listing.listed.connect(self._follow_listing)

    def turn_to(self, page: PageName) -> None:
        ui_priority_until_painted()
        listing = self._session.listing
        if page == "word":
            listing.narrow(replace(listing.filter, word=listing.filter.word or self._first_word()))
            page = "word" if listing.filter.word is not None else "grid"
        elif page == "grid":
            listing.narrow(replace(listing.filter, word=None))
            self._session.photo.focus_word(None)
        elif page == "photo":
            listing.go_to(listing.row)
        if self.page in ("photo", "tree") and page in ("grid", "word"):
            self._session.photo.focus_word(listing.filter.word)
            if not listing.shown.filter.paged:
                listing.refresh()
        self.page = page
        if page != "photo":
            self.editor.take(None)
        self._pages.setCurrentWidget(self._page_widget())
        self._show_side()
        self.inspector.set_in_viewer(page == "photo")
        for other in PAGES:
            self._actions[f"view_{other}"].setChecked(other == page)
        self.focus_page()
        self.page_changed.emit()

    def show_photo(self) -> None:
        if self._session.listing.current is not None:
            self.turn_to("photo")

    def show_thumbnails(self) -> None:
        self.turn_to("grid" if self._session.listing.filter.word is None else "word")

    def narrow(self, wanted: Filter) -> None:
        self._session.listing.narrow(wanted)
        if self.page != ("grid" if wanted.word is None else "word"):
            typing = self.window().focusWidget()
            self.show_thumbnails()
            if typing is not None and not self.isAncestorOf(typing):
                typing.setFocus()

    def next_word(self) -> None:
        """Go to the next word that has suggestions, starting over at the end. Rare ones last."""
        now, overview = self._session.listing.filter, self._session.folder.overview
        here = tuple(levels(word_key(now.word or "")))
        others = {tuple(levels(word_key(one.word))): one.word for one in overview.paged}
        others.pop(here, None)
        if others:
            following = min(others, key=lambda place: (place < here, place))
            self.narrow(replace(now, word=others[following], more=False))
        elif overview.rare:
            self._actions["review_rare"].trigger()

    def focus_page(self) -> None:
        self._page_widget().setFocus()

    def _page_widget(self) -> QWidget:
        return {"photo": self.viewer, "tree": self.tree}.get(self.page, self.library)

    def _lay_out(self) -> None:
        for page in (self.library, self.viewer, self.tree):
            self._pages.addWidget(page)
        for panel in (self.inspector, self.outline_panel):
            self.side.addWidget(panel)
        self.side.setMinimumWidth(17 * self.fontMetrics().height())
        for part in (self.sidebar, self._pages, self.side):
            self.addWidget(part)
        self.setStretchFactor(1, 1)
        self.setSizes([210, 770, 290])

    def _first_word(self) -> str | None:
        """The word that was searched for, or else the one with the most suggestions."""
        overview, query = self._session.folder.overview, self._session.listing.filter.query
        waiting = {one.word: one.suggested for one in overview.waiting}
        best = max(
            overview.counts,
            key=lambda one: (quote(one.word) == query, waiting.get(one.word, 0)),
            default=None,
        )
        return best.word if best else None

    def _reveal(self, file: str) -> None:
        self.narrow(Filter())
        self._session.listing.reveal(file)

    def _start_over(self) -> None:
        self.turn_to("grid")

    def _relist(self) -> None:
        listing = self._session.listing
        # In the viewer the list holds still, so that a photo does not vanish once it is reviewed.
        # Nor may a search overtake a decision, and bring back a photo that it took away.
        holds_still = self.page not in ("grid", "word") or self._session.decisions.saving.busy
        running = self._session.batch.busy
        # Stacks would be worked out afresh for every few photos of a run.
        if (
            holds_still
            or listing.plain
            or (running and listing.shown.scope.stacked and listing.files)
        ):
            return
        if not (listing.shown.filter.paged and listing.files):
            listing.refresh_when_free()
        elif running:
            listing.refresh_page()

    def _follow_listing(self) -> None:
        if self.page == "photo" and self._session.listing.current is None:
            self.show_thumbnails()
        # The list is empty for a moment on the way from one word to the next.
        QTimer.singleShot(0, self, self._show_side)

    def _show_side(self) -> None:
        """Show the panel that fits the tool in hand, unless it would be empty."""
        listing = self._session.listing
        self.side.setCurrentWidget(self.outline_panel if self.editor.tool else self.inspector)
        # A page of candidates is as large as the grid, which must therefore keep its size.
        is_coming = listing.filter != listing.shown.filter or listing.filter.paged
        has_photo = bool(listing.files) or (is_coming and not self.side.isHidden())
        self.side.setVisible(self.page != "tree" and has_photo)
