"""Views for going through a whole folder, at a fraction of the cost of whole ones.

A whole view scores every word afresh. These take their few words from the index.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from patchword_core.folder.captions.photo_info import PhotoInfo
from patchword_core.library.folder_files import FolderFiles
from patchword_core.library.index.word_index import WordIndex
from patchword_core.library.index.word_table import WordTable
from patchword_core.library.naming import NamedLexicon
from patchword_core.library.view import PhotoView
from patchword_core.library.view_reading import make_view
from patchword_core.library.words import PhotoWords, ReviewedWord, read_words
from patchword_core.store.catalog import results
from patchword_core.store.catalog.outlines import outlines_of
from patchword_core.store.database import chunks
from patchword_core.vocabulary.spelling import word_key


class _Brief(NamedTuple):
    """A view's parts, still packed, since many maps would not fit in memory."""

    header: PhotoInfo
    time: float
    packed: results.PackedPrediction
    words: PhotoWords
    suggested: Iterator[ReviewedWord]


def read_brief_views(
    folder: FolderFiles,
    index: WordIndex,
    files: Sequence[str],
    generosity: float,
    with_distributions: bool,
    whole: Callable[[Sequence[str]], Iterator[PhotoView]],
) -> Iterator[PhotoView]:
    """The files' views. Those that take more than one trained prediction and words are `whole`."""
    suggestions = None
    for some in chunks(files):
        table = index.table(generosity)
        if not (suggestions and suggestions.table is table):
            suggestions = _Suggestions(index, table)
        briefs = _read_briefs(folder, index, suggestions, some, with_distributions)
        others = whole([file for file in some if file not in briefs])
        for file in some:
            if file not in briefs:
                yield next(others)
                continue
            header, time, packed, words, suggested = briefs.pop(file)
            if words.settled:
                suggested = (one for one in suggested if word_key(one.word) not in words.settled)
            shown = *words.accepted, *suggested
            assert words.lexicon is not None
            captured, renames = None if math.isnan(time) else time, words.lexicon.renames
            parts = packed.unpack(), words, shown, (), renames, generosity
            yield make_view(file, header, captured, None, *parts)


def read_scores(
    folder: FolderFiles, index: WordIndex, table: WordTable, pairs: Sequence[tuple[str, str]]
) -> list[float]:
    """The score of each (file, word) that is not settled, as the file's whole view gives it."""
    rows = np.array(folder.rows(file for file, _ in pairs), int)
    numbers = np.array([table.numbers.get(word_key(word), -1) for _, word in pairs], int)
    scores: list[float] = index.taught_scores(rows, numbers).tolist()
    untaught = [at for at, score in enumerate(scores) if math.isnan(score)]
    left = np.unique(rows[untaught])
    photos = folder.photos[left].tolist()
    with folder.catalog.reading() as db:
        found = read_words(db, photos, folder.headers.at(left), folder.naming(db))
        stored = results.word_arrays(db, photos)
    words = {
        row: one._replace(scores=stored[photo]["scores"])
        if one.scores is None and photo in stored
        else one
        for row, photo, one in zip(left.tolist(), photos, found, strict=True)
    }
    for at in untaught:
        scores[at] = words[rows[at]].score(pairs[at][1])
    return scores


class _Suggestions:
    """A table's suggestions, by row."""

    def __init__(self, index: WordIndex, table: WordTable) -> None:
        self._index, self.table = index, table
        self._order = np.argsort(table.suggested_rows, kind="stable").astype(np.int32)
        self._counts = np.bincount(table.suggested_rows, minlength=len(table.empty))
        self._starts = np.cumsum(self._counts) - self._counts
        is_offer = np.array([kind != "subject" for kind in table.kinds], bool)
        self.have_offers = set(table.suggested_rows[is_offer[table.suggested_words]].tolist())
        self.spells_like = cache(self._spells_like)

    def of(self, rows: Sequence[int]) -> list[Iterator[ReviewedWord]]:
        """Each row's suggestions, best first."""
        table, counts = self.table, self._counts[list(rows)]
        lines = np.repeat(np.arange(len(rows)), counts)
        ends = np.cumsum(counts)
        firsts = self._starts[list(rows)] - (ends - counts)
        at = self._order[firsts[lines] + np.arange(len(lines))]
        words = table.suggested_words[at]
        # The table's scores for taught words are rounded, by how many were worked out at once.
        taught = self._index.taught_scores(table.suggested_rows[at], words)
        is_taught = ~np.isnan(taught)
        scores = np.where(is_taught, taught, table.suggested_scores[at])
        order = np.lexsort([np.where(is_taught, words, -1), -scores, lines])
        numbers, values = words[order].tolist(), scores[order].tolist()

        # Thousands of words that wait their turn would keep the garbage collector busy.
        def between(start: int, end: int) -> Iterator[ReviewedWord]:
            for at in range(start, end):
                yield ReviewedWord(table.spellings[numbers[at]], values[at], "suggested", "model")

        return list(map(between, (ends - counts).tolist(), ends.tolist()))

    def _spells_like(self, lexicon: NamedLexicon) -> bool:
        """Whether the table spells a model's words as that does. Two models may differ in case."""
        return set(lexicon.named.words) - lexicon.hidden <= set(self.table.spellings.values())


def _read_briefs(
    folder: FolderFiles,
    index: WordIndex,
    suggestions: _Suggestions,
    files: Sequence[str],
    with_distributions: bool,
) -> dict[str, _Brief]:
    rows, briefs = folder.rows(files), {}
    photos, times = folder.photos[rows].tolist(), folder.capture_times()[rows].tolist()
    settled = [row for row in rows if suggestions.table.settled[row]]
    held = dict(zip(settled, index.held(settled), strict=True))
    columns = files, rows, photos, times, folder.headers.at(rows), suggestions.of(rows)
    with folder.catalog.reading() as db:
        naming, outlines = folder.naming(db), outlines_of(db, photos)
        stored = results.trained_segments(db, photos, with_distributions)
        for file, row, photo, time, header, suggested in zip(*columns, strict=True):
            if photo not in stored or photo in outlines or row in suggestions.have_offers:
                continue
            key, presence, packed = stored[photo]
            if not suggestions.spells_like(lexicon := naming.lexicon(db, key)):
                continue
            shortlist = results.Shortlist(0, 0.0, b"", presence)
            words = PhotoWords({}, lexicon, shortlist)
            if row in held:
                words = held[row]._replace(lexicon=lexicon, shortlist=shortlist)
            if words.barred and not with_distributions:
                # A segment may have to take its next best word.
                packed = results.load(db, photo) or packed
            briefs[file] = _Brief(header, time, packed, words, suggested)
    return briefs
