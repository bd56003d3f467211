"""What the index holds for each file, in a form that is cheap to change, tabulate and save."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from patchword_core.arrays import Arrays, Bools, Floats, Ints
from patchword_core.library.index.row_items import NO_SOURCE, Items, RowItems, item_type
from patchword_core.library.index.word_numbers import NOT_ANNOTATED, WordNumbers
from patchword_core.library.index.word_table import WordTable
from patchword_core.library.naming import NamedLexicon
from patchword_core.library.words import PhotoWords, Settled
from patchword_core.store.catalog.results import ENTRY, Shortlist
from patchword_core.vocabulary.spelling import word_key

# A prediction's `word` is a slot: its place among the lexicons' words, laid end to end.
_PREDICTED = item_type(score="<f4")
_SETTLED = item_type(text="<i4", accepted="?", in_caption="?", decided="?", by_user="?")
# What a row has one of, and its value until it is read.
_COLUMNS: dict[str, Any] = {
    "offset": np.int32(NOT_ANNOTATED),
    "serial": np.int64(0),
    "doubt": np.float32(0),
    "presence": np.float32(1),
    "familiar": np.True_,
    "sampled": np.False_,
    "empty": np.False_,
    "done": np.False_,
    "verdicts": np.int64(0),
}
_FEW_ROWS = 5000


class _Suggestions(NamedTuple):
    generosity: float
    rows: Ints
    words: Ints
    scores: Floats


class IndexRows:
    """Each row's predicted and settled words, by their `numbers`."""

    def __init__(self, count: int, numbers: WordNumbers) -> None:
        self.numbers = numbers
        self._columns: Arrays = {name: np.full(count, blank) for name, blank in _COLUMNS.items()}
        self._predicted = RowItems(np.zeros(0, _PREDICTED), count)
        self._settled = RowItems(np.zeros(0, _SETTLED), count)
        self._stale = np.ones(count, bool)
        self._suggested: _Suggestions | None = None

    def save(self) -> Arrays:
        items = {"predicted": self._predicted.to_bytes(), "settled": self._settled.to_bytes()}
        return self._columns | items

    def restore(self, saved: Arrays, sources: Ints) -> None:
        """Restore a snapshot. Each row becomes its saved row in `sources`, unless NO_SOURCE."""
        for name, blank in _COLUMNS.items():
            self._columns[name] = np.where(sources == NO_SOURCE, blank, saved[name][sources])
        self._predicted = RowItems.of_bytes(saved["predicted"], _PREDICTED, sources)
        self._settled = RowItems.of_bytes(saved["settled"], _SETTLED, sources)

    def set(self, rows: Ints, found: Sequence[PhotoWords]) -> None:
        numbers, values, settled = self.numbers, [], list[tuple[Any, ...]]()
        offset_of, numbered = cache(numbers.offset_of), cache(self._numbered)
        for row, words in zip(rows.tolist(), found, strict=True):
            offset, short = offset_of(words.lexicon), words.shortlist
            own, verdicts = numbered(words.empty, *words.settled.values())
            values.append((offset, *short[:2], *short[3:], words.empty, words.done, verdicts))
            settled += [(row, *one) for one in own]
        for name, column in zip(_COLUMNS, zip(*values, strict=True), strict=True):
            self._columns[name][rows] = column
        packed = [words.shortlist.entries for words in found]
        entries = np.frombuffer(b"".join(packed), ENTRY)
        predicted = np.empty(len(entries), _PREDICTED)
        predicted["row"] = rows.repeat([len(each) // ENTRY.itemsize for each in packed])
        predicted["word"] = entries["word"] + self.offsets[predicted["row"]]
        predicted["score"] = entries["score"]
        # A word that was accepted unseen is still on its photo's shortlist.
        items, count = np.array(settled, _SETTLED), len(numbers.spellings)
        taken = items["row"].astype(np.int64) * count + items["word"]
        listed = predicted["row"].astype(np.int64) * count + numbers.slots.take(predicted["word"])
        self._predicted.replace(rows, predicted.compress(~np.isin(listed, taken)))
        self._settled.replace(rows, items)
        self._stale[rows] = True

    def bare(self, rows: Ints) -> Bools:
        """Which of the rows take suggestions, and have no settled word."""
        return np.asarray(self.open[rows] & (self._settled.counts[rows] == 0))

    def accept_listed(self, rows: Ints, guess: Settled) -> tuple[Ints, Floats]:
        """Settle a word in those `bare` rows that list it. Returns them, and its scores there."""
        (own,), verdicts = self._numbered(False, guess)
        at, _, scores = self.shortlisted(rows, own[:1])
        items = self._predicted.of(rows := rows[at])[1]
        self._predicted.replace(rows, items.compress(self.numbers.slots[items["word"]] != own[0]))
        settled = np.array([(0, *own)], _SETTLED).repeat(len(rows))
        settled["row"] = rows
        self._settled.replace(rows, settled)
        self._columns["verdicts"][rows], self._stale[rows] = verdicts, True
        return rows, scores

    def get(self, row: int) -> PhotoWords:
        offset, serial, doubt, *_, empty, done, _ = (self._columns[n].item(row) for n in _COLUMNS)
        predicted = self._predicted.at(row)
        entries = np.empty(len(predicted), ENTRY)
        entries["word"], entries["score"] = predicted["word"] - offset, predicted["score"]
        texts = self.numbers.texts
        settled = {
            word_key(texts[text]): Settled(texts[text], *rest)
            for _, _, text, *rest in self._settled.at(row).tolist()
        }
        shortlist = Shortlist(serial, doubt, entries.tobytes())
        return PhotoWords(settled, self.numbers.lexicons.get(offset), shortlist, None, empty, done)

    def respell(self, words: Mapping[int, str]) -> None:
        """Give these words one spelling in every row."""
        for word, spelling in words.items():
            self._settled.set_where(word, "text", self.numbers.text(spelling))

    def follow_spellings(self) -> None:
        """Respell each word whose spelling no row has any longer."""
        settled, words = self._settled.all(), np.full(len(self.numbers.texts), -1)
        words[settled["text"]] = settled["word"]
        self.numbers.spell_as({at: word for at, word in enumerate(words.tolist()) if word >= 0})

    def rows_with(self, words: Sequence[int]) -> Ints:
        """The rows where any of the words is settled, or could be suggested by a prediction."""
        listed = self._predicted.having(self.numbers.slot_columns(words) >= 0)["row"]
        return np.concatenate([listed, self.settled_items(words)["row"]])

    @property
    def offsets(self) -> Ints:
        """Where each row's lexicon starts among the slots, or NOT_ANNOTATED."""
        return self._columns["offset"]

    @property
    def empty(self) -> Bools:
        return self._columns["empty"]

    @property
    def open(self) -> Bools:
        """The rows that take suggestions."""
        return np.asarray(~(self.empty | self._columns["done"]))

    @property
    def latest_offset(self) -> int:
        serials = self._columns["serial"]
        return int(self.offsets[serials.argmax()]) if serials.any() else NOT_ANNOTATED

    def latest_lexicon(self) -> NamedLexicon | None:
        return self.numbers.lexicons.get(self.latest_offset)

    def settled_items(self, words: Sequence[int]) -> Items:
        """Where the words are settled: each item's `row` and `word`, and if it is `accepted`."""
        return self._settled.having(self.numbers.columns(words) >= 0)

    def settled(self, rows: Ints, words: Sequence[int]) -> tuple[Ints, Ints]:
        """Each settled pair's places in `rows` and in `words`."""
        return self._pairs(self._settled, rows, self.numbers.columns(words))[:2]

    def shortlisted(self, rows: Ints, words: Sequence[int]) -> tuple[Ints, Ints, Floats]:
        """Each predicted pair's places in `rows` and in `words`, and its score."""
        at, columns, items = self._pairs(self._predicted, rows, self.numbers.slot_columns(words))
        return at, columns, items["score"]

    def thresholds(self, rows: Ints, words: Sequence[int]) -> tuple[Floats, Ints]:
        """A table (models, words), NaN where a model lacks the word, and each row's line in it."""
        lines = np.searchsorted([NOT_ANNOTATED, *self.numbers.lexicons], self.offsets[rows])
        return self.numbers.thresholds(words), lines

    def tabulate(self, generosity: float) -> WordTable:
        suggested, columns = self._suggestions(generosity), self._columns
        settled, latest = self._settled.all(), self.latest_lexicon()
        rows, words = (settled[field][settled["accepted"]] for field in ("row", "word"))
        live = set(np.flatnonzero(np.bincount(words)).tolist())
        for offset in self.used_offsets():
            live.update(self.numbers.of_lexicon(offset))
        return WordTable(
            spellings={number: self.numbers.spellings[number] for number in live},
            kinds=self.numbers.kinds(),
            suggested_rows=suggested.rows,
            suggested_words=suggested.words,
            suggested_scores=suggested.scores,
            accepted_rows=rows,
            accepted_words=words,
            annotated=self.offsets != NOT_ANNOTATED,
            settled=~self.open | (self._settled.counts > 0),
            lexicon=latest.named if latest else None,
            **{
                name: columns[name].copy()
                for name in ("verdicts", "doubt", "empty", "presence", "familiar", "sampled")
            },
        )

    def used_offsets(self) -> list[int]:
        return [offset for offset in self.numbers.lexicons if (self.offsets == offset).any()]

    def _numbered(self, empty: bool, *settled: Settled) -> tuple[list[tuple[Any, ...]], int]:
        """A row's settled items, without the row, and its `verdicts`."""
        own = [
            (self.numbers.number(word), self.numbers.text(word), *rest) for word, *rest in settled
        ]
        return own, hash((frozenset([(one[0], one[2]) for one in own]), empty))

    def _suggestions(self, generosity: float) -> _Suggestions:
        """The suggestions. Only changed rows are chosen again, unless the generosity changed."""
        kept = self._suggested
        if kept is not None and kept.generosity != generosity:
            kept = None
        items = (
            self._predicted.of(np.flatnonzero(self._stale))[1] if kept else self._predicted.all()
        )
        thresholds = self.numbers.slot_thresholds(generosity)
        items = items.take(np.flatnonzero(items["score"] >= thresholds.take(items["word"])))
        parts = [items["row"].copy(), self.numbers.slots.take(items["word"]), items["score"].copy()]
        if kept:
            current = ~self._stale.take(kept.rows)
            parts = [np.r_[old[current], new] for old, new in zip(kept[1:], parts, strict=True)]
        self._suggested = _Suggestions(generosity, *parts)
        self._stale[:] = False
        return self._suggested

    def _pairs(self, lists: RowItems, rows: Ints, columns: Ints) -> tuple[Ints, Ints, Any]:
        """The items of these rows and words, looked up by row if those are few, else by word."""
        if len(rows) <= _FEW_ROWS:
            at, items = lists.of(rows)
        else:
            places = np.full(len(self._stale), -1, np.int32)
            places[rows] = np.arange(len(rows))
            items = lists.having(columns >= 0)
            at = places.take(items["row"])
        found = columns.take(items["word"])
        kept = np.flatnonzero((at >= 0) & (found >= 0))
        return at[kept], found[kept], items.take(kept)
