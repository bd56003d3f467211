"""Telling keyword lists from sentences, and turning either into words."""

import html
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Literal

from patchword_core.formats.reading.reader import Reading
from patchword_core.formats.text.languages import LANGUAGES, languages_of, stop_words
from patchword_core.formats.text.separators import (
    choose_separators,
    list_items,
    separator_doubt,
    separators_in,
    split_keywords,
)
from patchword_core.options import CaptionOptions
from patchword_core.phrasing import listed, some
from patchword_core.remedies import Message, Remedy
from patchword_core.vocabulary.spelling import cleaned, word_key

# What a column's heading promises. A "word" is one whole keyword, and a "description" is prose
# however short.
Hint = Literal["word", "keywords", "sentences", "description", "unknown"]
Caption = tuple[str, str]
_NEARLY_ALL = 0.9
_SAMPLE = 100
# Chinese, Japanese, Korean, Thai and their like, where spaces do not set the words apart. Each
# script has what one of its characters is worth in Chinese ones.
_UNCUT_SCRIPTS = {
    re.compile("[\u3041-\u3096\u3400-\u9fff]"): 1.0,
    re.compile("[\uac00-\ud7a3]"): 0.75,
    re.compile("[\u30a1-\u30fc\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff]"): 0.3,
}
_LONGEST_UNCUT_WORD, _LONGEST_UNCUT_KEYWORD = 4, 6
# Words that only join others, with some on both sides: "猫在睡觉", "猫が寝る".
_PARTICLE = re.compile("[\u3400-\u9fff][在着了がを]..|..[的和]..")
_CLAUSE_ENDS = re.compile(r"[,;|\n，、；]|(?<![\uac00-\ud7a3])\s")
_UNCUT = Message(
    "Patchword cannot find the words in Chinese, Japanese, Korean or Thai sentences. Give "
    "keywords with commas between, and read them as such with ",
    Remedy.KEYWORDS,
    ".",
)
_HTML_TAG = re.compile(r"</?(?:a|b|br|div|em|i|li|p|span|strong|u|ul)(?:\s[^<>]*|/)?>")
_HTML_ENTITY = re.compile(r"&#?\w+;")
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
    if hint not in ("word", "keywords") and options.style != "keywords":
        shown = _as_shown(
            [text for _, text in captions if "<" in text or "&" in text], hint, options
        )
        captions = [(photo, shown.get(text, text)) for photo, text in captions]
    texts = list(dict.fromkeys(text for _, text in captions))
    languages = _languages(texts, hint, options)
    prose = _sentences_among(texts, languages, hint, options)
    uncut = {text for text in prose if _is_uncut_prose(text, _LONGEST_UNCUT_WORD)}
    separators = options.separator and options.separator + "\n"
    if not separators and hint != "word":
        lists = [text for _, text in captions if text not in prose]
        separators = choose_separators(lists)
        doubt = separator_doubt(lists, separators)
        if options.style == "auto":
            doubt = _style_doubt(lists, options) or doubt
        reading.findings.note(source, doubt)

    def read(text: str) -> list[str]:
        if text in uncut:
            reading.findings.pass_over(f"“{text}”", _UNCUT)
            return []
        if text in prose:
            return sentence_words(". ".join(list_items(text) or [text]), languages[text])
        if not separators:
            return [text]
        own = separators if options.separator else separators_in(text, separators)
        return split_keywords(text, own)

    words_in = {text: read(text) for text in texts}
    words: defaultdict[str, list[str]] = defaultdict(list)
    for photo, text in captions:
        words[photo] += words_in[text]
        # Such a photo must not pass for one that is listed as showing nothing.
        if text in uncut and hint != "description":
            reading.findings.spoiled[photo] = Message(f"{source}: ", _UNCUT)
    if not prose:
        return dict(words), "keywords"
    found = sorted({LANGUAGES[languages[text]] for text in prose})
    style = "sentences" if found == [LANGUAGES[options.language]] else f"{listed(found)} sentences"
    return dict(words), style if len(prose) == len(texts) else f"keywords and {style}"


def common_spellings(words: Iterable[str]) -> dict[str, str]:
    """For each spelling, the one that is shown: the user's commonest, or else their first."""
    shown: dict[str, str] = {}
    spellings = {}
    for word, _ in Counter(words).most_common():
        if clean := cleaned(word):
            spellings[word] = shown.setdefault(word_key(clean), clean)
    return spellings


def sentence_words(text: str, language: str) -> list[str]:
    from simplemma import simple_tokenizer

    words = []
    opens_sentence = True
    for token in simple_tokenizer(unicodedata.normalize("NFC", text).replace("’", "'")):
        if word := _word(token, language, opens_sentence):
            words.append(word)
        opens_sentence = not token[-1].isalnum() and token != ","
    return words


def _as_shown(texts: Sequence[str], hint: Hint, options: CaptionOptions) -> dict[str, str]:
    """The texts that are HTML, as a web gallery shows them. Keywords keep their `&amp;`."""
    shown = {
        text: _HTML_ENTITY.sub(lambda one: html.unescape(one[0]), _HTML_TAG.sub(" ", text)).strip()
        for text in texts
    }
    plain = list(dict.fromkeys(shown.values()))
    prose = _sentences_among(plain, _languages(plain, hint, options), hint, options)
    return {text: its for text, its in shown.items() if its in prose or _HTML_TAG.match(text)}


def _languages(texts: Sequence[str], hint: Hint, options: CaptionOptions) -> dict[str, str]:
    """Each text's language: the user's, or where that is the default, the one that it shows."""
    found = {}
    if options.language == "en" and options.style != "keywords":
        spaces = 2 if hint == "unknown" else 1
        if hint not in ("word", "keywords") or options.style == "sentences":
            found = languages_of([text for text in texts if text.count(" ") >= spaces])
    # Single words follow the rest.
    usual = max(counts := Counter(found.values()), key=counts.__getitem__, default=options.language)
    return dict.fromkeys(texts, usual) | found


def _sentences_among(
    texts: Sequence[str], languages: Mapping[str, str], hint: Hint, options: CaptionOptions
) -> set[str]:
    if options.style != "auto":
        return set(texts) if options.style == "sentences" else set()
    if hint in ("word", "keywords") or (options.separator and hint != "description"):
        return set()
    verdicts = {text: _is_sentence(text, languages[text], hint) for text in texts}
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
    sample = lists[:_SAMPLE]
    prose = [text for text in sample if _is_sentence(text, options.language, "unknown")]
    if 2 * len(prose) <= len(sample):
        return None
    return Message(
        f"“{some(prose[:1])}” was read as keywords. To cut it into words, use ",
        Remedy.SENTENCES,
        ".",
    )


def _is_sentence(text: str, language: str, hint: Hint) -> bool | None:
    """Whether a text is prose, or None for a short phrase, which could be either."""
    if text.endswith(";"):
        return False
    is_promised = hint in ("sentences", "description")
    if _is_uncut_prose(text, _LONGEST_UNCUT_WORD if is_promised else _LONGEST_UNCUT_KEYWORD):
        return True
    pieces = list_items(text) or re.split(r"[;,\n\t|，、；]", text)
    phrases = [phrase for piece in pieces if (phrase := piece.split())]
    alone = len(phrases) == 1
    shortest = 3 if alone and hint == "sentences" else 5
    in_prose = sum(len(one) for one in phrases if _reads_as_prose(one, language, shortest))
    if 2 * in_prose > sum(map(len, phrases)):
        return True
    return None if alone else False


def _is_uncut_prose(text: str, longest_word: int) -> bool:
    """Whether a text is mostly in an uncut script, and has a full stop or pieces like clauses."""
    if text.isascii():
        return False
    signs = {worth: len(script.findall(text)) for script, worth in _UNCUT_SCRIPTS.items()}
    if 2 * sum(signs.values()) <= sum(map(str.isalpha, text)):
        return False
    length = sum(worth * count for worth, count in signs.items())
    pieces = list(filter(None, _CLAUSE_ENDS.split(text)))
    is_clause = len(pieces) == 1 and longest_word == _LONGEST_UNCUT_WORD and _PARTICLE.search(text)
    return bool(is_clause) or "。" in text or text[-1] == "." or length > longest_word * len(pieces)


def _reads_as_prose(phrase: list[str], language: str, shortest: int) -> bool:
    if len(phrase) < 2:
        return False
    stop = stop_words(language)
    # "Statue of Liberty" and "The Hague" are names.
    is_name = phrase[0][0].isupper() and all(
        word[0].isupper() or word in stop for word in phrase[1:]
    )
    # German gives every noun a capital: "Ein Hund im Garten".
    if language == "de" and (shortest == 3 or phrase[0].lower() in stop):
        is_name = False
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
    # German nouns keep theirs: "Boote" are boats, and a caption seldom opens with a verb.
    if language == "de" and token.istitle() and lemmatize(token.lower(), "de").endswith("n"):
        is_plain = False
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
    """Whether a token is more than punctuation, an initial, a number, a code or a clause."""
    if len(token) == 1 and token.lower() != token.upper():
        return False
    is_clause = _is_uncut_prose(token, _LONGEST_UNCUT_KEYWORD)
    return token[:1].isalpha() and not re.search(r"[\d/:]", token) and not is_clause
