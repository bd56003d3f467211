"""What the index holds for each file, in a form that is cheap both to change and to tabulate."""

from array import array
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from patchword_core.arrays import Floats, Ints
from patchword_core.catalog.results import ENTRY, Shortlist
from patchword_core.library.word_table import WordTable
from patchword_core.library.words import (
    Given,
    ReviewedWord,
    Vocabulary,
    key_of,
    reviewed_words,
)

_NOT_ANNOTATED = -1


class _Suggestions(NamedTuple):
    generosity: float
    rows: Ints
    words: Ints
    scores: Floats


class IndexRows:
    """Words are numbered by key across all the lexicons, captions and decisions of a folder."""

    def __init__(self, count: int) -> None:
        self._numbers: dict[str, int] = {}
        self._spellings: list[str] = []
        # The lexicons' words, laid end to end, and where each lexicon starts.
        self._lexicon_words: list[int] = []
        self._vocabularies: dict[int, Vocabulary] = {}
        self._offsets: dict[Vocabulary, int] = {}
        self._offset = np.full(count, _NOT_ANNOTATED, np.int32)
        self._serial = np.zeros(count, np.int64)
        self._doubt = np.zeros(count, np.float32)
        self._entries = [b""] * count
        self._accepted = [b""] * count
        self._given: dict[int, Mapping[str, Given]] = {}
        self._region_words: dict[int, list[int]] = {}
        self._stale = np.ones(count, bool)
        none = np.zeros(0, np.int32)
        self._suggested = _Suggestions(0.0, none, none, np.zeros(0, np.float32))

    def set(
        self,
        row: int,
        short: Shortlist | None,
        vocabulary: Vocabulary | None,
        given: Mapping[str, Given],
        region_words: Sequence[str],
    ) -> None:
        if short and vocabulary:
            self._offset[row], self._serial[row] = self._offset_of(vocabulary), short.serial
            self.set_shortlist(row, short.doubt, short.entries)
        else:
            self._offset[row], self._serial[row] = _NOT_ANNOTATED, 0
            self.set_shortlist(row, 0.0, b"")
        self._given.pop(row, None)
        self._region_words.pop(row, None)
        self._accepted[row] = b""
        if given:
            self._given[row] = given
            accepted = [self._number(word.word) for word in given.values() if word.accepted]
            self._accepted[row] = array("i", accepted).tobytes()
        if region_words:
            self._region_words[row] = [self._number(word) for word in region_words]

    def set_shortlist(self, row: int, doubt: float, entries: bytes) -> None:
        self._doubt[row], self._entries[row], self._stale[row] = doubt, entries, True

    def words(self, rows: Sequence[int], generosity: float) -> list[tuple[ReviewedWord, ...]]:
        lexicons = {offset: known.lexicon for offset, known in self._vocabularies.items()}
        bars = {offset: lexicon.thresholds_at(generosity) for offset, lexicon in lexicons.items()}
        found = []
        for row in rows:
            offset = int(self._offset[row])
            suggestions = [
                (lexicons[offset].words[word], score)
                for word, score in np.frombuffer(self._entries[row], ENTRY).tolist()
                if score >= bars[offset][word]
            ]
            found.append(reviewed_words(self._given.get(row, {}), suggestions))
        return found

    def tabulate(self, generosity: float) -> WordTable:
        suggested = self._suggestions(generosity)
        accepted_rows, accepted = _flattened(self._accepted, np.dtype(np.intc))
        live = set(np.flatnonzero(np.bincount(accepted)).tolist()).union(
            *self._region_words.values()
        )
        for offset in np.unique(self._offset[self._offset != _NOT_ANNOTATED]).tolist():
            size = len(self._vocabularies[offset].lexicon.words)
            live.update(self._lexicon_words[offset : offset + size])
        settled = np.zeros(len(self._entries), bool)
        settled[list(self._given)] = True
        latest = int(self._offset[self._serial.argmax()]) if self._serial.any() else None
        return WordTable(
            spellings={number: self._spellings[number] for number in live},
            suggested_rows=suggested.rows,
            suggested_words=suggested.words,
            suggested_scores=suggested.scores,
            accepted_rows=accepted_rows,
            accepted_words=accepted,
            annotated=self._offset != _NOT_ANNOTATED,
            settled=settled,
            doubt=self._doubt.copy(),
            lexicon=None if latest is None else self._vocabularies[latest].lexicon,
        )

    def _suggestions(self, generosity: float) -> _Suggestions:
        """Only the rows that changed are chosen from afresh, unless the generosity did too."""
        kept = self._suggested
        if kept.generosity != generosity:
            self._stale[:] = True
        stale = np.flatnonzero(self._stale).astype(np.int32)
        positions, entries = _flattened([self._entries[row] for row in stale.tolist()], ENTRY)
        rows = stale[positions]
        slots = self._offset[rows] + entries["word"]
        thresholds = [known.lexicon.thresholds_at(generosity) for known in self._offsets]
        chosen = np.flatnonzero(entries["score"] >= np.concatenate([[], *thresholds])[slots])
        words = np.array(self._lexicon_words, np.int32)[slots[chosen]]
        current = ~self._stale[kept.rows]
        self._suggested = _Suggestions(
            generosity,
            np.concatenate([kept.rows[current], rows[chosen]]),
            np.concatenate([kept.words[current], words]),
            np.concatenate([kept.scores[current], entries["score"][chosen]]),
        )
        self._stale[:] = False
        return self._suggested

    def _number(self, word: str) -> int:
        number = self._numbers.setdefault(key_of(word), len(self._numbers))
        if number == len(self._spellings):
            self._spellings.append(word)
        return number

    def _offset_of(self, vocabulary: Vocabulary) -> int:
        if vocabulary not in self._offsets:
            offset = self._offsets[vocabulary] = len(self._lexicon_words)
            self._vocabularies[offset] = vocabulary
            for word in vocabulary.lexicon.words:
                self._lexicon_words.append(self._number(word))
                self._spellings[self._lexicon_words[-1]] = word
        return self._offsets[vocabulary]


def _flattened(packed: Sequence[bytes], dtype: np.dtype[Any]) -> tuple[Ints, NDArray[Any]]:
    """All the rows' items end to end, after the row that each came from."""
    counts = np.fromiter(map(len, packed), np.int64, len(packed)) // dtype.itemsize
    rows = np.repeat(np.arange(len(packed), dtype=np.int32), counts)
    return rows, np.frombuffer(b"".join(packed), dtype)
