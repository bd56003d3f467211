"""Averages over each label of a map."""

import numpy as np
from scipy import sparse

from patchword_core.arrays import Floats, Ints


def label_means(labels: Ints, values: Floats) -> Floats:
    """The mean of per-pixel `values` (height, width, channels) under each label."""
    flat = labels.ravel()
    weights = (1 / np.bincount(flat)).astype(np.float32)[flat]
    members = sparse.csc_array((weights, flat, np.arange(flat.size + 1)))
    return np.asarray(members @ values.reshape(flat.size, -1))


def grid_means(labels: Ints, grid: Floats) -> Floats:
    """Each label's mean of a coarser grid stretched bilinearly over the same photo."""
    (height, width), (rows, columns, channels) = labels.shape, grid.shape
    # A run of one label along a row is summed at once, from running totals.
    begins = np.ones(labels.shape, bool)
    begins[:, 1:] = labels[:, 1:] != labels[:, :-1]
    starts = np.flatnonzero(begins)
    y, x = np.divmod(starts, width)
    across = np.zeros((width + 1, columns))
    for column, weight in _nearest_two(width, columns):
        across[np.arange(1, width + 1), column] += weight
    across = across.cumsum(axis=0)
    runs = across.take(x + np.diff(starts, append=labels.size), axis=0)
    runs -= across.take(x, axis=0)

    count, owners = int(labels.max()) + 1, labels.ravel()[starts].astype(np.intp)
    (upper, upper_weight), (lower, lower_weight) = _nearest_two(height, rows)
    down = sparse.csc_array(
        (
            np.column_stack([upper_weight, lower_weight]).take(y, axis=0).ravel(),
            (owners[:, None] * rows + np.column_stack([upper, lower]).take(y, axis=0)).ravel(),
            2 * np.arange(len(starts) + 1),
        ),
        shape=(count * rows, len(starts)),
    )
    shares = (down @ runs).reshape(count, -1).astype(np.float32)
    return np.asarray(shares / shares.sum(axis=1, keepdims=True) @ grid.reshape(-1, channels))


def _nearest_two(pixels: int, cells: int) -> list[tuple[Ints, Floats]]:
    position = np.clip((np.arange(pixels) + 0.5) * cells / pixels - 0.5, 0, cells - 1)
    before = position.astype(np.intp)
    beyond = position - before
    return [(before, 1 - beyond), (np.minimum(before + 1, cells - 1), beyond)]
