"""How often words are in the same photo, and whether that is more or less than by chance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from patchword_core.arrays import Ints
from patchword_core.library.index.word_table import WordTable
from patchword_core.vocabulary.spelling import word_key


@dataclass(frozen=True, eq=False)
class PairCounts:
    """The photos with `each` word and with `both` of a pair, whether accepted or suggested.

    A pair's `sign` is 1 if its words go together, -1 if they exclude each other, and 0 if chance
    would explain how often they meet.
    """

    each: Ints
    both: Ints
    sign: Ints


def count_pairs(table: WordTable, words: Sequence[str], pairs: Ints) -> PairCounts:
    from scipy.sparse import csc_array

    rows = np.concatenate([table.accepted_rows, table.suggested_rows])
    numbers = np.concatenate([table.accepted_words, table.suggested_words])
    # A word that the folder lacks gets the last column, which is empty.
    lacking = max(table.spellings, default=-1) + 1
    has = csc_array(
        (np.ones(len(rows), np.int32), (rows, numbers)), (len(table.empty), lacking + 1)
    )
    has = has[:, [table.numbers.get(word_key(word), lacking) for word in words]]
    together = (has.T @ has).tocsr()
    each = together.diagonal()
    both = together[pairs[:, 0], pairs[:, 1]] if len(pairs) else np.zeros(0, int)
    # Pearson's chi-squared test of independence, at two standard deviations.
    photos = max(1, len(np.unique(rows)))
    first, second = each[pairs.T] / photos
    excess = both - photos * first * second
    variance = photos * first * (1 - first) * second * (1 - second)
    return PairCounts(each, both, np.sign(excess).astype(int) * (excess**2 > 4 * variance + 1e-9))
