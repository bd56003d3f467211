"""An open folder: the sidebar, the page in the middle and the inspector."""

from dataclasses import replace
from typing import Literal

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QAction, QIcon, QPainter, QPaintEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabWidget, QToolButton, QWidget

from patchword.gui.commands.actions import Actions
from patchword.gui.editor.panel import OutlinePanel
from patchword.gui.guide.bar import StepBar
from patchword.gui.jobs.priority import ui_priority_until_painted
from patchword.gui.library.filter import Filter
from patchword.gui.library.page import LibraryPage
from patchword.gui.library.sidebar import Sidebar
from patchword.gui.review.inspector import Inspector
from patchword.gui.state.session import Session
from patchword.gui.theme import tone
from patchword.gui.traps.bar import BurstBar
from patchword.gui.tree.panel import TreePanel
from patchword.gui.viewer.page import ViewerPage
from patchword.gui.widgets.layouts import fill, hbox, vbox
from patchword.gui.widgets.painting import faded, paint_line
from patchword.gui.widgets.text import Label
from patchword_core.library import quote
from patchword_core.phrasing import counted
from patchword_core.vocabulary.hierarchy import levels
from patchword_core.vocabulary.spelling import word_key

PageName = Literal["grid", "photo", "word", "tree"]
PAGES: tuple[PageName, ...] = ("grid", "photo", "word", "tree")
_PADDING, _ICON, _GAP = 10, 16, 6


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
        self.tree, self.small_tree = TreePanel(), TreePanel()
        self.inspector = Inspector(session)
        self.next_step = StepBar(session.tracker, actions)
        self.burst_bar = BurstBar(session, actions)
        self.position = Label(role="muted")
        self.side = QTabWidget(documentMode=True, tabPosition=QTabWidget.TabPosition.South)
        self._viewer_tools = [
            actions.tool(name) for name in ("previous", "next", "fit", "heat", "overlay")
        ]
        self._pages = QStackedWidget()
        self._lay_out()
        self.sidebar.filtered.connect(self.narrow)
        self.library.view_bar.dates.filtered.connect(self.narrow)
        self.library.grid.opened.connect(self.show_photo)
        self.inspector.word_chosen.connect(self.show_photo)
        self.inspector.finished.connect(self.focus_page)
        self.outline_panel.finished.connect(self.focus_page)
        self.editor.tool_taken.connect(self._follow_tool)
        for tree in (self.tree, self.small_tree):
            tree.word_clicked.connect(self._search_words)
            tree.pair_clicked.connect(self._search_words)
        session.folder.switched.connect(self._start_over)
        session.folder.updated.connect(self._show_tree)
        session.folder.updated.connect(self._relist)
        # The new order does not wait for the folder's words to be counted.
        session.decisions.saved.connect(self._relist)
        session.model.changed.connect(self._show_tree)
        session.photo_wanted.connect(self._reveal)
        session.photo.changed.connect(self._follow_photo)
        session.listing.filter_changed.connect(self._show_position)
        session.listing.listed.connect(self._follow_listing)
        session.listing.selection.selectionChanged.connect(self._show_position)

    def turn_to(self, page: PageName) -> None:
        ui_priority_until_painted()
        listing = self._session.listing
        if page == "word":
            listing.narrow(replace(listing.filter, word=listing.filter.word or self._first_word()))
            page = "word" if listing.filter.word is not None else "grid"
        elif page == "grid":
            listing.narrow(replace(listing.filter, word=None))
        elif page == "photo":
            listing.go_to(listing.row)
        if self.page in ("photo", "tree") and page in ("grid", "word"):
            self._session.photo.focus_word(listing.filter.word)
            if not listing.shown.filter.paged:
                listing.refresh()
        self.page = page
        if page != "photo":
            self.editor.take(None)
        self.side.setTabVisible(self.side.indexOf(self.outline_panel), page == "photo")
        self._pages.setCurrentWidget(self._page_widget())
        self.side.setVisible(page != "tree")
        self.inspector.set_in_viewer(page == "photo")
        for tool in self._viewer_tools:
            tool.setVisible(page == "photo")
        for other in PAGES:
            self._actions[f"view_{other}"].setChecked(other == page)
        self._show_position()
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
        """Go to the next word that still has suggestions, starting over at the end of the list."""
        now, overview = self._session.listing.filter, self._session.folder.overview
        counts = sorted(overview.counts, key=lambda count: levels(word_key(count.word)))
        after = next((at + 1 for at, count in enumerate(counts) if count.word == now.word), 0)
        for count in counts[after:] + counts[:after]:
            if count.suggested:
                self.narrow(replace(now, word=count.word, more=False))
                return

    def focus_page(self) -> None:
        self._page_widget().setFocus()

    def _page_widget(self) -> QWidget:
        return {"photo": self.viewer, "tree": self.tree}.get(self.page, self.library)

    def _lay_out(self) -> None:
        tabs = [_PageTab(self._actions[f"view_{page}"]) for page in PAGES]
        self.position.setContentsMargins(8, 0, 6, 0)
        header = hbox(margins=(0, 0, 2, 0), spacing=2)
        fill(header, *tabs, (None, 0), self.position, *self._viewer_tools)
        for widget in (self.library, self.viewer, self.tree):
            self._pages.addWidget(widget)
        middle = QWidget()
        vbox(
            header,
            self.next_step,
            self.burst_bar,
            (self._pages, 1),
            on=middle,
            margins=0,
            spacing=0,
        )
        self.side.addTab(self.inspector, "Words")
        self.side.addTab(self.outline_panel, "Outlines")
        self.side.addTab(self.small_tree, "Label tree")
        self.side.tabBar().setDrawBase(False)
        self.side.setMinimumWidth(17 * self.fontMetrics().height())
        for part in (self.sidebar, middle, self.side):
            self.addWidget(part)
        self.setStretchFactor(1, 1)
        self.setSizes([210, 740, 320])

    def _first_word(self) -> str | None:
        """The word that was searched for, or else the one with the most suggestions."""
        counts, query = self._session.folder.overview.counts, self._session.listing.filter.query
        best = max(counts, key=lambda c: (quote(c.word) == query, c.suggested), default=None)
        return best.word if best else None

    def _reveal(self, file: str) -> None:
        self.narrow(Filter())
        self._session.listing.reveal(file)

    def _search_words(self, *words: str) -> None:
        self.narrow(Filter(" ".join(map(quote, words))))

    def _start_over(self) -> None:
        self.turn_to("grid")

    def _follow_tool(self) -> None:
        self.side.setCurrentWidget(self.outline_panel if self.editor.tool else self.inspector)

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

    def _show_tree(self) -> None:
        """Show the tree of the folder's words, or else that of the chosen model."""
        for tree in (self.tree, self.small_tree):
            tree.set_lexicon(self._session.folder.overview.lexicon or self._session.model.lexicon)

    def _follow_listing(self) -> None:
        if self.page == "photo" and self._session.listing.current is None:
            self.show_thumbnails()
        self._show_position()

    def _follow_photo(self) -> None:
        view = self._session.photo.view
        for tree in (self.tree, self.small_tree):
            tree.set_lit([word.word for word in view.words] if view else ())
        self._show_position()

    def _show_position(self) -> None:
        listing, view = self._session.listing, self._session.photo.view
        self.burst_bar.setVisible(self._session.bursts.active and self.page != "tree")
        total, selected = len(listing.files), listing.selected_count()
        if self.page == "tree":
            name = view.file.rpartition("/")[2] if view and view.words and self.tree.lexicon else ""
            name = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, 200)
            text = name and f"The words of {name} are lit"
        elif listing.filter != listing.shown.filter:
            text = "Searching…"
        elif listing.scope.stacked and not listing.shown.scope.stacked:
            text = "Finding stacks…"
        elif self.page == "photo":
            text = f"{listing.row + 1:,} of {total:,}"
        else:
            photos = listing.shown.photo_count
            text = (
                f"{selected:,} of {photos:,} selected" if selected > 1 else counted(photos, "photo")
            )
            if listing.shown.stacks and selected <= len(listing.frames()):
                text = f"{counted(photos, 'photo')} in {counted(total, 'tile')}"
        self.position.setText(text)


class _PageTab(QToolButton):
    def __init__(self, action: QAction) -> None:
        super().__init__()
        self.setDefaultAction(action)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        width = metrics.horizontalAdvance(self.text()) + _ICON + _GAP + 2 * _PADDING + 1
        return QSize(width, metrics.height() + 20)

    def paintEvent(self, event: QPaintEvent) -> None:
        inside = self.rect().adjusted(_PADDING, 0, -_PADDING, 0)
        mode = QIcon.Mode.Normal if self.isEnabled() else QIcon.Mode.Disabled
        with QPainter(self) as painter:
            if self.isEnabled() and (self.underMouse() or self.hasFocus()):
                painter.fillRect(self.rect(), faded(tone("accent"), 0.1))
            if self.isChecked():
                painter.fillRect(0, self.height() - 3, self.width(), 3, tone("accent"))
            self.icon().paint(painter, QRect(inside.left(), 0, _ICON, self.height()), mode=mode)
            text = inside.adjusted(_ICON + _GAP, 0, 0, 0)
            paint_line(painter, text, self.text(), self.palette().windowText().color())
