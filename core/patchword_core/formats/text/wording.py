"""Telling keyword lists from sentences, and turning either into words."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Literal

from patchword_core.formats.reading.context import Reading
from patchword_core.formats.text.separators import (
    choose_separators,
    list_items,
    separator_doubt,
    separators_in,
    split_keywords,
)
from patchword_core.options import CaptionOptions
from patchword_core.phrasing import some
from patchword_core.remedies import Message, Remedy
from patchword_core.vocabulary.spelling import cleaned, word_key

# What a column's heading promises. A "word" is one whole keyword, and a "description" is prose
# however short.
Hint = Literal["word", "keywords", "sentences", "description", "unknown"]
Caption = tuple[str, str]
_NEARLY_ALL = 0.9
_SAMPLE = 100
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


def to_words(
    captions: Sequence[Caption], hint: Hint, reading: Reading, source: str
) -> tuple[dict[str, list[str]], str]:
    """Each photo's words, from one source's (photo, text) pairs, and how they were read."""
    options = reading.options
    texts = list(dict.fromkeys(text for _, text in captions))
    prose = _sentences_among(texts, hint, options)
    separators = options.separator and options.separator + "\n"
    if not separators and hint != "word":
        lists = [text for _, text in captions if text not in prose]
        separators = choose_separators(lists)
        doubt = separator_doubt(lists, separators)
        if options.style == "auto":
            doubt = _style_doubt(lists, options) or doubt
        reading.findings.note(source, doubt)

    def read(text: str) -> list[str]:
        if text in prose:
            return sentence_words(". ".join(list_items(text) or [text]), options.language)
        if not separators:
            return [text]
        own = separators if options.separator else separators_in(text, separators)
        return split_keywords(text, own)

    words_in = {text: read(text) for text in texts}
    words: defaultdict[str, list[str]] = defaultdict(list)
    for photo, text in captions:
        words[photo] += words_in[text]
    if not prose:
        return dict(words), "keywords"
    return dict(words), "sentences" if len(prose) == len(texts) else "keywords and sentences"


def common_spellings(words: Iterable[str]) -> dict[str, str]:
    """For each spelling, the one that is shown: the user's commonest, or else their first."""
    shown: dict[str, str] = {}
    spellings = {}
    for word, _ in Counter(words).most_common():
        if clean := cleaned(word):
            spellings[word] = shown.setdefault(word_key(clean), clean)
    return spellings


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


def _sentences_among(texts: Sequence[str], hint: Hint, options: CaptionOptions) -> set[str]:
    if options.style != "auto":
        return set(texts) if options.style == "sentences" else set()
    if hint in ("word", "keywords") or (options.separator and hint != "description"):
        return set()
    stop = stop_words(options.language)
    verdicts = {text: _is_sentence(text, stop, hint) for text in texts}
    if hint == "description":
        return {text for text in texts if verdicts[text] is not False or ";" not in text}
    votes = Counter(verdicts.values())
    share = votes[True] / max(1, votes[True] + votes[False])
    # Bare phrases are what keywords look like, so many of them outweigh a stray long one.
    if share <= 1 - _NEARLY_ALL or votes[True] <= (1 - _NEARLY_ALL) * len(texts):
        return set()
    if share >= _NEARLY_ALL:
        return set(texts)
    return {text for text, verdict in verdicts.items() if verdict}


def _style_doubt(lists: Sequence[str], options: CaptionOptions) -> str | None:
    stop = stop_words(options.language)
    sample = lists[:_SAMPLE]
    prose = [text for text in sample if _is_sentence(text, stop, "unknown")]
    if 2 * len(prose) <= len(sample):
        return None
    return Message(
        f"“{some(prose[:1])}” was read as keywords. To cut it into words, use ",
        Remedy.SENTENCES,
        ".",
    )


def _is_sentence(text: str, stop: frozenset[str], hint: Hint) -> bool | None:
    """Whether a text is prose, or None for a short phrase, which could be either."""
    if text.endswith(";"):
        return False
    pieces = list_items(text) or re.split(r"[;,\n\t|，、；]", text)
    phrases = [phrase for piece in pieces if (phrase := piece.split())]
    alone = len(phrases) == 1
    shortest = 3 if alone and hint == "sentences" else 5
    in_prose = sum(len(phrase) for phrase in phrases if _reads_as_prose(phrase, stop, shortest))
    if 2 * in_prose > sum(map(len, phrases)):
        return True
    return None if alone else False


def _reads_as_prose(phrase: list[str], stop: frozenset[str], shortest: int) -> bool:
    if len(phrase) < 2:
        return False
    # "Statue of Liberty" and "The Hague" are names.
    is_name = phrase[0][0].isupper() and all(
        word[0].isupper() or word in stop for word in phrase[1:]
    )
    if phrase[-1].endswith((".", "!", "?")):
        return not is_name or len(phrase) >= 4
    if is_name and len(phrase) < 8:
        return False
    joints = [word for word in phrase if word.lower() in stop]
    # "bird of prey" and "black and white" are keywords too.
    if len(phrase) == 3 and joints in (["of"], ["and"], ["de"]):
        return False
    opens = phrase[0].lower() in stop and (len(phrase) > 2 or len(phrase[0]) <= 3)
    return len(phrase) >= shortest or opens or (len(phrase) >= 3 and bool(joints))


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
    """Whether a token is more than punctuation, an initial, a number, a code or an address."""
    if len(token) == 1 and token.lower() != token.upper():
        return False
    return token[:1].isalpha() and not re.search(r"[\d/:]", token)
