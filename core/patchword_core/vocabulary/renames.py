"""The names that the user gives to words.

A *word* is what a caption spells or a decision refers to. Its *name* is what is shown, searched,
exported and learned. Renaming changes no word, so it can always be taken back.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from patchword_core.vocabulary.spelling import word_key


@dataclass(frozen=True)
class WordChoices:
    """Words to leave out of training, and words' names. Words with one name are merged."""

    left_out: tuple[str, ...] = ()
    renamed: Mapping[str, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(set(map(word_key, (*self.left_out, *self.renamed))))


class Renames:
    """From words to names and back. Renames do not chain: ship→boat, boat→dinghy keeps both."""

    def __init__(self, *layers: Mapping[str, str]) -> None:
        """A later layer outweighs an earlier one."""
        pairs = {word_key(word): (word, name) for layer in layers for word, name in layer.items()}
        spellings = {word_key(name): name for _, name in pairs.values()}
        self._names = spellings | {key: spellings[word_key(new)] for key, (_, new) in pairs.items()}
        self._words: dict[str, list[str]] = {}
        for word, name in pairs.values():
            if word_key(word) != word_key(name):
                self._words.setdefault(word_key(name), []).append(word)

    def name(self, word: str) -> str:
        return self._names.get(word_key(word), word)

    def word(self, name: str) -> str:
        """The word that a name stands for: itself, unless it has passed to another word."""
        others = self._words.get(word_key(name))
        return others[0] if others and word_key(self.name(name)) != word_key(name) else name

    def words(self, typed: str) -> list[str]:
        """All the words that share a name, `word` first. A former name still finds them."""
        name = self.name(self.word(typed))
        return list(dict.fromkeys([self.word(name), *self._words.get(word_key(name), ())]))


NO_RENAMES = Renames()
