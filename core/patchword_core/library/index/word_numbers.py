"""A number for each of a folder's words, across its lexicons, captions and decisions."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from patchword_core.arrays import Floats, Ints
from patchword_core.library.index.relabelling import Relabelling
from patchword_core.library.naming import NamedLexicon
from patchword_core.vocabulary.kinds import Kind, hinted_kind
from patchword_core.vocabulary.renames import Renames
from patchword_core.vocabulary.spelling import word_key

NOT_ANNOTATED = -1


class WordNumbers:
    """Spellings with one key are one word. `texts` numbers the spellings themselves.

    The `lexicons`' words, laid end to end, are the `slots`, and a lexicon goes by its first slot.
    """

    def __init__(self, renames: Renames) -> None:
        self.renames = renames
        self.spellings: list[str] = []
        self.texts: list[str] = []
        self.lexicons: dict[int, NamedLexicon] = {}
        self.slots: Ints = np.zeros(0, np.int32)
        self._numbers: dict[str, int] = {}
        self._text_numbers: dict[str, int] = {}
        self._offsets: dict[NamedLexicon, int] = {}
        self._kinds: list[Kind | None] = []
        # The words of no known kind that have been given to whole outings.
        self.outings: set[int] = set()

    def save(self) -> list[Any]:
        """The numbering as plain JSON values, for `restore`."""
        return [self.spellings, self.texts, self._numbers]

    def restore(self, saved: list[Any], lexicons: Sequence[NamedLexicon]) -> None:
        self.spellings, self.texts, self._numbers = saved
        self._text_numbers = {text: at for at, text in enumerate(self.texts)}
        for lexicon in lexicons:
            self.offset_of(lexicon)

    def number(self, word: str) -> int:
        number = self._numbers.setdefault(word_key(word), len(self.spellings))
        if number == len(self.spellings):
            self.spellings.append(word)
        return number

    def text(self, spelling: str) -> int:
        number = self._text_numbers.setdefault(spelling, len(self.texts))
        if number == len(self.texts):
            self.texts.append(spelling)
        return number

    def offset_of(self, lexicon: NamedLexicon | None) -> int:
        if lexicon is None:
            return NOT_ANNOTATED
        if lexicon not in self._offsets:
            self._offsets[lexicon], self.lexicons[len(self.slots)] = len(self.slots), lexicon
            numbers = np.fromiter(map(self.number, lexicon.named.words), np.int32)
            for number, word in zip(numbers.tolist(), lexicon.named.words, strict=True):
                self.spellings[number] = word
            self.slots, self._kinds = np.concatenate([self.slots, numbers]), []
        return self._offsets[lexicon]

    def kinds(self) -> list[Kind]:
        return [
            kind or ("event" if word in self.outings else "subject")
            for word, kind in enumerate(self.known_kinds())
        ]

    def known_kinds(self) -> list[Kind | None]:
        """Each word's kind, if the user, a training, a model that has it or its name tells."""
        if new := self.spellings[len(self._kinds) :]:
            predicted = {self.spellings[number] for number in self.slots.tolist()}
            hints: Iterable[Kind | None] = (
                "subject" if name in predicted else hinted_kind(name) for name in new
            )
            self._kinds = self._kinds + [
                self.renames.kind(name) or hint for name, hint in zip(new, hints, strict=True)
            ]
        return self._kinds

    def of_lexicon(self, offset: int) -> list[int]:
        """The numbers of a lexicon's words, less the removed ones."""
        slots = [offset + positions[0] for positions in self.lexicons[offset].positions.values()]
        return list(self.slots[slots].tolist())

    def spell_as(self, used: Mapping[int, int]) -> None:
        """Respell the words whose spelling is out of use.

        `used` has the word of each text that is in use. A lexicon's spelling always stands.
        """
        texts, fixed = {self.texts[text] for text in used}, set(self.slots.tolist())
        for text, word in used.items():
            if word not in fixed and self.spellings[word] not in texts:
                self.spellings[word] = self.texts[text]

    def relabel(self, relabelling: Relabelling, renames: Renames) -> dict[int, str]:
        """Rename words, which keep their numbers. Returns those that were renamed."""
        self.renames, names = renames, relabelling.names
        moving = {self._numbers.pop(key): names[key] for key in names.keys() & self._numbers}
        for number, name in moving.items():
            self._numbers[word_key(name)], self.spellings[number] = number, name
        for name in relabelling.arriving:
            self.spellings[self.number(name)] = name
        self.lexicons = {at: relabelling.lexicons[old] for at, old in self.lexicons.items()}
        self._offsets = {lexicon: offset for offset, lexicon in self.lexicons.items()}
        every = (word for lexicon in self.lexicons.values() for word in lexicon.named.words)
        self.slots, self._kinds = np.fromiter(map(self.number, every), np.int32), []
        return moving

    def columns(self, words: Sequence[int]) -> Ints:
        """Where each word stands in `words`, or -1."""
        columns = np.full(len(self.spellings), -1, np.int32)
        columns[list(words)] = np.arange(len(words))
        return columns

    def slot_columns(self, words: Sequence[int]) -> Ints:
        return self.columns(words).take(self.slots)

    def slot_thresholds(self, generosity: float) -> Floats:
        return np.concatenate([[], *(one.thresholds_at(generosity) for one in self._offsets)])

    def thresholds(self, words: Sequence[int]) -> Floats:
        """The thresholds (1 + lexicons, words): NaN in line 0, and where a lexicon lacks a word."""
        table = np.full((1 + len(self.lexicons), len(words)), np.nan, np.float32)
        columns = self.slot_columns(words)
        for line, (offset, lexicon) in zip(table[1:], self.lexicons.items(), strict=True):
            own = columns[offset : offset + len(lexicon.named.words)]
            np.fmin.at(line, own[own >= 0], lexicon.named.thresholds[own >= 0])
        return table
