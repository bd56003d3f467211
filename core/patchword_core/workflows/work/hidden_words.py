"""Keeping out of a work file the words that no photo shows, such as those renamed away or removed.

Such a word is stored as its hash. A computer that has the word finds it by that, so the change
still reaches it. Any other computer keeps the hash in the word's place.
"""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain

from patchword_core.outlines.geometry.outline import Outline
from patchword_core.vocabulary.renames import WordChoice
from patchword_core.vocabulary.spelling import word_key
from patchword_core.workflows.work.work_file import FolderWork, PhotoWork, Work

_PREFIX = "hidden word "


def hashes_of(folder: FolderWork, needed: Iterable[str]) -> dict[str, str]:
    """By key, the hash of each word or new name in the folder's choices that is not `needed`."""
    choices, kept = folder.all_choices, {*map(word_key, needed)}
    kept |= {
        word_key(c.name) for c in choices if c.name and word_key(c.word) in kept and not c.removed
    }
    words = chain(*(choice[:2] for choice in choices))
    return {key: _hash(key) for key in {word_key(word) for word in words if word} - kept}


def has_hashes(folder: FolderWork) -> bool:
    return any(map(is_hash, chain(*(choice[:2] for choice in folder.all_choices))))


def is_hash(word: str | None) -> bool:
    return word is not None and word.startswith(_PREFIX)


def revealed(work: Work, known: Iterable[str]) -> Work:
    """The work with the `known` words in place of their hashes."""
    words = {_hash(word_key(word)): word for word in known if not is_hash(word)}
    folder = respelled_folder(work.folder, words)

    def named(choices: Iterable[WordChoice]) -> list[WordChoice]:
        # A word that can be read here must not take a name that cannot.
        return [
            one._replace(name=None) if is_hash(one.name) and not is_hash(one.word) else one
            for one in choices
        ]

    within = {name: named(own) for name, own in folder.subfolder_choices.items()}
    return work._replace(
        folder=replace(folder, choices=named(folder.choices), subfolder_choices=within),
        photos=[respelled_photo(photo, words) for photo in work.photos],
    )


def respelled_folder(folder: FolderWork, spellings: Mapping[str, str]) -> FolderWork:
    """The folder's work with other spellings, which go by the words' keys."""

    def new(word: str) -> str:
        return spellings.get(word_key(word), word)

    def respelled(choices: Iterable[WordChoice]) -> list[WordChoice]:
        return [
            one._replace(word=new(one.word), name=one.name and new(one.name)) for one in choices
        ]

    pairs = tuple((new(one), new(other)) for one, other in folder.settings.distinct_words)
    return replace(
        folder,
        choices=respelled(folder.choices),
        subfolder_choices={name: respelled(own) for name, own in folder.subfolder_choices.items()},
        settings=replace(folder.settings, distinct_words=pairs),
    )


def respelled_photo(photo: PhotoWork[Outline], spellings: Mapping[str, str]) -> PhotoWork[Outline]:
    def new(word: str) -> str:
        return spellings.get(word_key(word), word)

    return replace(
        photo,
        decisions=[one._replace(word=new(one.word)) for one in photo.decisions],
        outlines=[replace(one, word=one.word and new(one.word)) for one in photo.outlines],
    )


def _hash(key: str) -> str:
    digest = hashlib.sha256(key.encode(errors="surrogatepass")).hexdigest()
    return key if is_hash(key) else _PREFIX + digest[:16]
