"""Patch tokens as learning uses them: read between patches, compared, and stored in a byte."""

import numpy as np
from numpy.typing import NDArray

from patchword_core.arrays import Floats, Ints
from patchword_core.learning.projection import Projection
from patchword_core.learning.vectors import unit

_DIMENSIONS = 96
_WHITENING = 0.5


def quantised(tokens: Floats) -> NDArray[np.int8]:
    """(…, D) tokens in bytes. Only its direction matters, so each is stretched to fill them."""
    rows = tokens.astype(np.float32)
    return np.asarray(np.rint(127 * rows / (abs(rows).max(axis=-1, keepdims=True) + 1e-9)), np.int8)


def comparable(tokens: Floats | Ints) -> tuple[Floats, Projection]:
    """(N, 96 at most) unit vectors whose products say how alike tokens are, and their map."""
    rows = unit(tokens)
    projection = Projection.fit(rows[:: max(1, len(rows) // 4000)], _DIMENSIONS, _WHITENING)
    return unit(projection(rows)), projection


def tokens_at(grid: Floats, places: Floats) -> Floats:
    """(N, D) unit tokens from a (rows, columns, D) grid, at N `places`: (y, x) from 0 to 1."""
    last = np.array(grid.shape[:2]) - 1
    position = (places * grid.shape[:2] - 0.5).clip(0, last)
    before = position.astype(np.intp)
    (top, left), (bottom, right) = before.T, np.minimum(before + 1, last).T
    down, across = (position - before).astype(np.float32).T[..., None]
    upper = unit(grid[top, left]) * (1 - across) + unit(grid[top, right]) * across
    lower = unit(grid[bottom, left]) * (1 - across) + unit(grid[bottom, right]) * across
    return unit(upper * (1 - down) + lower * down)


def enlarged(grid: Floats, factor: int) -> Floats:
    """A grid (rows, columns, channels), stretched bilinearly."""
    by_row = _stretch(grid.shape[0], factor) @ grid.reshape(len(grid), -1)
    return np.asarray(_stretch(grid.shape[1], factor) @ by_row.reshape(-1, *grid.shape[1:]))


def _stretch(length: int, factor: int) -> Floats:
    position = ((np.arange(length * factor) + 0.5) / factor - 0.5).clip(0, length - 1)
    return np.asarray(np.maximum(1 - abs(position[:, None] - np.arange(length)), 0), np.float32)
