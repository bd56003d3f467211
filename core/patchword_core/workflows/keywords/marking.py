"""The marks that a file should have once its keywords are written."""

from collections.abc import Sequence
from dataclasses import dataclass

from patchword_core.formats.xmp.marks import KeywordMarks, respellings
from patchword_core.vocabulary.spelling import missing_words, word_key
from patchword_core.workflows.keywords.records import Outdated
from patchword_core.workflows.keywords.targets import Target


@dataclass(frozen=True)
class Marking:
    """`new_guesses` are the suggested keywords that this write brings, however respelled later."""

    marks: KeywordMarks
    new_guesses: list[str]


def mark(target: Target, old: KeywordMarks, present: Sequence[str], outdated: Outdated) -> Marking:
    """For a file that had the keywords `present`, loses the `outdated`, and gains the target's."""
    staying = outdated.staying(present)
    added = missing_words(target.words, [*staying, *outdated.renamed.values()])
    # Each keyword that the file will have, with the present ones that it comes from.
    sources = {word_key(word): (word, [word]) for word in staying}
    for word, name in outdated.renamed.items():
        sources.setdefault(word_key(name), (name, []))[1].append(word)
    guessed = _keys([*old.suggested, *(one.text for one in target.keywords if one.suggested)])
    guessed -= _keys(old.confirmed)
    unsure, accepted = guessed | _keys(old.partial), _keys(target.accepted)

    suggested, partial, confirmed = [], [], []
    for key, (keyword, earlier) in [*sources.items(), *((word_key(w), (w, [])) for w in added)]:
        name = word_key(target.renames.name(target.word_behind(keyword)) if earlier else keyword)
        if _keys(earlier) <= guessed and not {key, name} & accepted:
            suggested.append(keyword)
        elif _keys(earlier) <= unsure:
            partial.append(keyword)
        elif key in guessed or key in _keys(old.confirmed):
            confirmed.append(keyword)
    if target.whole or len(suggested) + len(partial) < len(sources) + len(added):
        partial = []

    coming = [*outdated.renamed.values(), *added]
    stands_for = {word: target.word_behind(word) for word in staying}
    stands_for |= {name: _word_to_stand_for(target, name) for name in coming}
    stands_for = {name: word for name, word in stands_for.items() if name != word}
    after = [*staying, *coming]
    marks = KeywordMarks(
        tuple(_with_respellings(suggested, after)), tuple(partial), tuple(confirmed), stands_for
    )
    return Marking(marks, _with_respellings(missing_words(suggested, staying), after))


def _word_to_stand_for(target: Target, name: str) -> str:
    """The name itself, unless that would be read back as a word that is renamed or removed."""
    words = target.renames.words(name)
    return next((word for word in words if not target.renames.is_removed(word)), name)


def _with_respellings(guesses: Sequence[str], keywords: Sequence[str]) -> list[str]:
    forms = (form for word in guesses for form in respellings(word))
    return [*guesses, *missing_words(forms, keywords)]


def _keys(words: Sequence[str]) -> set[str]:
    return set(map(word_key, words))
