"""When two spellings are one word."""

import unicodedata

MAX_VOCABULARY = 5000


def word_key(word: str) -> str:
    """Equal for spellings that differ only in letter case, Unicode form or spacing."""
    folded = unicodedata.normalize("NFD", word).casefold()
    return " ".join(unicodedata.normalize("NFC", folded).split())
