"""Finding the word that somebody means: while typing, and among near duplicates."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import lru_cache
from itertools import combinations
from typing import Literal, NamedTuple

from patchword_core.errors import PatchwordError
from patchword_core.vocabulary.hierarchy import (
    SEPARATOR,
    checked_name,
    has_parents_of,
    is_nested,
    is_within,
    leaf,
    levels,
    lineage,
)
from patchword_core.vocabulary.renames import Renames
from patchword_core.vocabulary.spelling import MAX_VOCABULARY, word_key

Slip = Literal["separator", "nesting", "plural", "spelling"]
# Shorter words that differ by a letter are nearly always different: boat, goat, coat.
_SHORTEST_MISSPELT = 5
# A word that is a letter away from another is taken for a slip only if it is this much rarer.
_RARER = 4
_LONGEST_COMPARED = 40
_NEAR = 0.7
_MOST_OFFERED, _MOST_BEFORE_NEW = 50, 6


class Duplicate(NamedTuple):
    """A `word` that is probably the same as `better`, into which it could be merged."""

    word: str
    better: str
    why: Slip


def existing(typed: str, words: Iterable[str]) -> list[str]:
    """The word itself in any letter case, or else the nested words that end with it."""
    tail = levels(word_key(typed))
    found = [word for word in words if levels(word_key(word))[-len(tail) :] == tail]
    return [word for word in found if levels(word_key(word)) == tail] or found


def meant(typed: str, words: Iterable[str]) -> str | None:
    """The one word or parent that `existing` finds, if any. Raises where it could be several."""
    names = {word_key(above): above for word in words for above in lineage(word)}
    found = existing(typed, names.values())
    if len(found) > 1:
        raise PatchwordError(f"“{typed}” could be {quoted(found)}. Give it in full.")
    return next(iter(found), None)


def name_meant(typed: str, names: Iterable[str], renames: Renames) -> str:
    """The name that the user means by what they typed.

    A former name stands for the present one, and a last level for its nested word.
    """
    name = renames.name(renames.word(typed))
    return meant(name, names) or checked_name(name)


def quoted(words: Sequence[str]) -> str:
    return " or ".join(f"“{word}”" for word in words[:3])


def _begins(typed: str, word: str) -> bool:
    """Whether the text is the start of the word, or of any level or part of it."""
    return re.search(rf"(?<![^\W_]){re.escape(_unaccented(typed))}", _unaccented(word)) is not None


def completions(typed: str, words: Sequence[str]) -> list[str]:
    """The words that `typed` could become, best first. Failing any, those that it nearly is."""
    text, ranked = _unaccented(typed), []
    for word in words:
        whole, last = _unaccented(word), _unaccented(leaf(word))
        if text in whole:
            tests = word_key(typed) == word_key(word), last == text, last.startswith(text)
            failed = [not test for test in (*tests, _begins(typed, word), text in last)]
            ranked.append((failed, len(last), word))
    return [word for *_, word in sorted(ranked)] or near_matches(typed, words)


def offers(typed: str, words: Sequence[str]) -> dict[str, str]:
    """The rows of a list to choose from, each with its word. The first is the likeliest.

    A row that makes a new word follows the few words which the text begins.
    """
    rows = [(word, word) for word in completions(typed, words)[:_MOST_OFFERED]]
    if word_key(typed) not in (word_key(word) for word, _ in rows):
        likely = sum(_begins(typed, word) for word, _ in rows[:_MOST_BEFORE_NEW])
        rows.insert(likely, (f"New word: {typed}", typed))
    return dict(rows)


def near_matches(typed: str, words: Iterable[str]) -> list[str]:
    by_leaf = defaultdict(list)
    for word in words:
        by_leaf[_unaccented(leaf(word))].append(word)
    text = _unaccented(leaf(typed))
    begun = [last for last in by_leaf if last.startswith(text)][:3]
    close = dict.fromkeys([*get_close_matches(text, by_leaf, cutoff=_NEAR), *begun])
    return [word for last in close for word in by_leaf[last]]


def likely_duplicates(counts: Mapping[str, int]) -> list[Duplicate]:
    """The likely duplicates among words, given their numbers of photos. It takes linear time."""
    alike: defaultdict[tuple[Slip, str], list[str]] = defaultdict(list)
    for word in counts:
        for form in set(_forms(word)):
            alike[form].append(word)
    found: dict[frozenset[str], Duplicate] = {}
    for (why, _), words in sorted(alike.items()):
        # So many look-alikes are a series, and not slips.
        for pair in combinations(words if len(words) <= 8 else (), 2):
            word, better = sorted(pair, key=lambda one: (len(levels(one)), counts[one], one))
            if _is_duplicate(word, better, why, counts):
                found.setdefault(frozenset(pair), Duplicate(word, better, why))
    return sorted(found.values(), key=lambda one: (word_key(one.better), word_key(one.word)))


def _forms(word: str) -> Iterator[tuple[Slip, str]]:
    """A word's simplified forms. Two words are compared only if they share one."""
    last = _letters(leaf(word))
    yield "separator", SEPARATOR.join(levels(re.sub(r"[/\\>]", SEPARATOR, word_key(word))))
    yield "nesting", word_key(leaf(word))
    yield from (("plural", form) for form in _singulars(last))
    yield "spelling", last
    if _SHORTEST_MISSPELT <= len(last) <= _LONGEST_COMPARED and last.isalpha():
        yield from (("spelling", last[:at] + last[at + 1 :]) for at in range(len(last)))
        yield "spelling", "".join(sorted(last))


def _is_duplicate(word: str, better: str, why: Slip, counts: Mapping[str, int]) -> bool:
    if why == "separator":
        return True
    # Birds|Crane is not Machines|Crane, and a word is not its own parent.
    if is_within(better, word) or not has_parents_of(better, word):
        return False
    first, second = _letters(leaf(word)), _letters(leaf(better))
    if why == "nesting":
        return is_nested(better)
    if first == second:
        return why == "spelling" and bool(first)
    if why == "plural":
        return first in _singulars(second) or second in _singulars(first)
    rare, common = sorted((counts[word], counts[better]))
    differing = sum(map(str.__ne__, first, second))
    if sorted(first) == sorted(second):
        return differing == 2
    one_off = differing == 1 or len(first) != len(second)
    long_enough = min(len(first), len(second)) >= _SHORTEST_MISSPELT
    return one_off and long_enough and first[0] == second[0] and rare * _RARER <= common


def leaf_forms(word: str) -> set[str]:
    """The letters of a word's last level, and of each singular that it may have."""
    last = _letters(leaf(word))
    return {last, *_singulars(last)}


def _singulars(letters: str) -> set[str]:
    endings = (("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"), ("men", "man"))
    forms = {letters.removesuffix(many) + one for many, one in endings if letters.endswith(many)}
    return {form for form in (letters, *forms) if len(form) > 2}


@lru_cache(maxsize=4 * MAX_VOCABULARY)
def _unaccented(word: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word_key(word)))


def _letters(word: str) -> str:
    """The word without accents, spaces or hyphens, so that `Sea-gull` and `seagull` are alike."""
    return re.sub(r"[\s_.'’-]", "", _unaccented(word))
