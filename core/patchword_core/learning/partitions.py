"""Partitions of rows, each given as an array with every row's number: its group, burst or run."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from patchword_core.arrays import Ints

_ROWS = 2048


def renumbered(labels: Ints) -> Ints:
    """The labels numbered from 0 in order of first appearance. In 2-D, each row is a label."""
    _, firsts, inverse = np.unique(labels, return_index=True, return_inverse=True, axis=0)
    return np.asarray(np.argsort(np.argsort(firsts))[inverse.ravel()])


def membership(labels: Ints) -> sparse.csr_array:
    """A (labels, rows) matrix, multiplying by which sums rows by label."""
    return sparse.csr_array((np.ones(len(labels), np.float32), (labels, np.arange(len(labels)))))


def by_size(groups: Ints) -> Iterator[Ints]:
    """Arrays shaped (groups, size) that hold the rows of equally large groups, a few at a time."""
    order = np.argsort(groups, kind="stable")
    sizes = np.bincount(groups)[groups[order]]
    for size in np.unique(sizes).tolist():
        rows = order[sizes == size].reshape(-1, size)
        step = max(1, _ROWS // size)
        for first in range(0, len(rows), step):
            yield rows[first : first + step]
