"""The words to look for: the user's own, or the starter vocabulary."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from patchword_core.errors import PatchwordError
from patchword_core.vocabulary.spelling import MAX_VOCABULARY, word_key

MAX_PHRASE_LENGTH = 100
_SEPARATORS = ",;，；、"


@cache
def starter_vocabulary() -> tuple[str, ...]:
    text = (files("patchword_resources") / "starter-vocabulary.txt").read_text(encoding="utf-8")
    return tuple(line for line in text.splitlines() if line and not line.startswith("#"))


def parse_words(text: str) -> tuple[str, ...]:
    """The words in a text that has commas, semicolons, tabs or line breaks between them."""
    lines = (line.strip(f"{_SEPARATORS} \ufeff") for line in re.split(r"[\t\r\n]", text))
    return checked([word for line in lines if line for word in re.split(f"[{_SEPARATORS}]", line)])


def checked(words: Sequence[str]) -> tuple[str, ...]:
    """The words with tidy spacing, or an error that names the first one at fault."""
    if not words:
        raise PatchwordError("No words were given. List them with commas, as in: heron, low tide.")
    if len(words) > MAX_VOCABULARY:
        raise PatchwordError(f"{len(words):,} words are too many. The most is {MAX_VOCABULARY:,}.")
    by_key: dict[str, str] = {}
    for number, word in enumerate((" ".join(word.split()) for word in words), start=1):
        if not word:
            raise PatchwordError(f"Word {number} is empty. Remove the spare comma.")
        if not is_phrase(word):
            raise PatchwordError(f"“{word}” has no letters or digits. Remove it or spell it out.")
        if (key := word_key(word)) in by_key:
            raise PatchwordError(f"“{word}” is repeated. Give each word once.")
        by_key[key] = word
    return tuple(by_key.values())


def is_phrase(phrase: str) -> bool:
    """Whether there is anything to look for. Raises for text that the model cannot take."""
    if len(phrase) > MAX_PHRASE_LENGTH:
        raise PatchwordError(
            f"“{phrase[:30]}…” is too long: {len(phrase):,} characters, where the most is "
            f"{MAX_PHRASE_LENGTH}. Shorten it, or put commas between separate words."
        )
    if re.search(r"[\x00-\x1f\ud800-\udfff]", phrase):
        raise PatchwordError(f"{phrase!a} has characters that are not text. Type it again.")
    return any(map(str.isalnum, phrase))
