"""Which photos are shown, in what order, and which of them are selected."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cache

from PySide6.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    QObject,
    QStringListModel,
    Signal,
)

from patchword.gui.jobs.job import Job
from patchword.gui.state.folder import OpenFolder
from patchword_core.library import Library, Phrases, Show

_Select = QItemSelectionModel.SelectionFlag


@dataclass(frozen=True)
class Filter:
    """Which photos to list.

    With `word` set, the listing is that word's undecided suggestions, best first.
    """

    query: str = ""
    show: Show = "all"
    word: str | None = None


@dataclass(frozen=True)
class _Result:
    filter: Filter
    files: list[str]
    unknown: tuple[str, ...] = ()
    scores: dict[str, float] = field(default_factory=dict)


class Listing(QObject):
    """The listed photos, whose `model` and `selection` the grid and the film strip share.

    The model is Qt's own, so that laying out 100,000 rows never calls into Python.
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
        self.model = QStringListModel(self)
        self.selection = QItemSelectionModel(self.model, self)
        self.current: str | None = None
        self.shown = _Result(self.filter, [])
        self._folder = folder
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

    def selected(self) -> list[str]:
        return [self.files[row] for rows in self._selected_rows() for row in rows]

    def selected_count(self) -> int:
        return sum(map(len, self._selected_rows()))

    def narrow(self, wanted: Filter) -> None:
        if wanted != self.filter:
            self.filter = wanted
            self.filter_changed.emit()
            self.refresh()

    def refresh(self) -> None:
        self._search.drop()
        self.refresh_when_free()

    def refresh_when_free(self) -> None:
        """Lets a slow search finish, however often new results ask for another."""
        if (library := self._folder.library) is not None:
            wanted, phrases = self.filter, self._phrases
            self._search.run_next(lambda _: _look_up(library, wanted, phrases), self._show)

    def forget_phrases(self) -> None:
        """Phrase search holds the photos' vectors, so it must start again after a new run."""
        self._phrases = cache(_phrase_search)

    def go_to(self, row: int) -> None:
        if self.files:
            index = self.model.index(min(max(row, 0), len(self.files) - 1))
            self.selection.setCurrentIndex(index, _Select.ClearAndSelect)

    def reveal(self, file: str) -> None:
        """Make `file` current: now, or else if the next listing has it."""
        if file in self.files:
            self.go_to(self.files.index(file))
        else:
            self._wanted = file

    def remove(self, files: Collection[str]) -> None:
        """Take decided photos away at once, so that the next key press means the next photo."""
        self._search.drop()
        gone = set(files)
        self.go_to(min((rows.start for rows in self._selected_rows()), default=0))
        self._show(replace(self.shown, files=[file for file in self.files if file not in gone]))

    def _selected_rows(self) -> list[range]:
        selection = self.selection.selection()
        spans = (selection.at(index) for index in range(selection.count()))
        return [range(span.top(), span.bottom() + 1) for span in spans]

    def _start_over(self) -> None:
        self._search.drop()
        self.forget_phrases()
        library = self._folder.library
        self.filter = Filter()
        self._show(_Result(self.filter, []))
        self.filter_changed.emit()
        self._show(_Result(self.filter, list(library.files) if library else []))

    def _show(self, result: _Result) -> None:
        same_filter = result.filter == self.shown.filter
        wanted, self._wanted = self._wanted, None
        if result.files == self.files:
            self.shown = result
            self.listed.emit()
            return
        # A new search starts at its best photo; going back to all photos keeps the place.
        keep = wanted or (self.current if same_filter or result.filter == Filter() else None)
        chosen = set(self.selected()) if same_filter and not wanted else set()
        row = max(self.row, 0) if same_filter else 0
        self.about_to_relist.emit()
        self.shown = result
        self.model.setStringList(result.files)
        self.go_to(self.files.index(keep) if keep in self.files else row)
        if len(chosen) > 1:
            self._select(chosen)
        self._follow_selection()
        self.relisted.emit()
        self.listed.emit()

    def _select(self, files: set[str]) -> None:
        selection, first = QItemSelection(), None
        for row, file in enumerate([*self.files, None]):
            if file in files and first is None:
                first = row
            elif file not in files and first is not None:
                selection.select(self.model.index(first), self.model.index(row - 1))
                first = None
        if not selection.isEmpty():
            self.selection.select(selection, _Select.ClearAndSelect)

    def _follow_selection(self) -> None:
        current = self.files[self.row] if self.row >= 0 else None
        if current != self.current:
            self.current = current
            self.current_changed.emit()


def _phrase_search(library: Library) -> Phrases | None:
    # Loaded by the first phrase and in its job, because it brings a neural network's runtime.
    from patchword_core.workflows.suggest.phrases import phrase_search

    return phrase_search(library)


def _look_up(
    library: Library, wanted: Filter, phrases: Callable[[Library], Phrases | None]
) -> _Result:
    if wanted.word is not None:
        scores = dict(library.suggested(wanted.word))
        return _Result(wanted, list(scores), scores=scores)
    found = library.search(wanted.query, wanted.show)
    if found.unknown and (by_phrase := phrases(library)):
        found = library.search(wanted.query, wanted.show, by_phrase)
    return _Result(wanted, list(found.files), found.unknown)
