"""Each vector's nearest others, found in time proportional to their number."""

import numpy as np

from patchword_core.arrays import Floats, Ints
from patchword_core.learning.vectors import unit
from patchword_core.progress import Progress

# Up to this many vectors, every pair is compared.
_EXACT = 5000
_BLOCK = 256
_ORDERS = 10
_BITS = 20
_SKETCH = 96
_ROWS = 1024


def nearest(vectors: Floats, count: int, progress: Progress) -> tuple[Ints, Floats]:
    """The rows of up to `count` neighbours and their cosine distances, nearest first.

    `vectors` have unit length. Both results are shaped (vectors, neighbours).
    """
    count = min(count, len(vectors) - 1)
    search = _exact if len(vectors) <= _EXACT else _hashed
    others = search(vectors, count, progress)
    rows = np.arange(len(vectors))
    apart = distances(vectors, rows.repeat(count), others.ravel()).reshape(others.shape)
    order = np.argsort(apart, axis=1)
    return np.take_along_axis(others, order, 1), np.take_along_axis(apart, order, 1)


def distances(vectors: Floats, first: Ints, second: Ints) -> Floats:
    """The cosine distance within each pair of rows."""
    result = np.empty(len(first), np.float32)
    for start in range(0, len(first), _ROWS):
        some = slice(start, start + _ROWS)
        result[some] = 1 - np.einsum("ij,ij->i", vectors[first[some]], vectors[second[some]])
    return np.maximum(result, 0)


def _exact(vectors: Floats, count: int, progress: Progress) -> Ints:
    found = []
    for start in range(0, len(vectors), _ROWS):
        progress.checkpoint()
        likeness = vectors[start : start + _ROWS] @ vectors.T
        np.fill_diagonal(likeness[:, start:], -np.inf)
        found.append(_largest(likeness, count))
    return np.vstack(found)


def _hashed(vectors: Floats, count: int, progress: Progress) -> Ints:
    """Sorted by the sides of random planes that they lie on, near vectors tend to share a block.

    Several such orders are tried (Charikar, 2002), on the vectors' leading principal components.
    """
    rng = np.random.default_rng(0)
    sample = vectors[:: len(vectors) // 2000]
    centre = sample.mean(axis=0)
    axes = np.linalg.eigh((sample - centre).T @ (sample - centre))[1][:, -_SKETCH:]
    sketch = unit(vectors @ axes - centre @ axes)
    best = np.zeros((len(vectors), count), np.intp)
    best_likeness = np.full(best.shape, -np.inf, np.float32)
    for _ in range(_ORDERS):
        progress.checkpoint()
        sides = sketch @ rng.normal(size=(sketch.shape[1], _BITS)).astype(np.float32) > 0
        order = np.argsort(sides @ (1 << np.arange(_BITS)), kind="stable")
        for rows in np.array_split(order, len(order) // _BLOCK):
            likeness = sketch[rows] @ sketch[rows].T
            np.fill_diagonal(likeness, -np.inf)
            # A neighbour from an earlier order must not be counted again.
            again = np.isin(best[rows], rows)
            likeness = np.hstack([likeness, np.where(again, -np.inf, best_likeness[rows])])
            known = np.hstack([np.broadcast_to(rows, (len(rows), len(rows))), best[rows]])
            kept = _largest(likeness, count)
            best[rows] = np.take_along_axis(known, kept, 1)
            best_likeness[rows] = np.take_along_axis(likeness, kept, 1)
    return best


def _largest(values: Floats, count: int) -> Ints:
    first = values.shape[1] - count
    return np.argpartition(values, first - 1, axis=1)[:, first:]
