"""Choosing the few items that best stand for those that nothing stands for yet."""

import numpy as np

from patchword_core.arrays import Floats
from patchword_core.learning.vectors import unit


def most_typical(vectors: Floats, taken: Floats, weights: Floats, count: int) -> list[int]:
    """Up to `count` rows of `vectors`, by greedy facility location.

    Each in turn most raises the weighted likeness of all rows to their nearest chosen or `taken`
    vector. Near copies and lone oddities therefore both come late.
    """
    centre = np.vstack([vectors, taken]).mean(axis=0)
    vectors, taken = (unit(each - centre) for each in (vectors, taken))
    likeness, covered = vectors @ vectors.T, (vectors @ taken.T).max(axis=1, initial=0)
    chosen: list[int] = []
    for _ in range(min(count, len(vectors))):
        gains = np.maximum(likeness - covered, 0) @ weights
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        covered = np.maximum(covered, likeness[chosen[-1]])
    return chosen
