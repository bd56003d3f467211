"""What the index holds for each file, in a form that is cheap both to change and to tabulate."""

from array import array
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.catalog.results import ENTRY, Shortlist
from patchword_core.library.naming import NamedLexicon
from patchword_core.library.relabelling import Relabelling
from patchword_core.library.word_table import WordTable
from patchword_core.library.words import PhotoWords, Settled
from patchword_core.vocabulary.renames import Renames
from patchword_core.vocabulary.spelling import word_key

_NOT_ANNOTATED = -1
_FEW_WORDS, _FEW_ROWS = 20, 5000


class _Suggestions(NamedTuple):
    generosity: float
    rows: Ints
    words: Ints
    scores: Floats


class IndexRows:
    """Each row's words, numbered by key across a folder's lexicons, captions and decisions."""

    def __init__(self, count: int, renames: Renames) -> None:
        self.renames = renames
        self._numbers: dict[str, int] = {}
        self._spellings: list[str] = []
        # The lexicons' words, laid end to end, and where each lexicon starts.
        self._lexicon_words: list[int] = []
        self._lexicons: dict[int, NamedLexicon] = {}
        self._offsets: dict[NamedLexicon, int] = {}
        self._offset = np.full(count, _NOT_ANNOTATED, np.int32)
        self._serial = np.zeros(count, np.int64)
        self._verdicts = np.zeros(count, np.int64)
        self._doubt = np.zeros(count, np.float32)
        self._presence = np.ones(count, np.float32)
        self._familiar = np.ones(count, bool)
        self._sampled, self.empty, self._done = np.zeros((3, count), bool)
        self._entries = [b""] * count
        self._accepted = [b""] * count
        self._settled: dict[int, Mapping[int, Settled]] = {}
        self._relabelled: set[int] = set()
        self._settled_rows: defaultdict[int, set[int]] = defaultdict(set)
        self._stale = np.ones(count, bool)
        self._changed = np.ones(count, bool)
        none = np.zeros(0, np.int32)
        self._laid_out: tuple[Ints, Ints, Floats] = none, none, np.zeros(0, np.float32)
        self._suggested = _Suggestions(0.0, none, none, np.zeros(0, np.float32))

    def set(self, row: int, words: PhotoWords) -> None:
        self._offset[row] = self._offset_of(words.lexicon) if words.lexicon else _NOT_ANNOTATED
        self._serial[row], self._doubt[row], self._entries[row] = words.shortlist[:3]
        self._presence[row], self._familiar[row], self._sampled[row] = words.shortlist[3:]
        self.empty[row], self._done[row] = words.empty, words.done
        self._stale[row] = self._changed[row] = True
        settled = {self.number(one.word): one for one in words.settled.values()}
        verdicts = frozenset((word, one.accepted) for word, one in settled.items())
        self._verdicts[row] = hash((verdicts, words.empty))
        accepted = [word for word, one in settled.items() if one.accepted]
        self._accepted[row] = array("i", accepted).tobytes()
        for word in self._settled.pop(row, ()):
            self._settled_rows[word].discard(row)
        for word in settled:
            self._settled_rows[word].add(row)
        if settled:
            self._settled[row] = settled

    def relabel(self, relabelling: Relabelling, renames: Renames) -> None:
        """Words keep their numbers under their new names, so no row has to change.

        The rows of the names that are to be `reread` must be set again afterwards.
        """
        self.renames, names = renames, relabelling.names
        moving = {self._numbers.pop(key): names[key] for key in names.keys() & self._numbers}
        for number, name in moving.items():
            self._numbers[word_key(name)], self._spellings[number] = number, name
        self._relabelled.update(moving)
        self._lexicons = {at: relabelling.lexicons[old] for at, old in self._lexicons.items()}
        self._offsets = {lexicon: offset for offset, lexicon in self._lexicons.items()}
        for name in relabelling.reread.values():
            self._spellings[self.number(name)] = name
        every = (lexicon.named.words for lexicon in self._lexicons.values())
        self._lexicon_words = [self.number(word) for words in every for word in words]

    def rows_with(self, words: Sequence[int]) -> list[int]:
        """Those where any of the words is settled, or could be suggested by a prediction."""
        listed = self.shortlisted(np.arange(len(self._entries)), words)[0].tolist() if words else []
        return [*listed, *(row for word in words for row in self._settled_rows[word])]

    def get(self, row: int) -> PhotoWords:
        shortlist = Shortlist(int(self._serial[row]), float(self._doubt[row]), self._entries[row])
        lexicon = self._lexicons.get(int(self._offset[row]))
        empty, done = bool(self.empty[row]), bool(self._done[row])
        found = (
            one._replace(word=self._spellings[word]) if word in self._relabelled else one
            for word, one in self._settled.get(row, {}).items()
        )
        settled = {word_key(one.word): one for one in found}
        return PhotoWords(settled, lexicon, shortlist, None, empty, done)

    @property
    def open(self) -> Bools:
        """The rows that take suggestions."""
        return ~(self.empty | self._done)

    @property
    def word_count(self) -> int:
        return len(self._spellings)

    def spelling(self, word: int) -> str:
        return self._spellings[word]

    def settled_rows(self, word: int) -> list[int]:
        return list(self._settled_rows[word])

    def settled(self, rows: Ints, words: Sequence[int]) -> tuple[Ints, Ints]:
        """Each settled pair's places in `rows`, which rise, and in `words`."""
        columns = {word: column for column, word in enumerate(words)}
        if len(words) <= _FEW_WORDS:
            pairs = [(row, at) for word, at in columns.items() for row in self._settled_rows[word]]
        else:
            pairs = [
                (row, columns[word])
                for row in self._settled.keys() & rows.tolist()
                for word in self._settled[row]
                if word in columns
            ]
        settled, at = np.array(pairs, int).reshape(-1, 2).T
        among = np.isin(settled, rows)
        return rows.searchsorted(settled[among]), at[among]

    def shortlisted(self, rows: Ints, words: Sequence[int]) -> tuple[Ints, Ints, Floats]:
        """Each predicted pair's places in `rows` and in `words`, and its score."""
        columns = self._columns(words)
        if len(rows) <= _FEW_ROWS:
            at, slots, scores = self._shortlists(rows)
        else:
            # Laying all rows' shortlists end to end takes longer than all the rest of a lesson.
            if self._changed.sum() > _FEW_ROWS:
                self._laid_out = self._shortlists(np.arange(len(self._entries)))
                self._changed[:] = False
            places = np.full(len(self._entries), -1, np.int32)
            places[rows] = np.arange(len(rows))
            old_rows, slots, scores = self._laid_out
            kept = np.flatnonzero((columns >= 0).take(slots))
            kept = kept[(places >= 0)[old_rows[kept]] & ~self._changed[old_rows[kept]]]
            fresh = rows[self._changed[rows]]
            at, new_slots, new_scores = self._shortlists(fresh)
            at = places[np.concatenate([old_rows[kept], fresh[at]])]
            slots, scores = np.r_[slots[kept], new_slots], np.r_[scores[kept], new_scores]
        wanted = np.flatnonzero(columns[slots] >= 0)
        return at[wanted], columns[slots[wanted]], scores[wanted]

    def thresholds(self, rows: Ints, words: Sequence[int]) -> tuple[Floats, Ints]:
        """A table (models, words), NaN where a model lacks the word, and each row's line in it."""
        offsets, columns = [_NOT_ANNOTATED, *self._lexicons], self._columns(words)
        table = np.full((len(offsets), len(words)), np.nan, np.float32)
        for line, (offset, lexicon) in zip(table[1:], self._lexicons.items(), strict=True):
            own = columns[offset : offset + len(lexicon.named.words)]
            np.fmin.at(line, own[own >= 0], lexicon.named.thresholds[own >= 0])
        return table, np.searchsorted(offsets, self._offset[rows])

    def trained_on(self, word: int) -> int | None:
        """The word's training photos in the latest run's model, or None if that lacks it."""
        lexicon = self.latest_lexicon()
        positions = lexicon and lexicon.positions.get(word_key(self._spellings[word]))
        return int(lexicon.named.counts[positions].sum()) if lexicon and positions else None

    def tabulate(self, generosity: float) -> WordTable:
        suggested = self._suggestions(generosity)
        accepted_rows, accepted = _flattened(self._accepted, np.dtype(np.intc))
        live = set(np.flatnonzero(np.bincount(accepted)).tolist())
        for offset in np.unique(self._offset[self._offset != _NOT_ANNOTATED]).tolist():
            kept = self._lexicons[offset].positions.values()
            live.update(self._lexicon_words[offset + positions[0]] for positions in kept)
        settled = self.empty | self._done
        settled[list(self._settled)] = True
        latest = self.latest_lexicon()
        return WordTable(
            spellings={number: self._spellings[number] for number in live},
            suggested_rows=suggested.rows,
            suggested_words=suggested.words,
            suggested_scores=suggested.scores,
            accepted_rows=accepted_rows,
            accepted_words=accepted,
            annotated=self._offset != _NOT_ANNOTATED,
            settled=settled,
            verdicts=self._verdicts.copy(),
            doubt=self._doubt.copy(),
            empty=self.empty.copy(),
            presence=self._presence.copy(),
            familiar=self._familiar.copy(),
            sampled=self._sampled.copy(),
            lexicon=latest.named if latest else None,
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
        thresholds = [known.thresholds_at(generosity) for known in self._offsets]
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

    def number(self, word: str) -> int:
        number = self._numbers.setdefault(word_key(word), len(self._spellings))
        if number == len(self._spellings):
            self._spellings.append(word)
        return number

    def latest_lexicon(self) -> NamedLexicon | None:
        return self._lexicons[self._offset[self._serial.argmax()]] if self._serial.any() else None

    def _shortlists(self, rows: Ints) -> tuple[Ints, Ints, Floats]:
        """Each entry's place in `rows`, its place among the lexicons' words, and its score."""
        at, entries = _flattened([self._entries[row] for row in rows.tolist()], ENTRY)
        slots = self._offset[rows][at] + entries["word"].astype(np.int32)
        return at, slots, entries["score"].copy()

    def _columns(self, words: Sequence[int]) -> Ints:
        """Where each of the lexicons' words stands in `words`, or -1."""
        columns = np.full(self.word_count, -1, np.int32)
        columns[list(words)] = np.arange(len(words))
        return columns[self._lexicon_words]

    def _offset_of(self, lexicon: NamedLexicon) -> int:
        if lexicon not in self._offsets:
            offset = self._offsets[lexicon] = len(self._lexicon_words)
            self._lexicons[offset] = lexicon
            for word in lexicon.named.words:
                self._lexicon_words.append(self.number(word))
                self._spellings[self._lexicon_words[-1]] = word
        return self._offsets[lexicon]


def _flattened(packed: Sequence[bytes], dtype: np.dtype[Any]) -> tuple[Ints, NDArray[Any]]:
    """All the rows' items end to end, after the row that each came from."""
    counts = np.fromiter(map(len, packed), np.int64, len(packed)) // dtype.itemsize
    rows = np.repeat(np.arange(len(packed), dtype=np.int32), counts)
    return rows, np.frombuffer(b"".join(packed), dtype)
