"""The names that the user gives to words, and the other choices about them.

A *word* is what a caption spells or a decision refers to. Its *name* is what is shown, searched,
exported and learned. No choice changes a word, so each can always be taken back.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from patchword_core.vocabulary.hierarchy import lineage
from patchword_core.vocabulary.kinds import Kind
from patchword_core.vocabulary.spelling import word_key


class WordChoice(NamedTuple):
    """All that is chosen about one word. `removed` is the step at which it was removed.

    `kind` is the user's choice. It outweighs `judged`, which is all that training may set.
    """

    word: str
    name: str | None = None
    left_out: bool = False
    removed: float | None = None
    never_suggested: bool = False
    kind: Kind | None = None
    judged: Kind | None = None

    def changes(self, earlier: "WordChoice") -> dict[str, Any]:
        """The parts in which this choice differs from an earlier one, by their names."""
        parts = zip(self._fields[1:], self[1:], earlier[1:], strict=True)
        return {part: value for part, value, was in parts if value != was}


@dataclass(frozen=True)
class WordChoices:
    """Words to leave out of training, to rename, to remove and never to suggest, and their kinds.

    Words with one name are merged. `removed` has the step of each removal.
    """

    left_out: tuple[str, ...] = ()
    renamed: Mapping[str, str] = field(default_factory=dict)
    removed: Mapping[str, float] = field(default_factory=dict)
    never_suggested: tuple[str, ...] = ()
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    judged: Mapping[str, Kind] = field(default_factory=dict)

    @classmethod
    def of(cls, choices: Iterable[WordChoice]) -> "WordChoices":
        """Gather choices. A later one about a word replaces an earlier one."""
        latest = {word_key(one.word): one for one in choices}.values()
        return cls(
            tuple(one.word for one in latest if one.left_out),
            {one.word: one.name for one in latest if one.name is not None},
            {one.word: one.removed for one in latest if one.removed is not None},
            tuple(one.word for one in latest if one.never_suggested),
            {one.word: one.kind for one in latest if one.kind},
            {one.word: one.judged for one in latest if one.judged},
        )

    def __len__(self) -> int:
        """The number of words about which the user has chosen something."""
        return len(replace(self, judged={}).by_word())

    def by_word(self) -> dict[str, WordChoice]:
        """Each word's choice, by the word's key."""
        found: dict[str, WordChoice] = {}
        parts: dict[str, Mapping[str, object]] = {
            "name": self.renamed,
            "left_out": dict.fromkeys(self.left_out, True),
            "removed": self.removed,
            "never_suggested": dict.fromkeys(self.never_suggested, True),
            "kind": self.kinds,
            "judged": self.judged,
        }
        for part, values in parts.items():
            for word, value in values.items():
                so_far = found.get(word_key(word), WordChoice(word))
                found[word_key(word)] = WordChoice(**{**so_far._asdict(), part: value})
        return found

    def changed(self, choices: Iterable[WordChoice]) -> "WordChoices":
        return WordChoices.of([*self.by_word().values(), *choices])

    def differences(self, earlier: "WordChoices") -> list[WordChoice]:
        """The choices that turn `earlier` into these."""
        old, new = earlier.by_word(), self.by_word()
        dropped = [WordChoice(one.word) for key, one in old.items() if key not in new]
        return dropped + [
            one for key, one in new.items() if key not in old or one[1:] != old[key][1:]
        ]


NO_CHOICES = WordChoices()


class Renames:
    """The way from words to names and back. Renames do not chain: a→b with b→c keeps both."""

    def __init__(self, *layers: Mapping[str, str], hiding: WordChoices = NO_CHOICES) -> None:
        """Combine layers of renames, of which the later wins. `hiding` are the folder's choices."""
        pairs = {word_key(word): (word, name) for layer in layers for word, name in layer.items()}
        spellings = {word_key(name): name for _, name in pairs.values()}
        self._names = spellings | {key: spellings[word_key(new)] for key, (_, new) in pairs.items()}
        self._words: dict[str, list[str]] = {}
        for word, name in pairs.values():
            if word_key(word) != word_key(name):
                self._words.setdefault(word_key(name), []).append(word)
        self._own = {word_key(each) for pair in hiding.renamed.items() for each in pair}
        self._removed = {word_key(word): when for word, when in hiding.removed.items()}
        self._never_suggested = {word_key(self.name(word)) for word in hiding.never_suggested}
        self._kinds, self._judged = map(self._by_name, (hiding.kinds, hiding.judged))

    @classmethod
    def of(cls, choices: WordChoices) -> "Renames":
        return cls(choices.renamed, hiding=choices)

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

    def words_decided(self, name: str, accepted: bool) -> list[str]:
        """The words that a decision on a name is about: one to accept it, and all to reject it."""
        word = self.word(name)
        return [word] if accepted else [*dict.fromkeys([word, *self.words(name)])]

    def is_own(self, word: str) -> bool:
        """Whether the folder has chosen the word's name, and not just a model."""
        return word_key(word) in self._own

    def removal(self, word: str) -> float | None:
        """The step at which the word was removed, if it was."""
        return self._removed.get(word_key(word)) if self._removed else None

    def is_removed(self, word: str, decided: float = 0.0) -> bool:
        """Whether the word was removed, at or after the step at which it was `decided`."""
        return bool(self._removed) and self._removed.get(word_key(word), -1) >= decided

    def is_never_suggested(self, name: str) -> bool:
        return word_key(name) in self._never_suggested

    def chosen_kind(self, name: str) -> Kind | None:
        """The kind that the user has given the name, or else its nearest parent."""
        above = reversed(lineage(word_key(name))) if self._kinds else ()
        return next(filter(None, map(self._kinds.get, above)), None)

    def kind(self, name: str) -> Kind | None:
        """The name's kind, if the user or training has given it one."""
        return self.chosen_kind(name) or self._judged.get(word_key(name))

    def is_subject(self, name: str) -> bool:
        return self.kind(name) in (None, "subject")

    def suggests(self, name: str) -> bool:
        """Whether the name may be learned and suggested by its looks."""
        return not self.is_never_suggested(name) and self.is_subject(name)

    def _by_name(self, kinds: Mapping[str, Kind]) -> dict[str, Kind]:
        """Kinds by the keys of their words' names. Of merged words, the name's own one counts."""
        words = sorted(kinds, key=lambda word: word_key(self.name(word)) == word_key(word))
        return {word_key(self.name(word)): kinds[word] for word in words}


NO_RENAMES = Renames()
