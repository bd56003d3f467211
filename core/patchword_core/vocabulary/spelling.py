"""What a word can hold, and when two spellings are one word."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from patchword_core.errors import PatchwordError

MAX_VOCABULARY = 5000
MAX_WORD_LENGTH = 500
# Control codes and halves of characters, which no sidecar or catalog could hold.
UNWRITABLE = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@lru_cache(maxsize=4 * MAX_VOCABULARY)
def word_key(word: str) -> str:
    """A key shared by spellings that differ only in letter case, Unicode form or spacing."""
    folded = unicodedata.normalize("NFD", word).casefold()
    return _tidied(unicodedata.normalize("NFC", folded))


def cleaned(text: str) -> str:
    """A word from a file, with its spaces tidied and nothing that is unwritable."""
    return UNWRITABLE.sub("", _tidied(text)).strip()


def missing_words(words: Iterable[str], present: Iterable[str] = ()) -> list[str]:
    """The words that are not present in any spelling, each once."""
    seen, missing = set(map(word_key, present)), []
    for word in words:
        if (key := word_key(word)) not in seen:
            seen.add(key)
            missing.append(word)
    return missing


def checked_word(typed: str) -> str:
    """The word with its spaces tidied. Raises if it could not be a keyword."""
    word = _tidied(typed)
    if not word:
        raise PatchwordError("A word cannot be empty.")
    if len(word) > MAX_WORD_LENGTH:
        raise PatchwordError(f"A word can have at most {MAX_WORD_LENGTH} characters.")
    if any(unicodedata.category(sign) in ("Cc", "Cs") or sign in "\ufffe\uffff" for sign in word):
        raise PatchwordError(f"The word {word!r} has a character that a keyword cannot hold.")
    return word


def _tidied(text: str) -> str:
    """The text with plain, single spaces, and none around the bars between levels."""
    return " ".join(text.split()).replace(" |", "|").replace("| ", "|")
