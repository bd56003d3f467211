"""Which items a word becomes in XMP's three keyword lists."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeAlias

from patchword_core.errors import UnreadableFile
from patchword_core.vocabulary.spelling import UNWRITABLE, word_key

FLAT = "dc:subject"
PATHS = "lr:hierarchicalSubject"
TAGS = "digiKam:TagsList"
LIST_NAMES = (FLAT, PATHS, TAGS)

# Items by list name. A list that the file does not have is absent.
KeywordLists: TypeAlias = Mapping[str, Sequence[str]]


def missing_words(words: Iterable[str], present: Iterable[str]) -> list[str]:
    """The words that are not present in any spelling, each once."""
    seen = set(map(word_key, present))
    missing = []
    for word in words:
        if word_key(word) not in seen:
            seen.add(word_key(word))
            missing.append(word)
    return missing


def items_to_add(
    lists: KeywordLists, words: Sequence[str], carried: Sequence[str]
) -> dict[str, list[str]]:
    """Programs read one list and ignore the rest, so a list begun here repeats `carried` first."""
    for word in words:
        if UNWRITABLE.search(word):
            raise UnreadableFile(f"The word {word!r} holds a character that XMP cannot store.")
    carried = [word for word in carried if not UNWRITABLE.search(word)]
    additions = {}
    for name, to_item in _ITEMS.items():
        if name == TAGS and name not in lists:
            continue
        present = lists.get(name, ())
        items = filter(None, map(to_item, words if present else [*carried, *words]))
        if missing := missing_words(items, present):
            additions[name] = missing
    return additions


def items_to_remove(lists: KeywordLists, added: KeywordLists) -> dict[str, list[str]]:
    """What is left of `added`, but for leaves that someone else's hierarchy has come to need."""
    theirs = [path for path in lists.get(PATHS, ()) if path not in added.get(PATHS, ())]
    needed = {_leaf(path) for path in theirs if "|" in path}
    removals = {
        name: [
            item
            for item in items
            if item in lists.get(name, ()) and not (name == FLAT and item in needed)
        ]
        for name, items in added.items()
    }
    return {name: items for name, items in removals.items() if items}


def _leaf(word: str) -> str:
    return next((level.strip() for level in reversed(word.split("|")) if level.strip()), word)


def _tag(word: str) -> str:
    """digiKam has no way to write a slash within a name, so such a word stays out of its list."""
    return "" if "/" in word else word.replace("|", "/")


_ITEMS: dict[str, Callable[[str], str]] = {FLAT: _leaf, PATHS: str, TAGS: _tag}
