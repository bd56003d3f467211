"""The open folder, and what is known about it as a whole."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QColor

from patchword.gui.jobs.job import Job
from patchword.gui.jobs.priority import ui_priority_until_painted
from patchword.gui.state.recents import forget_last_folder, remember_folder
from patchword.gui.theme.word_colours import give_colours, word_colour
from patchword_core.errors import PatchwordError
from patchword_core.library import Branch, Library, Scope, Summary, WordCount
from patchword_core.predictions import Lexicon
from patchword_core.progress import Progress
from patchword_core.store.database import DamagedDatabase
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.hierarchy import leaf, short_names

T = TypeVar("T")
MOST_OF_A_RARE_WORD, _FEWEST_ON_A_SHEET = 6, 4


@dataclass(frozen=True)
class Overview:
    """The folder's words. `tree_here` and `waiting` count only the photos within its `scope`."""

    summary: Summary
    counts: tuple[WordCount, ...] = ()
    vocabulary: tuple[str, ...] = ()
    lexicon: Lexicon | None = None
    tree: tuple[Branch, ...] = ()
    removed: tuple[str, ...] = ()
    short_names: Mapping[str, str] = field(default_factory=dict)
    tree_here: tuple[Branch, ...] = ()
    # The words that have suggestions, less those that the user has gone through.
    waiting: tuple[WordCount, ...] = ()

    @property
    def rare(self) -> list[WordCount]:
        """The waiting words that share a sheet, since each would leave a page nearly empty."""
        rare = [one for one in self.waiting if one.suggested <= MOST_OF_A_RARE_WORD]
        return rare if len(rare) >= _FEWEST_ON_A_SHEET else []

    @property
    def paged(self) -> list[WordCount]:
        """The waiting words that get pages of their own."""
        fewest = MOST_OF_A_RARE_WORD if self.rare else 0
        return [one for one in self.waiting if one.suggested > fewest]

    @classmethod
    def unread(cls, photos: int) -> "Overview":
        return cls(Summary(photos=photos, annotated=0, unreviewed=0, problems=0))


class OpenFolder(QObject):
    """The open folder. Its photos appear as soon as they are listed, and their words follow.

    A folder that fails to open leaves the earlier one in place.
    """

    switched = Signal()
    updated = Signal()
    activity_changed = Signal()
    failed = Signal(str, str)
    # What has become of the folder's work unasked, as by a copy or a crop.
    noticed = Signal(str)
    # The folder that a damaged catalog kept from opening.
    damaged = Signal(Path)

    def __init__(self, stores: Stores, parent: QObject) -> None:
        super().__init__(parent)
        self._stores = stores
        self.library: Library | None = None
        self.overview = Overview.unread(0)
        self.scope = Scope()
        self.surveyed = False
        self.gone_through: set[str] = set()
        self.opening, self.reading, self._survey = Job(self), Job(self), Job(self)
        self.setting, self._remembering = Job(self), Job(self)
        for job in (self.setting, self._remembering):
            job.failed.connect(partial(self.failed.emit, "The setting was not saved"))
        self.setting.ended.connect(self.refresh)
        self.opening.failed.connect(partial(self.failed.emit, "Could not open the folder"))
        for job in (self.reading, self._survey):
            job.failed.connect(partial(self.failed.emit, "Could not read the folder's words"))
        for job in (self.opening, self.reading):
            job.changed.connect(self.activity_changed)

    def open(self, path: Path) -> None:
        def work(_: Progress) -> Library | None:
            # The first words on show need the colours that were given in earlier runs.
            give_colours(())
            with suppress(DamagedDatabase):
                _watch_if_written(library := Library(self._stores, path))
                return library
            return None

        def arrive(library: Library | None) -> None:
            if library is None:
                self.damaged.emit(path)
            else:
                self._switch(library)

        self.opening.run(work, arrive, "Opening the folder…")

    def close(self) -> None:
        self.opening.drop()
        self._remembering.save(lambda _: forget_last_folder())
        self._switch(None)

    def colour(self, word: str) -> QColor:
        return word_colour(word)

    def short(self, word: str) -> str:
        """The word as the window shows it: its last level, and a parent only if that is needed."""
        return self.overview.short_names.get(word) or leaf(word)

    def refresh(self) -> None:
        """Count again, and then emit `updated`. Calls that come meanwhile share one more count."""
        if (library := self.library) is not None:
            work = partial(_survey, library, self.scope, not self.surveyed)
            self._survey.run_next(work, self._take)

    def set_scope(self, scope: Scope) -> None:
        if scope != self.scope:
            self.scope = scope
            self.start_round()
            self.refresh()

    def note_gone_through(self, words: Iterable[str]) -> None:
        """Note that the user has decided all of these words' suggestions.

        Each decision teaches, and so may bring a few more, ever less likely. So that a review comes
        to an end, it does not lead back to such a word until the next round.
        """
        self.gone_through.update(words)
        waiting = (one for one in self.overview.waiting if one.word not in self.gone_through)
        self.overview = replace(self.overview, waiting=tuple(waiting))

    def start_round(self) -> None:
        """Let every word wait for review again, from the next count on."""
        self.gone_through.clear()

    def set_generosity(self, generosity: float) -> None:
        self.start_round()
        if (library := self.library) is not None:
            self.setting.save(lambda _: setattr(library, "generosity", generosity))

    def remember(self, **values: object) -> None:
        """Save some of the folder's settings that change nothing in its words."""
        if (library := self.library) is not None:
            self._remembering.save(lambda _: library.remember(**values))

    def read_captions(self) -> None:
        if (library := self.library) is None:
            return

        def read(progress: Progress) -> list[str]:
            library.recognise(progress)
            library.read_captions(progress=progress)
            return library.take_notices()

        def finish(notices: list[str]) -> None:
            self.refresh()
            if notices:
                self.noticed.emit("\n\n".join(notices))

        self.reading.run(read, finish)

    def _switch(self, library: Library | None) -> None:
        self.reading.drop()
        self._survey.drop()
        self.library, self.scope = library, Scope()
        self.overview = Overview.unread(len(library.files) if library else 0)
        self.surveyed = False
        self.start_round()
        # The first frame is the slowest, and new jobs would take Python's lock from it.
        ui_priority_until_painted()
        if library is not None:
            self._remembering.save(lambda _: remember_folder(library.folder))
        self.switched.emit()
        self.updated.emit()
        self.refresh()

    def _take(self, overview: Overview) -> None:
        known = self.overview.lexicon
        # The tree's layout is cached for each lexicon object.
        if known and (new := overview.lexicon) and (known.id, known.words) == (new.id, new.words):
            overview = replace(overview, lexicon=known)
        if not self.surveyed:
            ui_priority_until_painted()
            # Begun any sooner, this would slow the first thumbnails and words.
            self.read_captions()
        self.overview, self.surveyed = overview, True
        self.note_gone_through(())
        self.updated.emit()


def _watch_if_written(library: Library) -> None:
    """Start the list of new photos where release 0.2.0, which had none, has written keywords."""
    # Reading the captions will report whatever is wrong.
    with suppress(PatchwordError):
        if not library.settings.has_inbox and any(
            folder == library.folder for _, folder in library.stores.journal.writes()
        ):
            library.remember(has_inbox=True)


def _survey(library: Library, scope: Scope, is_first: bool, progress: Progress) -> Overview:
    def ask(question: Callable[[], T]) -> T:
        progress.checkpoint()
        return question()

    if is_first:
        library.recall_captions(progress)
    counts, vocabulary = ask(library.word_counts), ask(library.vocabulary)
    give_colours([*(count.word for count in counts), *vocabulary], library.renames().words)
    tree, is_whole = tuple(ask(library.word_tree)), scope == Scope()
    return Overview(
        library.summary(),
        tuple(counts),
        tuple(vocabulary),
        library.lexicon(),
        tree,
        tuple(sorted(set(map(library.renames().name, library.word_choices().removed)))),
        short_names(vocabulary),
        tree if is_whole else tuple(library.word_tree(scope)),
        tuple(one for one in (counts if is_whole else library.word_counts(scope)) if one.suggested),
    )
