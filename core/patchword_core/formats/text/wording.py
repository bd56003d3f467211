"""Telling keyword lists from sentences, and turning either into words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal

from patchword_core.formats.reading.context import Reading
from patchword_core.formats.text.sentences import sentence_words, stop_words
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
    """None for a short phrase, which could be either."""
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
