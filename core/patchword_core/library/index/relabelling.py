"""What a change of word choices does to an index, which then need not read every photo again."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from patchword_core.library.naming import NamedLexicon, Naming
from patchword_core.store.catalog.words import decided_words
from patchword_core.store.database import Connection
from patchword_core.vocabulary.renames import Renames
from patchword_core.vocabulary.spelling import word_key


class Relabelling(NamedTuple):
    """By the keys of old names: the new `names` of those that are merely renamed.

    Those in `reread` are merged, parted, removed or no longer suggested, so their photos must be
    read again, and will then have the `arriving` names. `lexicons` gives each one's successor.
    """

    names: Mapping[str, str]
    reread: Collection[str]
    arriving: Collection[str]
    lexicons: Mapping[NamedLexicon, NamedLexicon]


def relabelling(
    db: Connection, earlier: Naming, later: Naming, caption_words: Iterable[str]
) -> Relabelling | None:
    """None if a word comes back: an index does not know which photos that concerns."""
    if any(not later.renames.is_removed(*removal) for removal in earlier.choices.removed.items()):
        return None
    lexicons = {old: later.lexicon(db, number) for number, old in earlier.lexicons().items()}
    if any((new.offered & ~old.offered).any() for old, new in lexicons.items()):
        return None
    pairs = {
        pair
        for old, new in lexicons.items()
        for pair in zip(old.named.words, new.named.words, strict=True)
    }
    predicted = {word_key(was) for was, _ in pairs}
    decided = decided_words(db)
    words = {*caption_words, *(one.word for one in decided)}
    removed = [word for word, _ in later.choices.removed.items() - earlier.choices.removed.items()]
    reread: set[str] = set()
    for old, new in [
        (earlier.renames, later.renames),
        *((old.renames, new.renames) for old, new in lexicons.items()),
    ]:
        pairs |= {(old.name(word), new.name(word)) for word in (*words, *removed)}
        by_name = (one.word for one in decided if one.by_name)
        pairs |= {(old.name(old.word(name)), new.name(new.word(name))) for name in by_name}
        if any(new.suggests(now) and not old.suggests(was) for was, now in pairs):
            return None
        reread.update(was for was, now in pairs if old.suggests(was) and not new.suggests(now))
        reread.update(map(old.name, removed))
        reread.update(
            old.name(one.word)
            for one in decided
            if one.rejected
            and _takes_all(old, one.word) != _takes_all(new, one.word)
            and len({word_key(w) for w in (*old.words(one.word), one.word) if w in words}) > 1
        )
    changed = {word_key(was): now for was, now in pairs if was != now}
    keys = set(map(word_key, reread)) | _regrouped(pairs, set(changed), predicted)
    names = {key: name for key, name in changed.items() if key not in keys}
    arriving = [now for was, now in sorted(pairs, key=_is_new) if word_key(was) in keys]
    return Relabelling(names, keys, arriving, lexicons)


def _is_new(pair: tuple[str, str]) -> tuple[bool, str]:
    """A spelling that the user has just chosen comes last, and so outweighs the others."""
    return pair[0] != pair[1], pair[1]


def _regrouped(pairs: set[tuple[str, str]], changed: set[str], predicted: set[str]) -> set[str]:
    """The keys of the names that part or join.

    The name that others join keeps its photos as they are, unless a model's word joins.
    """
    sources: defaultdict[str, set[str]] = defaultdict(set)
    targets: defaultdict[str, set[str]] = defaultdict(set)
    for was, now in pairs:
        sources[word_key(now)].add(word_key(was))
        targets[word_key(was)].add(word_key(now))
    merges = (group for group in sources.values() if len(group) > 1)
    return {key for key, some in targets.items() if len(some) > 1} | {
        key for group in merges for key in group if key in changed or group & changed & predicted
    }


def _takes_all(renames: Renames, word: str) -> bool:
    """Whether a rejection of the word is one of all the words that share its name."""
    return word_key(renames.name(word)) == word_key(word)
