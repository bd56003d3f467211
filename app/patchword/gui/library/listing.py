"""Which photos are shown, in what order, and which of them are selected."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import get_args

import numpy as np
from PySide6.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    QObject,
    QStringListModel,
    Qt,
    Signal,
)

from patchword.gui.jobs.job import Job
from patchword.gui.jobs.priority import ui_priority_until_painted
from patchword.gui.library.filter import Filter, Result, as_tiles, look_up
from patchword.gui.state.folder import OpenFolder
from patchword.gui.state.settings import settings
from patchword.gui.widgets.table import Index
from patchword_core.arrays import Bools
from patchword_core.library import Library, Phrases, Scope
from patchword_core.library.search.browsing import Order

_Select = QItemSelectionModel.SelectionFlag
_SPOKEN = (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole)


class Listing(QObject):
    """The listed photos, whose `model` and `selection` the grid and the film strip share.

    `files` are its tiles, of which one may stand for a stack.
    """

    filter_changed = Signal()
    listed = Signal()
    current_changed = Signal()
    about_to_relist = Signal()
    relisted = Signal()
    failed = Signal(str)

    def __init__(self, folder: OpenFolder) -> None:
        super().__init__(folder)
        self.filter = Filter()
        self.model = TileModel(self)
        self.selection = Selection(self.model, self)
        self.current: str | None = None
        self.shown = Result(self.filter, [])
        self._page_size = 24
        self._folder = folder
        stored = settings().value("layout/order")
        self._order: Order = next((one for one in get_args(Order) if one == stored), "score")
        self._stacked = self._is_survey = self._is_gone_through = False
        self._opened: set[str] = set()
        self._search = Job(self)
        self._search.failed.connect(self.failed)
        self._phrases: Callable[[Library], Phrases | None] = cache(_phrase_search)
        self._wanted: str | None = None
        self.selection.currentChanged.connect(self._follow_selection)
        folder.switched.connect(self._start_over)

    @property
    def files(self) -> list[str]:
        return self.shown.files

    @property
    def row(self) -> int:
        return self.selection.currentIndex().row()

    @property
    def scope(self) -> Scope:
        order: Order = "score" if self.filter.by_similarity else self._order
        bursts = self._stacked and self._is_survey
        wanted = self.filter
        return Scope(wanted.subfolder, wanted.dates, order, self._stacked, bursts, wanted.stars)

    @property
    def plain(self) -> bool:
        """Whether all photos are listed by name, which no decision can change."""
        return self.filter == Filter() and self.scope == Scope()

    @property
    def _keeps_bursts(self) -> bool:
        """Whether decided bursts stay, to be counted or corrected, until the last is passed."""
        is_same = (self.shown.filter, self.shown.scope) == (self.filter, self.scope)
        is_review = self.scope.bursts and self.filter.awaits_review and bool(self.files)
        return is_same and is_review and not self._is_gone_through

    def photos(self) -> list[str]:
        """All the listed photos, with every frame of a stack."""
        return self.shown.frames(self.files)

    def narrowed_photos(self) -> list[str] | None:
        """The photos that a search or filter has left, or None if there is no filter."""
        return None if self.shown.filter == Filter() else self.photos()

    def frames(self) -> list[str]:
        """The current photo, with the rest of its stack."""
        return self.shown.frames([self.current] if self.current else [])

    def selected(self) -> list[str]:
        """The selected photos, with every frame of a stack."""
        return self.shown.frames(self.shown.at(self.selection.spans))

    def selected_tiles(self) -> list[str]:
        """The selected tiles, or else the current one."""
        return self.shown.at(self.selection.spans) or [*filter(None, [self.current])]

    def selected_count(self) -> int:
        return self.shown.count_at(self.selection.spans)

    def sort(self, order: Order) -> None:
        self._order = order
        settings().setValue("layout/order", order)
        self.filter_changed.emit()
        self.refresh()

    def set_stacked(self, stacked: bool) -> None:
        self._stacked = stacked
        self._opened.clear()
        self._folder.remember(stacks=stacked)
        self.filter_changed.emit()
        self.refresh()

    def set_survey(self, is_survey: bool) -> None:
        """Say whether the photos are a camera trap's, whose stacks are whole bursts."""
        if is_survey != self._is_survey:
            self._is_survey = is_survey
            if self._stacked:
                self.refresh()

    def toggle_stack(self, file: str | None = None) -> None:
        """Open or fold the current stack. `file`, one of its frames, then becomes current."""
        if (current := self.current or "") in self.shown.opened:
            self._opened.difference_update(self.shown.opened[current])
        else:
            self._opened.update(self.shown.stacks.get(current, ()))
        self._wanted = file
        self._show(self.shown.toggled(current))

    def set_page_size(self, tiles: int) -> None:
        """Limit a page of candidates to the tiles in view, because it is rejected as a whole."""
        shrunk, self._page_size = tiles < self._page_size, tiles
        if shrunk and self.shown.filter.paged:
            self._show(self.shown.first(tiles))

    def next_page(self) -> None:
        self.selection.clear()
        self.refresh()

    def refresh_page(self) -> None:
        """Rank the page of candidates again, unless the user has begun to pick from it."""
        if self.filter.paged and not self.selection.hasSelection():
            self.refresh_when_free()

    def narrow(self, wanted: Filter) -> None:
        if wanted.word is None:
            wanted = replace(wanted, more=False)
        if wanted.query or wanted.word or wanted.show != "all":
            wanted = replace(wanted, like=None)
        if wanted != self.filter:
            self.filter = wanted
            self._folder.set_scope(Scope(wanted.subfolder, wanted.dates, stars=wanted.stars))
            self.filter_changed.emit()
            self.refresh()

    def refresh(self) -> None:
        self._search.drop()
        self.refresh_when_free()

    def refresh_when_free(self) -> None:
        """Search again once the search under way has finished, however often this is called."""
        if (library := self._folder.library) is None:
            return
        if self._keeps_bursts:
            again = Result(self.filter, self.photos(), scope=self.scope)
            self._search.run_next(partial(as_tiles, library, again), self._take)
        else:
            work = partial(look_up, library, self.filter, self.scope, self._phrases)
            self._search.run_next(work, self._take_found)

    def forget_phrases(self) -> None:
        """Drop the cached phrase search, whose vectors are out of date after a new run."""
        self._phrases = cache(_phrase_search)

    def go_to(self, row: int) -> None:
        if self.files:
            index = self.model.index(min(max(row, 0), len(self.files) - 1))
            # On a page of candidates, only the user selects.
            picking = self.shown.filter.paged
            self.selection.setCurrentIndex(
                index, _Select.NoUpdate if picking else _Select.ClearAndSelect
            )

    def go_past(self, spans: Sequence[range]) -> None:
        """Go to the tile after these rows, or after the current one, which have been decided."""
        row = max((rows.stop for rows in spans), default=self.row + 1)
        self._is_gone_through = row >= len(self.files)
        self.go_to(row)

    def reveal(self, file: str) -> None:
        """Make `file` current: now, or else if the next listing has it."""
        if (row := self._row_of(file)) is not None:
            self.go_to(row)
        else:
            self._wanted = file

    def remove(self, *, page: bool = False) -> None:
        """Take the selected photos, or the whole `page`, away once they are decided.

        That is at once, so that the next key press means the next photo.
        """
        self._search.drop()
        spans = [range(len(self.files))] if page else self.selection.spans
        self.go_to(min((rows.start for rows in spans), default=0))
        left, wanted = self.shown.without(spans), self.shown.filter
        if wanted.word and not (wanted.paged or left.files or (left.offer and left.offer.more)):
            self._folder.note_gone_through([wanted.word])
        self._show(left)

    def _row_of(self, file: str | None) -> int | None:
        if file is None:
            return None
        with suppress(ValueError):
            return self.files.index(file)
        tile = next((tile for tile, stack in self.shown.stacks.items() if file in stack), None)
        return self._row_of(tile)

    def _still_selected(self, result: Result) -> Bools | None:
        """A mask of the result's tiles that are selected, or None if one at most is."""
        spans, shown = self.selection.spans, self.shown
        selected = sum(map(len, spans))
        if selected <= (0 if result.filter.paged else 1):
            return None
        if selected == len(shown.files) == len(result.files) and result.scope != shown.scope:
            return np.ones(selected, bool)
        return np.fromiter(map(set(shown.at(spans)).__contains__, result.files), bool)

    def _start_over(self) -> None:
        self._search.drop()
        self.forget_phrases()
        self._opened.clear()
        library = self._folder.library
        stacks = library.settings.stacks if library else False
        if stacks is None:
            # Release 0.2.0 had one choice for all folders.
            stacks = bool(settings().value("layout/stacks", False, bool))
        self.filter, self._stacked = Filter(), stacks
        self._show(Result(self.filter, []))
        self.filter_changed.emit()
        self._show(Result(self.filter, list(library.files) if library else []))

    def _take_found(self, result: Result) -> None:
        self._is_gone_through = False
        self._take(result)

    def _take(self, result: Result) -> None:
        if result.filter.paged:
            result = result.first(self._page_size)
        result = result.with_opened(self._opened)
        same = (result.filter, result.scope) == (self.shown.filter, self.shown.scope)
        if same and result.filter.word and not (result.filter.paged or self._wanted):
            # A lesson reorders only the photos after the user's place.
            place = max((rows.stop for rows in self.selection.spans), default=0)
            if result.scope.order == "score":
                result = result.led_by(self.files[:place])
        self._show(result)

    def _show(self, result: Result) -> None:
        same_filter = result.filter == self.shown.filter
        wanted, self._wanted = self._wanted, None
        if result.files == self.files:
            earlier, self.shown = self.shown, result
            if result.filter.paged != earlier.filter.paged:
                self.selection.clearSelection()
                self.go_to(self.row)
            if wanted is not None and (place := self._row_of(wanted)) is not None:
                self.go_to(place)
            self.listed.emit()
            return
        # A new search starts at its best photo; going back to all photos keeps the place.
        keep = wanted or (self.current if same_filter or result.filter == Filter() else None)
        chosen = self._still_selected(result) if same_filter and not wanted else None
        row = max(self.row, 0) if same_filter else 0
        ui_priority_until_painted()
        self.about_to_relist.emit()
        self.selection.reset()
        self.shown = result
        self.model.set_files(result.files)
        kept = self._row_of(keep)
        self.go_to(row if kept is None else kept)
        if chosen is not None:
            self.selection.select_rows(chosen)
        self._follow_selection()
        self.relisted.emit()
        self.listed.emit()

    def _follow_selection(self) -> None:
        current = self.files[self.row] if self.row >= 0 else None
        if current != self.current:
            self.current = current
            self.current_changed.emit()


class TileModel(QStringListModel):
    """A row for each file.

    Qt counts the rows itself, so that laying out 100,000 never calls into Python. It holds no
    copy of the names, which only screen readers ask for.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._files: Sequence[str] = ()

    def set_files(self, files: Sequence[str]) -> None:
        had, has = len(self._files), len(files)
        if has < had:
            self.removeRows(has, had - has)
        self._files = files
        if has > had:
            # Anywhere else, Qt moves the new rows along once for each of them.
            self.insertRows(0, has - had)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        return self._files[index.row()] if role in _SPOKEN and index.isValid() else None


class Selection(QItemSelectionModel):
    """A selection model that keeps its runs of selected rows in `spans`."""

    def __init__(self, model: TileModel, parent: QObject) -> None:
        super().__init__(model, parent)
        self.spans: list[range] = []
        self.selectionChanged.connect(self._read_spans)

    def reset(self) -> None:
        super().reset()
        self.spans = []

    def select_rows(self, chosen: Bools) -> None:
        """Replace the selection with the chosen rows, unless none is chosen."""
        edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False))
        selection, model = QItemSelection(), self.model()
        for start, stop in edges.reshape(-1, 2).tolist():
            selection.select(model.index(start, 0), model.index(stop - 1, 0))
        if len(edges):
            self.select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _read_spans(self) -> None:
        selection = self.selection()
        spans = map(selection.at, range(selection.count()))
        self.spans = [range(span.top(), span.bottom() + 1) for span in spans]


def _phrase_search(library: Library) -> Phrases | None:
    # Loaded by the first phrase and in its job, because it brings a neural network's runtime.
    from patchword_core.workflows.suggest.phrases import phrase_search

    return phrase_search(library)
