"""The commands that take a whole step of a job with one click."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject

from patchword.gui.guide.bar import StepBar
from patchword.gui.guide.goals import GOALS
from patchword.gui.library.filter import Filter
from patchword.gui.state.session import Session
from patchword.gui.window.workspace import Workspace

_UNFINISHED = Filter(show="unfinished")


class StepCommands(QObject):
    def __init__(self, session: Session, workspace: Workspace, bar: StepBar) -> None:
        super().__init__(workspace)
        self._session, self._workspace, self._bar = session, workspace, bar
        # The list whose first photo opens once it is there.
        self._to_open: Filter | None = None
        session.listing.listed.connect(self._open_first)

    def handlers(self) -> dict[str, Callable[[], object]]:
        return {
            "spot_check": partial(self._session.decisions.draw_sample, self._show_spot_check),
            "review_empty": partial(self._workspace.narrow, Filter(show="probably-empty")),
            "review_bursts": self._review_bursts,
            "accept_bursts_in_view": self._accept_bursts_in_view,
            "accept_in_view": self._accept_in_view,
            "skip": lambda: self._session.tracker.skip(self._bar.advice.skipped_as),
            **{f"job_{goal}": partial(self._session.tracker.choose, goal) for goal in GOALS},
            "empty_in_view": self._mark_in_view_empty,
            "start_outlining": self._start_outlining,
        }

    def _show_spot_check(self) -> None:
        self._session.folder.refresh()
        self._review(Filter(show="spot-check"))

    def _review_bursts(self) -> None:
        self._session.listing.set_stacked(True)
        self._workspace.narrow(Filter(show="unreviewed"))

    def _accept_bursts_in_view(self) -> None:
        grid, listing = self._workspace.library.grid, self._session.listing
        if grid.select_in_view():
            self._session.bursts.accept(listing.selected_tiles())
            listing.go_past(listing.selection.spans)
            grid.scrollTo(grid.currentIndex(), grid.ScrollHint.PositionAtTop)

    def _review(self, wanted: Filter) -> None:
        self._workspace.narrow(wanted)
        self._to_open = wanted
        self._session.listing.refresh()

    def _open_first(self) -> None:
        listing = self._session.listing
        wanted, self._to_open = self._to_open, None
        if wanted == listing.shown.filter:
            listing.go_to(0)
            self._workspace.show_photo()
            if wanted == _UNFINISHED and listing.files:
                self._take_tool()

    def _take_in_view(self) -> list[str]:
        """Take the photos in view out of the list, with all their frames, or a whole offer."""
        listing, grid = self._session.listing, self._workspace.library.grid
        is_offer = listing.shown.offer is not None
        if listing.shown.filter != listing.filter or not (is_offer or grid.select_in_view()):
            return []
        files = listing.photos() if is_offer else listing.selected()
        listing.remove(page=is_offer)
        return files

    def _accept_in_view(self) -> None:
        listing = self._session.listing
        word = listing.shown.filter.word
        if word is not None and (files := self._take_in_view()):
            self._session.decisions.decide("accept", files, [word])
            if not listing.files and word in self._session.folder.gone_through:
                self._workspace.next_word()

    def _mark_in_view_empty(self) -> None:
        if files := self._take_in_view():
            self._session.decisions.mark_empty(files, True)

    def _start_outlining(self) -> None:
        if (view := self._session.photo.view) and view.finished:
            self._review(_UNFINISHED)
        else:
            self._workspace.turn_to("photo")
            self._take_tool()

    def _take_tool(self) -> None:
        editor = self._workspace.editor
        # Boxes need no download, and are what most data sets are made of.
        editor.take(editor.clicks if self._session.tracker.goal == "cover" else editor.boxes)
