"""The words that training would learn, as the user leaves out, renames and merges. No Qt."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from patchword_core.model.options import WordChoices
from patchword_core.training.examples import Example
from patchword_core.vocabulary.spelling import word_key


@dataclass(eq=False)
class Entry:
    """One word, made of the captions' `originals`. `photos` indexes the examples."""

    word: str
    originals: list[str]
    photos: set[int]
    included: bool


class Vocabulary:
    """Choices about words that these photos lack are carried along untouched."""

    def __init__(self, examples: Sequence[Example], choices: WordChoices) -> None:
        self.examples = examples
        self._left_out = {word_key(word): word for word in choices.left_out}
        self._renamed = {word_key(old): (old, new) for old, new in choices.renamed.items()}
        by_spelling: dict[str, set[int]] = {}
        for number, example in enumerate(examples):
            for word in example.words:
                by_spelling.setdefault(word, set()).add(number)
        self._found: dict[str, tuple[str, set[int]]] = {}
        for word, photos in sorted(by_spelling.items(), key=lambda item: -len(item[1])):
            self._found.setdefault(word_key(word), (word, set()))[1].update(photos)
        self.entries = self._gather()

    def choices(self) -> WordChoices:
        return WordChoices(tuple(self._left_out.values()), dict(self._renamed.values()))

    def include(self, entries: Iterable[Entry], included: bool) -> None:
        for entry in entries:
            for original in entry.originals:
                if included:
                    self._left_out.pop(word_key(original), None)
                else:
                    self._left_out[word_key(original)] = original
            entry.included = included

    def rename(self, entries: Sequence[Entry], name: str) -> None:
        """Any word that already has this name is merged in, and takes this spelling."""
        key = word_key(name)
        merged = [*entries, *(entry for entry in self.entries if word_key(entry.word) == key)]
        self.include(merged, True)
        for original in (original for entry in merged for original in entry.originals):
            if original == name:
                self._renamed.pop(key, None)
            else:
                self._renamed[word_key(original)] = (original, name)
        self.entries = self._gather()

    def restore(self, entries: Iterable[Entry]) -> None:
        """Take back renames and merges."""
        for entry in entries:
            for original in entry.originals:
                self._renamed.pop(word_key(original), None)
        self.entries = self._gather()

    def _gather(self) -> list[Entry]:
        entries: dict[tuple[str, bool], Entry] = {}
        for key, (original, photos) in self._found.items():
            _, word = self._renamed.get(key, (original, original))
            included = key not in self._left_out
            entry = entries.setdefault((word_key(word), included), Entry(word, [], set(), included))
            entry.originals.append(original)
            entry.photos |= photos
        return list(entries.values())
