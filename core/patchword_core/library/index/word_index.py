"""Every photo's few words in memory, so that questions about a whole folder take milliseconds."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.folder.captions.file_cache import reader_version
from patchword_core.library.folder_files import FolderFiles
from patchword_core.library.folder_vectors import FolderVectors, VectorSource
from patchword_core.library.index.offers import FolderOffers, Offer
from patchword_core.library.index.state import IndexState
from patchword_core.library.index.sureness import are_sure
from patchword_core.library.index.word_table import WordTable
from patchword_core.library.naming import NamedLexicon, Naming
from patchword_core.library.words import LessonExample, PhotoWords, ReviewedWord
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.renames import NO_CHOICES

# Raise this when a snapshot's layout changes, or the way to a photo's words or lessons.
_VERSION = 7
_ROWS_AT_ONCE = 500
# Work is counted in rows read. Less than this is as quick as loading or saving a snapshot.
_WORTH_A_SNAPSHOT = 2000
# Saving holds up a decision, so an index that stays open does it this much more seldom.
_LATER = 10


class WordIndex:
    """The index of a folder's words. Each time that it is asked, it reads only the changed rows.

    A large one starts from its snapshot in the cache, and leaves a new one after much work.
    """

    def __init__(self, stores: Stores, folder: FolderFiles) -> None:
        self._cache, self._folder, self._source = stores.cache, folder, VectorSource(stores, folder)
        self._key = f"{_VERSION}:{reader_version()}:{folder.recogniser.folder}"
        self._lock = threading.Lock()
        self._state = IndexState(len(folder.files), Naming(NO_CHOICES))
        self._tick, self._unsaved, self._is_opening = -1, 0, True
        self._vectors: FolderVectors | None = None
        self._table: tuple[float, WordTable] | None = None
        self._offers, self._offered_at = FolderOffers(folder), -1

    def table(self, generosity: float) -> WordTable:
        with self._up_to_date():
            is_idle = self._table is not None
            if self._table is None or self._table[0] != generosity:
                rows, lessons = self._state.rows, self._state.lessons
                self._unsaved += lessons.work()
                taught = lessons.tabulate(rows.tabulate(generosity), generosity)
                self._table = generosity, self._offers.tabulate(taught)
            # Whoever waits for what has just changed need not wait for the snapshot too.
            if is_idle or self._is_opening:
                self._save_if_worthwhile()
            return self._table[1]

    def words(self, rows: Sequence[int], generosity: float) -> list[tuple[ReviewedWord, ...]]:
        with self._up_to_date():
            found = self._state.lessons.taught(rows, list(map(self._state.rows.get, rows)))
            found = self._offers.lay_over(rows, found)
        return [words.shown(generosity) for words in found]

    def taught(self, rows: Sequence[int], found: Sequence[PhotoWords]) -> list[PhotoWords]:
        """The words of some rows, with the lessons and the offers laid over them."""
        with self._up_to_date():
            return self._offers.lay_over(rows, self._state.lessons.taught(rows, found))

    def held(self, rows: Sequence[int]) -> list[PhotoWords]:
        """The words of some rows, without the lessons and the offers."""
        with self._up_to_date():
            return list(map(self._state.rows.get, rows))

    def taught_scores(self, rows: Ints, words: Ints) -> Floats:
        with self._up_to_date():
            return self._state.lessons.scores(rows, words)

    def offer(self, word: int, among: Bools) -> Offer | None:
        with self._up_to_date():
            return self._offers.first(word, among)

    def are_sure(self, rows: Ints, words: Ints) -> Bools:
        with self._up_to_date():
            return are_sure(self._state, self._folder, rows, words)

    def ranking(self, word: str) -> tuple[tuple[Ints, Floats, Floats], list[LessonExample]]:
        """The word's `Lessons.ranking`, and its decisions."""
        with self._up_to_date():
            number, lessons = self._state.rows.numbers.number(word), self._state.lessons
            return lessons.ranking(number), lessons.decisions(number)

    def vectors(self) -> FolderVectors:
        with self._lock:
            return self._catch_up()

    def latest_lexicon(self) -> NamedLexicon | None:
        with self._up_to_date():
            return self._state.rows.latest_lexicon()

    @contextmanager
    def _up_to_date(self) -> Iterator[None]:
        with self._lock:
            self._catch_up()
            yield

    def _catch_up(self) -> FolderVectors:
        folder = self._folder
        self._follow_words()
        self._tick, changed = folder.changed_since(self._tick)
        self._state.unread[changed] = True
        # Once the index is open, a snapshot knows nothing of what has changed.
        is_starting = self._is_opening or self._state.unread.all()
        if is_starting and self._state.unread.sum() >= _WORTH_A_SNAPSHOT:
            self._restore()
        state, unread = self._state, np.flatnonzero(self._state.unread)
        for start in range(0, len(unread), _ROWS_AT_ONCE):
            self._table = None
            with folder.catalog.reading() as db:
                self._unsaved += state.read(db, folder, unread[start : start + _ROWS_AT_ONCE])
        if len(unread):
            state.rows.follow_spellings()
        if (vectors := self._source.current()) is not self._vectors:
            state.lessons.use(vectors.of_subjects)
            self._vectors, self._offered_at = vectors, -1
        # New times or positions come with a new edition, and leave every row as it was.
        if len(unread) or self._offered_at != folder.edition:
            self._offered_at, self._table = folder.edition, None
            numbers, outings = state.rows.numbers, self._offers.outings(state.rows, vectors)
            if changed_kind := outings ^ numbers.outings:
                numbers.outings = outings
                state.lessons.refit(list(changed_kind))
            self._offers.follow(state.rows)
        return vectors

    def _follow_words(self) -> None:
        folder, state = self._folder, self._state
        with folder.catalog.reading() as db:
            if (naming := folder.naming(db)) is not state.naming:
                self._table, self._offered_at = None, -1
                if self._tick < 0 or not state.rename(db, naming, folder):
                    self._begin(IndexState(len(folder.files), naming))

    def _restore(self) -> None:
        """Load the snapshot, if that leaves fewer rows to read."""
        if saved := self._cache.spare_arrays("indexes", self._key):
            with self._folder.catalog.reading() as db:
                state = IndexState.restored(db, saved, self._folder)
            if state and state.unread.sum() < self._state.unread.sum():
                self._begin(state)
                state.rows.follow_spellings()

    def _begin(self, state: IndexState) -> None:
        self._state, self._unsaved, self._vectors, self._table = state, 0, None, None
        self._offered_at = -1

    def _save_if_worthwhile(self) -> None:
        """Save a snapshot. Skipped until captions are read, lest it replace a whole one."""
        if not self._folder.has_captions:
            return
        if self._unsaved >= _WORTH_A_SNAPSHOT * (1 if self._is_opening else _LATER):
            self._cache.put_spare_arrays("indexes", self._key, self._state.save())
            self._unsaved = 0
        self._is_opening = False
