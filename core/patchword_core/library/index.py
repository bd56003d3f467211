"""Every photo's few words in memory, so that questions about a whole folder take milliseconds."""

import threading
from collections.abc import Sequence

from patchword_core.arrays import Floats, Ints
from patchword_core.catalog.database import Connection, chunks
from patchword_core.library.folder_files import FolderFiles
from patchword_core.library.folder_vectors import FolderVectors, VectorSource
from patchword_core.library.index_rows import IndexRows
from patchword_core.library.naming import NamedLexicon, Naming
from patchword_core.library.relabelling import relabelling
from patchword_core.library.teaching import Teacher
from patchword_core.library.word_table import WordTable
from patchword_core.library.words import LessonExample, PhotoWords, ReviewedWord, read_words
from patchword_core.vocabulary.renames import NO_RENAMES


class WordIndex:
    """Reads only the rows that have changed, each time that it is asked something."""

    def __init__(self, folder: FolderFiles, source: VectorSource) -> None:
        self._folder, self._source = folder, source
        self._lock = threading.Lock()
        self._naming: Naming | None = None
        self._tick = -1
        self._rows = IndexRows(0, NO_RENAMES)
        self._teacher = Teacher(self._rows, 0)
        self._vectors: FolderVectors | None = None
        self._table: tuple[float, WordTable] | None = None

    def table(self, generosity: float) -> WordTable:
        with self._lock:
            self._catch_up()
            if self._table is None or self._table[0] != generosity:
                table = self._teacher.tabulate(self._rows.tabulate(generosity), generosity)
                self._table = generosity, table
            return self._table[1]

    def words(self, rows: Sequence[int], generosity: float) -> list[tuple[ReviewedWord, ...]]:
        with self._lock:
            self._catch_up()
            found = self._teacher.taught(rows, [self._rows.get(row) for row in rows])
        return [words.shown(generosity) for words in found]

    def taught(self, rows: Sequence[int], found: Sequence[PhotoWords]) -> list[PhotoWords]:
        with self._lock:
            self._catch_up()
            return self._teacher.taught(rows, found)

    def ranking(self, word: str) -> tuple[tuple[Ints, Floats, Floats], list[LessonExample]]:
        """As `Teacher.ranking`, and the word's decisions."""
        with self._lock:
            self._catch_up()
            number = self._rows.number(word)
            return self._teacher.ranking(number), self._teacher.decisions(number)

    def vectors(self) -> FolderVectors:
        with self._lock:
            return self._catch_up()

    def latest_lexicon(self) -> NamedLexicon | None:
        with self._lock:
            self._catch_up()
            return self._rows.latest_lexicon()

    def _relabel(self, db: Connection, naming: Naming) -> None:
        """Follow a change of words. Only a merge or a removal has any photos read again."""
        folder, rows = self._folder, self._rows
        if self._naming and (plan := relabelling(db, self._naming, naming, folder.caption_words())):
            earlier = list(map(rows.number, plan.reread))
            folder.mark_changed([*rows.rows_with(earlier), *self._teacher.refit(earlier)])
            rows.relabel(plan, naming.renames)
            self._teacher.refit(list(map(rows.number, plan.reread.values())))
            self._naming, self._table = naming, None

    def _catch_up(self) -> FolderVectors:
        folder = self._folder
        with folder.catalog.reading() as db:
            naming = folder.naming(db)
            if naming is not self._naming:
                self._relabel(db, naming)
        if naming is not self._naming:
            self._naming, self._tick, self._rows = (
                naming,
                -1,
                IndexRows(len(folder.files), naming.renames),
            )
            self._teacher, self._vectors = Teacher(self._rows, len(folder.files)), None
        tick, changed = folder.changed_since(self._tick)
        for rows in chunks(changed.tolist()):
            self._table = None
            headers = [folder.header(folder.files[row]) for row in rows]
            with folder.catalog.reading() as db:
                found = read_words(db, folder.photos[list(rows)].tolist(), headers, naming)
            for row, words in zip(rows, found, strict=True):
                self._rows.set(row, words)
                self._teacher.set(row, words)
        self._tick = tick
        if (vectors := self._source.current()) is not self._vectors:
            self._teacher.use(vectors)
            self._vectors, self._table = vectors, None
        return vectors
