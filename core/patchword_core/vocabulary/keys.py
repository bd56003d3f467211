"""Which word each key gives, in the editor and in review by burst. A key keeps its word.

A folder stores the words in the order of their keys, so that the keys follow renames.
"""

from collections.abc import Callable, Iterable, Sequence

from patchword_core.vocabulary.renames import Renames
from patchword_core.vocabulary.spelling import missing_words, word_key


def key_names(words: Sequence[str], renames: Renames, is_used: Callable[[str], bool]) -> list[str]:
    """Each key's name, or "" if its word is out of use or is merged with an earlier key's."""
    names = list(map(renames.name, words))
    keys = list(map(word_key, names))
    return [
        name if is_used(name) and keys.index(word_key(name)) == at else ""
        for at, name in enumerate(names)
    ]


def with_keys_for(
    wanted: Iterable[str], words: Sequence[str], names: Sequence[str], renames: Renames, most: int
) -> tuple[str, ...]:
    """The keys' `words`, with those of the `wanted` names that lack a key.

    `names` are the `key_names`. A key that has lost its word is the last of the `most` to be taken.
    """
    free = [*range(len(words), most), *(at for at, name in enumerate(names[:most]) if not name)]
    new = map(renames.word, missing_words(list(wanted), map(renames.name, words)))
    return tuple((dict(enumerate(words)) | dict(zip(free, new, strict=False))).values())
