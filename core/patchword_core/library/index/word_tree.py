"""A folder's words as a tree, with the number of photos under each branch."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from patchword_core.arrays import Bools, Ints
from patchword_core.library.index.lessons import FEWEST_ACCEPTED
from patchword_core.library.index.word_table import WordCount, WordTable
from patchword_core.vocabulary.hierarchy import levels, lineage
from patchword_core.vocabulary.kinds import Kind
from patchword_core.vocabulary.renames import Renames
from patchword_core.vocabulary.spelling import word_key


@dataclass(frozen=True)
class Branch(WordCount):
    """A word, or a parent that only has words below it. The counts take in all that are below.

    A parent has a `kind` only if all those share it. A word with `too_few` examples is a subject
    that no model knows, and that no lesson can suggest yet.
    """

    depth: int
    is_word: bool
    is_parent: bool
    never_suggested: bool
    kind: Kind | None
    too_few: bool


def word_tree(table: WordTable, renames: Renames, among: Bools) -> list[Branch]:
    """The tree's branches in the order of their names, each parent just before its children.

    Only the photos `among` some rows are counted.
    """
    names = {word_key(word): word for word in table.spellings.values()}
    below: defaultdict[str, list[int]] = defaultdict(list)
    for number, word in table.spellings.items():
        for name in lineage(word):
            names.setdefault(word_key(name), name)
            below[word_key(name)].append(number)
    size = max(table.spellings, default=-1) + 1
    examples = np.bincount(table.accepted_words, minlength=size)
    table = table.within(among)
    accepted = _Pairs(table.accepted_rows, table.accepted_words, size)
    suggested = _Pairs(table.suggested_rows, table.suggested_words, size)
    known = set(map(word_key, table.lexicon.words if table.lexicon else ()))
    tree = []
    for key in sorted(names, key=levels):
        words, name = below[key], names[key]
        if len(words) == 1:
            sure, waiting = accepted.counts[words[0]], suggested.counts[words[0]]
            photos = sure + waiting
        else:
            has = np.zeros((2, len(table.annotated)), bool)
            has[0, accepted.rows(words)] = has[1, suggested.rows(words)] = True
            sure, waiting, photos = (
                int(np.count_nonzero(rows)) for rows in (*has, has[0] | has[1])
            )
        is_word = key in table.numbers
        kinds = {table.kinds[word] for word in ([table.numbers[key]] if is_word else words)}
        traits = is_word, len(words) > is_word, renames.is_never_suggested(name)
        kind = kinds.pop() if len(kinds) == 1 else None
        is_unknown = is_word and kind == "subject" and key not in known
        too_few = is_unknown and bool(examples[words].sum() < FEWEST_ACCEPTED)
        depth = len(levels(name)) - 1
        tree.append(Branch(name, photos, sure, waiting, depth, *traits, kind, too_few))
    return tree


class _Pairs:
    """Pairs of a row and a word, which are sorted by word only if a parent asks for its rows."""

    def __init__(self, rows: Ints, words: Ints, size: int) -> None:
        self._rows, self._words = rows, words.astype(np.min_scalar_type(size))
        self.counts: list[int] = np.bincount(words, minlength=size).tolist()
        self._by_word: list[Ints] = []

    def rows(self, words: list[int]) -> Ints:
        if not self._by_word:
            in_order = self._rows[np.argsort(self._words, kind="stable")]
            self._by_word = np.split(in_order, np.cumsum(self.counts))
        return np.concatenate([self._by_word[word] for word in words])
