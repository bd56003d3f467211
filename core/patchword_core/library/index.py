"""Every photo's few words in memory, so that questions about a whole folder take milliseconds."""

import threading
from collections.abc import Sequence

from patchword_core.catalog.database import chunks
from patchword_core.library.folder_files import FolderFiles
from patchword_core.library.index_rows import IndexRows
from patchword_core.library.naming import Naming
from patchword_core.library.word_table import WordTable
from patchword_core.library.words import ReviewedWord, read_words


class WordIndex:
    """Reads only the rows that have changed, each time that it is asked something."""

    def __init__(self, folder: FolderFiles) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._naming: Naming | None = None
        self._tick = -1
        self._rows = IndexRows(0)
        self._table: tuple[float, WordTable] | None = None

    def table(self, generosity: float) -> WordTable:
        with self._lock:
            self._catch_up()
            if self._table is None or self._table[0] != generosity:
                self._table = generosity, self._rows.tabulate(generosity)
            return self._table[1]

    def words(self, rows: Sequence[int], generosity: float) -> list[tuple[ReviewedWord, ...]]:
        with self._lock:
            self._catch_up()
            return [self._rows.get(row).shown(generosity) for row in rows]

    def _catch_up(self) -> None:
        folder = self._folder
        with folder.catalog.reading() as db:
            naming = folder.naming(db)
        if naming is not self._naming:
            self._naming, self._tick, self._rows = naming, -1, IndexRows(len(folder.files))
        tick, changed = folder.changed_since(self._tick)
        for rows in chunks(changed.tolist()):
            self._table = None
            headers = [folder.header(folder.files[row]) for row in rows]
            with folder.catalog.reading() as db:
                found = read_words(db, folder.photos[list(rows)].tolist(), headers, naming)
            for row, words in zip(rows, found, strict=True):
                self._rows.set(row, words)
        self._tick = tick
