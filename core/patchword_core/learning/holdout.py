"""Which rows are held out together, and how much each one counts."""

from dataclasses import dataclass

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.partitions import membership, renumbered
from patchword_core.learning.scoring.metrics import UNKNOWN

# Of the partly labelled rows, about this many examples of a label are enough, and as many of its
# absence. One bulk decision can make a hundred thousand.
ENOUGH_EXAMPLES = 5000


@dataclass(frozen=True, eq=False)
class Holdout:
    """How N rows are held out: their `groups`, and their `weights`, both (N).

    A row of weight 0 is only scored, and one above 1 stands for rows that were left out. `sites`
    are coarser groups. They tune nothing, and give a second set of held-out scores.
    """

    groups: Ints
    weights: Floats
    sites: Ints | None = None

    @classmethod
    def of(cls, truth: Ints, groups: Ints | None = None, bursts: Ints | None = None) -> "Holdout":
        """The holdout for `truth`. Groups default to single rows, and bursts to the groups.

        A group can be scored only on words that another group has too. If there is no such word,
        bursts or single rows are held out instead, since a classifier has to be calibrated.
        """
        singles = np.arange(len(truth))
        groups = singles if groups is None else groups
        bursts = groups if bursts is None else bursts
        usable = (labels for labels in (groups, bursts) if shared_words(truth, labels).any())
        return cls(renumbered(next(usable, singles)), repeat_weights(truth, bursts))

    @property
    def partitions(self) -> list[Ints]:
        return [self.groups] if self.sites is None else [self.groups, self.sites]

    def fair(self, truth: Ints) -> Ints:
        """`truth`, less the examples of words that were lost from training with their group."""
        shared = shared_words(truth, self.groups)
        return np.where((truth == 1) & ~shared, np.int8(UNKNOWN), truth) if shared.any() else truth

    def sample(self, among: Bools, size: int, rng: np.random.Generator) -> tuple[Ints, "Holdout"]:
        """Up to `size` rows, weighed to stand for all, by priority sampling."""
        rows = np.flatnonzero(among & (self.weights > 0))
        priority = self.weights[rows] / (1 - rng.random(len(rows)))
        order = np.argsort(-priority)
        threshold = priority[order[size]] if len(rows) > size else 0.0
        rows = rows[order[:size]]
        weights = np.maximum(self.weights[rows], threshold) / max(threshold, 1)
        return rows, Holdout(self.groups[rows], weights.astype(np.float32))

    def thinned(self, most: int) -> Ints:
        """Rows spread evenly over each group, about `most` for each unit of weight."""
        order = np.lexsort((self.weights, self.groups))
        quota = np.cumsum(np.minimum(most * self.weights[order], 1), dtype=np.float64)
        return np.sort(order[np.diff(np.floor(quota + 0.5), prepend=0) > 0])

    def set_aside(self, spare: Bools, most: int, rng: np.random.Generator) -> Bools:
        """Whole groups of `spare` rows, with a quarter of the weight of those and up to `most`."""
        whole = rng.permutation(np.flatnonzero(np.bincount(self.groups, ~spare) == 0))
        weights = np.bincount(self.groups, self.weights)[whole]
        return np.isin(self.groups, whole[np.cumsum(weights) <= min(most, weights.sum() / 4)])


def repeat_weights(truth: Ints, bursts: Ints) -> Floats:
    """Each row's weight: the rows of one burst that have the same words share a weight of 1.

    So the one frame that shows the animal is not outweighed by the nine that do not.
    """
    numbers: dict[tuple[int, bytes], int] = {}
    keys = zip(bursts.tolist(), map(np.ndarray.tobytes, truth), strict=True)
    repeats = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
    return np.asarray(1 / np.bincount(repeats)[repeats], np.float32)


def enough_examples(truth: Ints, spare: Bools) -> tuple[Ints, Floats]:
    """The rows to learn from, and how many rows each of them stands for.

    Only `spare` rows are left out, evenly, and only where every label that they know has more
    than ENOUGH_EXAMPLES in that state among them.
    """
    shares = np.where(spare, 0.0, 1.0)
    for column in truth.T:
        for state in (0, 1):
            rows = np.flatnonzero(spare & (column == state))
            shares[rows] = np.maximum(shares[rows], ENOUGH_EXAMPLES / max(len(rows), 1))
    shares = np.where(shares > 0, np.minimum(shares, 1), 1)
    order = np.argsort(shares, kind="stable")
    rows = np.sort(order[np.diff(np.floor(np.cumsum(shares[order]) + 0.5), prepend=0) > 0])
    return rows, np.asarray(1 / shares[rows], np.float32)


def group_counts(present: Bools, groups: Ints) -> Ints:
    """How many groups have each word."""
    return np.asarray(((membership(groups) @ present) > 0).sum(axis=0))


def shared_words(truth: Ints, groups: Ints) -> Bools:
    return group_counts(truth == 1, groups) > 1
