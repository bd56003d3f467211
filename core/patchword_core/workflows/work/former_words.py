"""Keeping the words that were renamed away or removed out of a work file.

Such a word is stored as its hash. A computer that has the word finds it by that, so the change
still reaches it. Any other computer has only the word's name, or nothing if it was removed.
"""

import hashlib
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace

from patchword_core.outlines.geometry.outline import Outline
from patchword_core.vocabulary.renames import Renames, WordChoice, WordChoices
from patchword_core.vocabulary.spelling import word_key
from patchword_core.workflows.work.work_file import FolderWork, PhotoWork, Work

_PREFIX = "sha256:"


def former_words(folder: FolderWork, shown: Iterable[str]) -> list[str]:
    """The words that the folder has renamed away or removed, and that are not `shown`."""
    every = [*folder.choices, *(one for own in folder.subfolder_choices.values() for one in own)]
    in_use = {*map(word_key, shown), *(word_key(one.name) for one in every if one.name)}
    changed = {word_key(one.word): one.word for one in every if one.name or one.removed}
    return [word for key, word in changed.items() if key not in in_use]


def hashes_of(folder: FolderWork, former: Iterable[str], needed: Iterable[str]) -> dict[str, str]:
    """By key, the hash of each former word that is not `needed` and that its name can replace."""
    kept = {*map(word_key, needed)}
    kept.update(word_key(one.word) for own in folder.subfolder_choices.values() for one in own)
    choices = WordChoices.of(folder.choices).by_word()

    def is_replaceable(own: WordChoice) -> bool:
        other = choices.get(word_key(own.name or ""))
        return not other or not (other.name or (other.removed and not own.removed))

    keys = {*map(word_key, former)} - kept
    return {key: _hash(key) for key in keys if is_replaceable(choices[key])}


def hidden_in_folder(folder: FolderWork, hashes: Mapping[str, str]) -> FolderWork:
    pairs = folder.settings.distinct_words
    return replace(
        folder,
        choices=[
            one._replace(word=hashes.get(word_key(one.word), one.word)) for one in folder.choices
        ],
        settings=replace(
            folder.settings,
            distinct_words=tuple(two for two in pairs if not {*map(word_key, two)} & hashes.keys()),
        ),
    )


def hidden_in_photo(photo: PhotoWork[Outline], hashes: Mapping[str, str]) -> PhotoWork[Outline]:
    return _respelled(photo, lambda word, _: hashes.get(word_key(word), word))


def has_hashes(work: Work) -> bool:
    return any(one.word.startswith(_PREFIX) for one in work.folder.choices)


def revealed(work: Work, known: Collection[str]) -> Work:
    """The work with each hash replaced by the `known` word that has it, or else by its name."""
    found = {_hash(word_key(word)): word for word in known}
    choices = [one._replace(word=found.get(one.word, one.word)) for one in work.folder.choices]
    unknown = [one for one in choices if one.word.startswith(_PREFIX)]
    choices = [one for one in choices if not one.word.startswith(_PREFIX)]
    renames, names = Renames.of(WordChoices.of(unknown)), {one.word: one.name for one in unknown}
    by_word = WordChoices.of(choices).by_word()
    for one in unknown:
        if one.name and one.never_suggested:
            own = by_word.get(word_key(one.name), WordChoice(one.name))
            choices.append(own._replace(never_suggested=True))

    def spelling(word: str, made: float) -> str | None:
        if word in names:
            return None if renames.is_removed(word, made) else names[word]
        return found.get(word, word)

    photos = [_respelled(photo, spelling) for photo in work.photos]
    return work._replace(folder=replace(work.folder, choices=choices), photos=photos)


def _respelled(
    photo: PhotoWork[Outline], spelling: Callable[[str, float], str | None]
) -> PhotoWork[Outline]:
    """The work with each word as `spelling` gives it for a step. None leaves it out."""
    # Of words that become one, an accepted one comes last and so stands.
    decisions = {
        word_key(word): one._replace(word=word)
        for one in sorted(photo.decisions, key=lambda one: one.accepted)
        if (word := spelling(one.word, one.made))
    }
    outlines = [
        replace(one, word=word)
        for one in photo.outlines
        if (word := one.word and spelling(one.word, one.made)) or not one.word
    ]
    return replace(photo, decisions=list(decisions.values()), outlines=outlines)


def _hash(key: str) -> str:
    return _PREFIX + hashlib.sha256(key.encode(errors="surrogatepass")).hexdigest()
