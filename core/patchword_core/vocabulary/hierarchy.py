"""Nested words such as `Animals|Birds|Tern`, whose levels are joined by a bar."""

from collections import Counter
from collections.abc import Collection

from patchword_core.errors import PatchwordError
from patchword_core.vocabulary.spelling import checked_word, word_key

SEPARATOR = "|"


def is_nested(word: str) -> bool:
    return SEPARATOR in word


def levels(word: str) -> list[str]:
    if SEPARATOR not in word:
        return [word.strip() or word]
    return [level for part in word.split(SEPARATOR) if (level := part.strip())] or [word]


def checked_name(typed: str) -> str:
    """A word as someone has typed it, without empty levels or spaces around the bars."""
    if not checked_word(typed).strip(f"{SEPARATOR} "):
        raise PatchwordError(f"“{typed}” is no word. A bar only stands between levels: Birds|Tern.")
    return SEPARATOR.join(levels(checked_word(typed)))


def leaf(word: str) -> str:
    return levels(word)[-1]


def parent(word: str) -> str | None:
    return SEPARATOR.join(levels(word)[:-1]) or None


def branches(word: str) -> set[str]:
    """Every run of neighbouring levels, such as `Animals|Birds`, `Birds|Tern` and `Birds`."""
    parts = levels(word)
    ends = range(1, len(parts) + 1)
    return {SEPARATOR.join(parts[start:end]) for end in ends for start in range(end)}


def lineage(word: str) -> list[str]:
    """The word's ancestors from the top, such as `Animals` and `Animals|Birds`, and the word."""
    if SEPARATOR not in word:
        return [word]
    parts = levels(word)
    return [*(SEPARATOR.join(parts[:end]) for end in range(1, len(parts))), word]


def is_within(word: str, branch: str) -> bool:
    """Whether the word is the branch, or lies anywhere below it."""
    top = levels(word_key(branch))
    return levels(word_key(word))[: len(top)] == top


def has_parents_of(word: str, other: str) -> bool:
    """Whether the word lies directly below the other's parents, if that has any."""
    parents = levels(word_key(other))[:-1]
    return not parents or levels(word_key(word))[:-1][-len(parents) :] == parents


def moved(word: str, branch: str, new_branch: str) -> str:
    """What a word within `branch` is called once that has become `new_branch`."""
    return SEPARATOR.join([*levels(new_branch), *levels(word)[len(levels(branch)) :]])


def under(word: str, new_parent: str | None) -> str:
    """The word's last level below another parent, or at the top."""
    return SEPARATOR.join([*(levels(new_parent) if new_parent else ()), leaf(word)])


def short_names(words: Collection[str]) -> dict[str, str]:
    """Each word's last level. Words that would read the same get parents: `Crane (Birds)`."""
    names, unnamed, parents = {}, set(words), 0
    while unnamed:
        tried = {word: _with_parents(word, parents) for word in unnamed}
        uses = Counter(map(word_key, tried.values()))
        for word, name in tried.items():
            if uses[word_key(name)] == 1 or parents + 1 >= len(levels(word)):
                names[word] = name
                unnamed.remove(word)
        parents += 1
    return names


def _with_parents(word: str, count: int) -> str:
    *parents, last = levels(word)[-count - 1 :]
    return f"{last} ({', '.join(reversed(parents))})" if parents else last
