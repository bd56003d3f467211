"""Which pairs of words the CRF joins (the tree-CRF paper, section 3.2.1)."""

import numpy as np
from scipy.special import xlogy

from patchword_core.arrays import Bools, Floats, Ints

DENSE_SHARE = 0.3


def cooccurrence_counts(present: Bools, weights: Floats) -> Floats:
    """How many photos have both of two words; the diagonal counts each word."""
    indicator = present * np.sqrt(weights, dtype=np.float32)[:, None]
    return np.asarray(indicator.T @ indicator, np.float64)


def normalized_cooccurrence(counts: Floats) -> Floats:
    """count(i, j) / min(count(i), count(j))."""
    single = np.maximum(np.diag(counts), 1)
    return np.asarray(counts / np.minimum.outer(single, single))


def mutual_information(counts: Floats, photos: float) -> Floats:
    """(words, words), in nats, from the `cooccurrence_counts` of so many photos."""
    both, single = counts / photos, np.diag(counts) / photos
    first, second = single[:, None], single[None, :]
    cells = (
        (both, first * second),
        (first - both, first * (1 - second)),
        (second - both, (1 - first) * second),
        (1 - first - second + both, (1 - first) * (1 - second)),
    )
    total = np.zeros_like(both)
    for joint, independent in cells:
        share = np.maximum(joint, 0)
        total += xlogy(share, share / np.maximum(independent, 1e-300))
    return total


def ranked_pairs(weights: Floats, counts: Floats) -> Ints:
    """Pairs that ever co-occur, heaviest first. Ties go to the commoner pair, then the earlier."""
    first, second = np.nonzero(np.triu(counts, 1))
    order = np.lexsort((-counts[first, second], -weights[first, second].round(12)))
    return np.column_stack([first, second])[order]


def spanning_forest(pairs: Ints, words: int) -> Ints:
    """Kruskal's algorithm. On ranked pairs it gives the maximum spanning tree of each component."""
    leader = list(range(words))

    def find(word: int) -> int:
        while leader[word] != word:
            leader[word] = leader[leader[word]]
            word = leader[word]
        return word

    kept = []
    for first, second in pairs.tolist():
        one, other = find(first), find(second)
        if one != other:
            leader[one] = other
            kept.append((first, second))
    return np.array(kept, np.intp).reshape(-1, 2)


def dense_graph(pairs: Ints) -> Ints:
    """The heaviest of the ranked (pairs, 2)."""
    return pairs[: int(np.ceil(DENSE_SHARE * len(pairs)))]
