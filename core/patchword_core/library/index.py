"""Every photo's few words in memory, so that questions about a whole folder take milliseconds."""

import threading
from collections.abc import Sequence

from patchword_core.catalog import decisions, results
from patchword_core.catalog.database import Connection, chunks
from patchword_core.library.folder_files import FolderFiles
from patchword_core.library.index_rows import IndexRows
from patchword_core.library.word_table import WordTable
from patchword_core.library.words import ReviewedWord, rescored, settle


class WordIndex:
    """Reads only the rows that have changed, each time that it is asked something."""

    def __init__(self, roll: FolderFiles) -> None:
        self._roll = roll
        self._lock = threading.Lock()
        self._tick = -1
        self._rows = IndexRows(len(roll.files))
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
            return self._rows.words(rows, generosity)

    def _catch_up(self) -> None:
        tick, changed = self._roll.changed_since(self._tick)
        for rows in chunks(changed.tolist()):
            self._table = None
            with self._roll.catalog.reading() as db:
                self._read(db, rows)
        self._tick = tick

    def _read(self, db: Connection, rows: Sequence[int]) -> None:
        photos = self._roll.photos[list(rows)].tolist()
        shortlists = {short.photo: short for short in results.shortlists(db, photos)}
        verdicts = decisions.verdicts_of(db, photos)
        region_words = decisions.region_words(db, photos)
        unsettled = []
        for row, photo in zip(rows, photos, strict=True):
            short = shortlists.get(photo)
            vocabulary = self._roll.vocabulary(db, short.lexicon) if short else None
            carried = self._roll.carried(self._roll.files[row]).words
            given = settle(carried, verdicts.get(photo, {}), vocabulary)
            self._rows.set(row, short, vocabulary, given, region_words.get(photo, ()))
            if vocabulary and (fixed := vocabulary.fixed(given)):
                unsettled.append((row, photo, vocabulary, fixed))
        arrays = results.word_arrays(db, [photo for _, photo, _, _ in unsettled])
        for (row, lexicon, settled), scores in rescored(
            ((row, vocabulary.lexicon, list(fixed)), vocabulary, arrays[photo], fixed)
            for row, photo, vocabulary, fixed in unsettled
        ):
            # Settled words are no longer suggestions.
            scores[settled] = -1
            self._rows.set_shortlist(row, *results.shortlist(scores, lexicon))
