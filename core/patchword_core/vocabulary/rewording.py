"""Renaming, merging, moving and removing names, as choices about the words behind them."""

from collections.abc import Iterable, Mapping
from typing import Any

from patchword_core.errors import PatchwordError
from patchword_core.vocabulary.hierarchy import checked_name, is_within, moved, under
from patchword_core.vocabulary.kinds import Kind
from patchword_core.vocabulary.matching import existing, meant, near_matches, quoted
from patchword_core.vocabulary.renames import Renames, WordChoice, WordChoices
from patchword_core.vocabulary.spelling import checked_word, missing_words, word_key


class Rewording:
    """A folder's `choices`, as one change after another leaves them. Nothing is saved here.

    `words` are all that the folder uses, and `trained` the renames that its model came with.
    A removal is made at `step`. Whatever is done to a name is done to the names below it too.
    """

    def __init__(
        self, choices: WordChoices, words: Iterable[str], trained: Mapping[str, str], step: float
    ) -> None:
        self._step = step
        self._words, self._trained = {word_key(word): word for word in words}, trained
        self._take(choices)

    @property
    def names(self) -> list[str]:
        return list(self._behind)

    def find(self, typed: str) -> str:
        """The name or the parent that the user means, by its last levels if those tell."""
        if found := meant(typed, self._behind):
            return found
        near = near_matches(typed, self._behind)
        advice = f" Did you mean {quoted(near)}?" if near else ""
        raise PatchwordError(f"This folder has no word “{typed}”.{advice}")

    def rename(self, typed: str, new: str) -> str:
        """Rename a word, and return its name now. Where that was in use, the two are merged."""
        old, new = self.find(typed), checked_name(new)
        names = self._within(old)
        if word_key(new) != word_key(old) and is_within(new, old) and old in names:
            names = [old]
        others = {word_key(name): name for name in self._behind.keys() - set(names)}
        choices = []
        for name in names:
            wanted = checked_word(moved(name, old, new))
            for word in self._behind[name]:
                choice = self._choice(word)
                if word_key(wanted) in others:
                    # Training's view of this word must not take the other from the model.
                    choice = choice._replace(judged=None)
                choices.append(choice._replace(name=others.get(word_key(wanted), wanted)))
        if old not in names and (kind := self._choice(old).kind):
            choices.append(self._choice(new)._replace(kind=kind))
        self._take(self.choices.changed(choices))
        return others.get(word_key(new), new)

    def move(self, typed: str, parent: str | None) -> str:
        """Move a word below a parent, which may be new, or with None to the top."""
        name = self.find(typed)
        parent = parent and (meant(parent, self._behind) or checked_name(parent))
        if parent and is_within(parent, name):
            raise PatchwordError(f"“{name}” cannot be moved under itself.")
        return self.rename(name, under(name, parent))

    def remove(self, typed: str) -> None:
        self._choose(self.find(typed), removed=self._step)

    def suggest(self, typed: str, suggested: bool) -> None:
        self._choose(self.find(typed), never_suggested=not suggested)

    def set_kind(self, typed: str, kind: Kind) -> None:
        """Give a word its kind. A parent's also goes to the words that come below it later."""
        branch = self.find(typed)
        self._choose(branch, [] if branch in self._behind else [branch], kind=kind)

    def restore(self, typed: str) -> None:
        """Bring back a removed name, or else give renamed words their own spellings again."""
        chosen = self._by_word.values()
        removed = [one for one in chosen if one.removed is not None]
        back = [
            one._replace(removed=None)
            for one in removed
            if is_within(name := self._renames.name(one.word), typed) or existing(typed, [name])
        ] or [
            one._replace(name=None)
            for one in chosen
            if one.name is not None and is_within(one.word, typed)
        ]
        if not back:
            raise PatchwordError(f"“{typed}” has been neither removed nor renamed in this folder.")
        self._take(self.choices.changed(back))

    def _take(self, choices: WordChoices) -> None:
        self.choices, self._renames = choices, Renames(self._trained, choices.renamed)
        self._by_word = choices.by_word()
        spellings: dict[str, str] = {}
        self._behind: dict[str, list[str]] = {}
        renamed = {word_key(word): word for word in (*self._trained, *choices.renamed)}
        for word in self._words.values():
            name = self._renames.name(word)
            self._behind.setdefault(spellings.setdefault(word_key(name), name), []).append(word)
        # A word that no photo has today still follows its name.
        for key in renamed.keys() - self._words.keys():
            name = spellings.get(word_key(self._renames.name(renamed[key])), "")
            self._behind.get(name, []).append(renamed[key])
        # So does the name itself, which a sync may be writing into the files just now.
        for name, words in self._behind.items():
            if self._renames.word(name) == name and missing_words([name], words):
                words.append(name)

    def _within(self, branch: str) -> list[str]:
        return [name for name in self._behind if is_within(name, branch)]

    def _choice(self, word: str) -> WordChoice:
        return self._by_word.get(word_key(word), WordChoice(word))

    def _choose(self, branch: str, more: Iterable[str] = (), **parts: Any) -> None:
        """Set parts of the choices about the words within a branch, and about `more` words."""
        words = [*(word for name in self._within(branch) for word in self._behind[name]), *more]
        self._take(self.choices.changed(self._choice(word)._replace(**parts) for word in words))
