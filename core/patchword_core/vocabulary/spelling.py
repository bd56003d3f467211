"""What a word can hold, and when two spellings are one word."""

import re
import unicodedata
from functools import lru_cache

MAX_VOCABULARY = 5000
# Control codes and halves of characters, which no sidecar or catalog could hold.
UNWRITABLE = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@lru_cache(maxsize=4 * MAX_VOCABULARY)
def word_key(word: str) -> str:
    """Equal for spellings that differ only in letter case, Unicode form or spacing."""
    folded = unicodedata.normalize("NFD", word).casefold()
    return " ".join(unicodedata.normalize("NFC", folded).split())
