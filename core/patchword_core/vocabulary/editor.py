"""Leaving out, renaming and merging the words of some photos."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from patchword_core.vocabulary.kinds import Kind
from patchword_core.vocabulary.renames import Renames, WordChoices
from patchword_core.vocabulary.spelling import word_key


@dataclass(eq=False)
class WordEntry:
    """One word, made of the captions' `originals`. `photos` holds their numbers."""

    word: str
    originals: list[str]
    photos: set[int]
    included: bool


class WordEditor:
    """Word choices as the user makes them. Those about words that these photos lack are kept.

    Words that are removed or never suggested are not learned, and so not listed.
    """

    def __init__(self, photos_words: Iterable[Iterable[str]], choices: WordChoices) -> None:
        self._given = choices
        unlisted = set(map(word_key, (*choices.removed, *choices.never_suggested)))
        self._left_out = {word_key(word): word for word in choices.left_out}
        self._renamed = {word_key(old): (old, new) for old, new in choices.renamed.items()}
        by_spelling: dict[str, set[int]] = {}
        for number, words in enumerate(photos_words):
            for word in words:
                if word_key(word) not in unlisted:
                    by_spelling.setdefault(word, set()).add(number)
        self._found: dict[str, tuple[str, set[int]]] = {}
        for word, photos in sorted(by_spelling.items(), key=lambda item: -len(item[1])):
            self._found.setdefault(word_key(word), (word, set()))[1].update(photos)
        self.entries = self._gather()

    def choices(self) -> WordChoices:
        left_out, renamed = tuple(self._left_out.values()), dict(self._renamed.values())
        return replace(self._given, left_out=left_out, renamed=renamed)

    def include(self, entries: Iterable[WordEntry], included: bool) -> None:
        for entry in entries:
            for original in entry.originals:
                if included:
                    self._left_out.pop(word_key(original), None)
                else:
                    self._left_out[word_key(original)] = original
            entry.included = included

    def rename(self, entries: Sequence[WordEntry], name: str) -> None:
        """Rename a word.

        Any word that already has the name is merged in, and takes this spelling.
        """
        key = word_key(name)
        merged = [*entries, *(entry for entry in self.entries if word_key(entry.word) == key)]
        self.include(merged, True)
        for original in (original for entry in merged for original in entry.originals):
            if original == name:
                self._renamed.pop(key, None)
            else:
                self._renamed[word_key(original)] = (original, name)
        self.entries = self._gather()

    def set_kind(self, name: str, kind: Kind) -> None:
        behind = Renames(self.choices().renamed).words(name)
        kinds = {**self._given.kinds, **dict.fromkeys(behind, kind)}
        self._given = replace(self._given, kinds=kinds)

    def restore(self, entries: Iterable[WordEntry]) -> None:
        """Take back renames and merges."""
        for entry in entries:
            for original in entry.originals:
                self._renamed.pop(word_key(original), None)
        self.entries = self._gather()

    def _gather(self) -> list[WordEntry]:
        entries: dict[tuple[str, bool], WordEntry] = {}
        for key, (original, photos) in self._found.items():
            _, word = self._renamed.get(key, (original, original))
            included = key not in self._left_out
            entry = entries.setdefault(
                (word_key(word), included), WordEntry(word, [], set(), included)
            )
            entry.originals.append(original)
            entry.photos |= photos
        return list(entries.values())
