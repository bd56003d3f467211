"""Sentences to words: stop words out, inflections merged."""

import re
import unicodedata
from functools import cache, lru_cache

from patchword_core.vocabulary.spelling import word_key

# The library's English list is made for web search, and holds "man", "fire" and "home".
_ENGLISH_STOP_WORDS = """
    a an the this that these those some any no each every either neither both all another other
    such several many much more most few less own same
    i me my mine myself we us our ours you your yours he him his himself she her hers herself it its
    itself they them their theirs themselves who whom whose which what something someone somebody
    one two three four five six seven eight nine ten
    about above across after against along alongside amid among amongst around as at atop before
    behind below beneath beside besides between beyond by down during for from in inside into like
    near nearby next of off on onto out outside over past per through throughout to toward towards
    under underneath until up upon via with within without front
    and or but nor so if because than though although while whilst when where why how whether
    am is are was were be been being has have had having do does did doing will would shall should
    could may might must cannot get not also just only very too then there here now again away
    together still
    photo photograph picture image
"""
# Too common in text to be indexed, but just what a photo shows.
_PICTURED = frozenset({"personne", "été", "gente", "persone", "человек", "люди", "weg"})
# The English dictionary gives some verbs an old or rare "e": "playing" as "playe".
_STRAY_E = re.compile(r"(?<=\w[aeou]y|\w[io]x|\wss|\wrd|ing|nch)e$")
_ENGLISH_LEMMAS = {
    "sitting": "sit", "skies": "sky", "leaves": "leaf", "poles": "pole", "lenses": "lens",
    "travelling": "travel",
    **{word: word for word in ("glasses", "sunglasses", "shorts", "painting", "railing", "bare")},
}  # fmt: skip
_CLITICS = {
    "en": re.compile(r"'(?:s|re|ve|ll|d|m)$|^.*n't$", re.IGNORECASE),
    **dict.fromkeys(
        ("fr", "it", "ca"),
        re.compile(r"^(?:[cdjlmnst]|\w*qu|\w*ll|un|quest)'", re.IGNORECASE),
    ),
}


@cache
def stop_words(language: str) -> frozenset[str]:
    if language == "en":
        return frozenset(_ENGLISH_STOP_WORDS.split())
    from stop_words import get_stop_words

    return frozenset(map(word_key, get_stop_words(language))) - _PICTURED


def sentence_words(text: str, language: str) -> list[str]:
    from simplemma import simple_tokenizer

    words = []
    opens_sentence = True
    for token in simple_tokenizer(unicodedata.normalize("NFC", text).replace("’", "'")):
        if word := _word(token, language, opens_sentence):
            words.append(word)
        opens_sentence = not token[-1].isalnum() and token != ","
    return words


@lru_cache(maxsize=200_000)
def _word(token: str, language: str, opens_sentence: bool) -> str | None:
    from simplemma import is_known, lemmatize

    if clitic := _CLITICS.get(language):
        token = clitic.sub("", token)
    token = token.strip("'-_#@*")
    stop = stop_words(language)
    if not _could_be_word(token) or word_key(token) in stop:
        return None
    # A capital that only opens a sentence, or shouts, is not part of the spelling.
    is_plain = opens_sentence or token.isupper()
    lookup = token.lower() if is_plain else token
    if not is_known(lookup, language):
        return token if is_plain or not token.islower() else lemmatize(token, language)
    lemma = lemmatize(lookup, language)
    if language == "en":
        lemma = _corrected(token.lower(), lemma)
    if word_key(lemma) in stop:
        return None
    return token if word_key(lemma) == word_key(token) and not is_plain else lemma


def _corrected(token: str, lemma: str) -> str:
    if token in _ENGLISH_LEMMAS:
        return _ENGLISH_LEMMAS[token]
    if token.endswith(("ing", "ed", "sses")) and not token.endswith("inged"):
        lemma = _STRAY_E.sub("", lemma)
    # It also spells out abbreviations, and respells American words.
    return token if len(lemma) > len(token) and not token.endswith("ice") else lemma


def _could_be_word(token: str) -> bool:
    """Not punctuation, an initial, a number, a serial code or an address."""
    if len(token) == 1 and token.lower() != token.upper():
        return False
    return token[:1].isalpha() and not re.search(r"[\d/:]", token)
