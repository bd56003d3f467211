"""The languages in which sentences become words, their stop words, and telling a text's by them."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

from patchword_core.errors import PatchwordError
from patchword_core.vocabulary.spelling import word_key

# Those that have both stop words and a lemmatiser.
LANGUAGES = {
    "ar": "Arabic", "bg": "Bulgarian", "ca": "Catalan", "cs": "Czech", "da": "Danish",
    "de": "German", "el": "Greek", "en": "English", "es": "Spanish", "fa": "Persian",
    "fi": "Finnish", "fr": "French", "he": "Hebrew", "hi": "Hindi", "hu": "Hungarian",
    "id": "Indonesian", "it": "Italian", "ms": "Malay", "nb": "Norwegian", "nl": "Dutch",
    "pl": "Polish", "pt": "Portuguese", "ro": "Romanian", "ru": "Russian", "sk": "Slovak",
    "sv": "Swedish", "tr": "Turkish", "uk": "Ukrainian",
}  # fmt: skip
_CODES = {name.lower(): code for code, name in LANGUAGES.items()} | {"no": "nb"}
_CODE_PAGES = {
    **dict.fromkeys(("cs", "hu", "pl", "ro", "sk"), "cp1250"),
    **dict.fromkeys(("bg", "ru", "uk"), "cp1251"),
    "el": "cp1253", "tr": "cp1254", "he": "cp1255", "ar": "cp1256", "fa": "cp1256",
}  # fmt: skip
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
# The numbers and prepositions of captions that the library's lists lack.
_LACKING = {
    "de": "zwei drei vier fünf neben beim",
    "es": "delante detrás",
    "fr": "trois quatre cinq près",
    "it": "davanti dietro vicino",
    "nl": "twee drie vier vijf naast achter tussen boven",
    "pt": "duas três quatro cinco perto",
}
_WORD = re.compile(r"[^\s.,;:!?'’\"()]+")
# What joins the parts of a name, in a caption of any language: "Playa de las Américas".
_WITHIN_NAME = re.compile(
    r"(\b[A-ZÀ-Þ]\w*)(?: (?:d[aeiou][ls]?|dell[ae]|l[aeo]s?|el|van|der)){1,2}(?= [A-ZÀ-Þ])"
)
_SAMPLE = 200
_MOST_LANGUAGES = 3
# A third of prose is stop words. Names and keywords have a stray one.
_FEWEST_STOP_WORDS = 0.1


def windows_code_page(language: str) -> str:
    """What Excel saves a plain CSV in, on a computer set to this language."""
    return _CODE_PAGES.get(language, "cp1252")


def language_code(typed: str) -> str:
    """The code of a language that is given as "de", "de_AT" or "German"."""
    name = typed.strip().lower().replace("_", "-").partition("-")[0]
    code = _CODES.get(name, name)
    if code not in LANGUAGES:
        raise PatchwordError(
            f"Sentences cannot be read in the language “{typed}”. "
            f"Choose one of: {', '.join(LANGUAGES)}."
        )
    return code


@cache
def stop_words(language: str) -> frozenset[str]:
    if language == "en":
        return frozenset(_ENGLISH_STOP_WORDS.split())
    from stop_words import get_stop_words

    words = *get_stop_words(language), *_LACKING.get(language, "").split()
    return frozenset(map(word_key, words)) - _PICTURED


def languages_of(texts: Sequence[str]) -> dict[str, str]:
    """Each text's language. A short one says too little, so they are judged together.

    Those that are clearly in another language than the rest are then judged again.
    """
    found: dict[str, str] = {}
    for _ in range(_MOST_LANGUAGES):
        if texts:
            language = _language_of("\n".join(texts[:: len(texts) // _SAMPLE + 1]))
            found |= dict.fromkeys(texts, language)
            texts = [text for text in texts if _is_in_another(text, language)]
    return found


def _language_of(text: str) -> str:
    """The language with the most stop words in the text. Dictionaries settle a close call."""
    from simplemma import is_known

    text = _WITHIN_NAME.sub(r"\1", text)
    words = _WORD.findall(text)
    counts = _stop_word_counts(text.lower())
    most = max(counts.values(), default=0)
    if counts["en"] == most or most < _FEWEST_STOP_WORDS * len(words):
        return "en"

    def fit(language: str) -> int:
        return counts[language] + sum(is_known(word, language) for word in words)

    # "Man at sea" has more Spanish and Swedish stop words than English ones.
    if all(is_known(word, "en") for word in words if word.isalpha()):
        return "en"
    close = [language for language, count in counts.most_common(4) if 4 * count >= 3 * most]
    return max(["en", *close], key=fit)


def _is_in_another(text: str, language: str) -> bool:
    if len(_foreign_to(language).intersection(text.lower().split())) < 2:
        return False
    counts = _stop_word_counts(_WITHIN_NAME.sub(r"\1", text).lower())
    return max(counts.values(), default=0) >= counts[language] + 2


def _stop_word_counts(text: str) -> Counter[str]:
    languages = _languages_by_stop_word()
    return Counter(one for word in _WORD.findall(text) for one in languages.get(word, ()))


@cache
def _foreign_to(language: str) -> frozenset[str]:
    return frozenset(_languages_by_stop_word()) - stop_words(language)


@cache
def _languages_by_stop_word() -> dict[str, list[str]]:
    languages = defaultdict(list)
    for language in LANGUAGES:
        for word in stop_words(language):
            languages[word].append(language)
    return languages
