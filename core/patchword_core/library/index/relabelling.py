"""What a change of word choices does to an index, which then need not read every photo again."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from patchword_core.library.naming import NamedLexicon, Naming
from patchword_core.store.database import Connection
from patchword_core.vocabulary.spelling import word_key


class Relabelling(NamedTuple):
    """A change of names. `names` has the new ones of those that are merely renamed, by old key.

    Those in `reread` are merged, parted, removed or no longer suggested, so their photos must be
    read again, and will then have the `arriving` names. `lexicons` gives each one's successor.
    """

    names: Mapping[str, str]
    reread: Collection[str]
    arriving: Collection[str]
    lexicons: Mapping[NamedLexicon, NamedLexicon]


def relabelling(
    db: Connection, earlier: Naming, later: Naming, words: Iterable[str]
) -> Relabelling | None:
    """What the later naming does to the folder's `words`, or None if a word comes back.

    An index does not know which photos a word that comes back concerns.
    """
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
    removed = [word for word, _ in later.choices.removed.items() - earlier.choices.removed.items()]
    reread: set[str] = set()
    for old, new in [
        (earlier.renames, later.renames),
        *((old.renames, new.renames) for old, new in lexicons.items()),
    ]:
        pairs |= {(old.name(word), new.name(word)) for word in (*words, *removed)}
        if any(new.suggests(now) and not old.suggests(was) for was, now in pairs):
            return None
        reread.update(was for was, now in pairs if old.suggests(was) and not new.suggests(now))
        reread.update(map(old.name, removed))
    changed = {word_key(was): now for was, now in pairs if was != now}
    keys = set(map(word_key, reread)) | _regrouped(pairs, set(changed), predicted)
    names = {key: name for key, name in changed.items() if key not in keys}
    arriving = [now for was, now in sorted(pairs, key=_is_new) if word_key(was) in keys]
    return Relabelling(names, keys, arriving, lexicons)


def _is_new(pair: tuple[str, str]) -> tuple[bool, str]:
    """A sort key that puts a newly chosen spelling last, so that it outweighs the others."""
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
