"""A photo's grid of patch tokens at each detail, and the deep features pooled from it."""

from collections.abc import Callable
from itertools import product
from math import ceil, prod

import numpy as np

from patchword_core.arrays import Floats, Ints, Pixels
from patchword_core.extraction.detail import patch_shape
from patchword_core.extraction.features.classic import HISTOGRAM_SIZE, colour_histogram
from patchword_core.extraction.segmentation.pieces import grid_means
from patchword_core.options import Detail

_LONGEST_TILE = 34
_OVERLAP = 6
# The class token and the grid of tokens for pixels, given the grid's rows and columns.
Backbone = Callable[[Pixels, int, int], tuple[Floats, Floats]]
# The vector's parts, as (size, weight): the class token, the mean patch token, and the colour
# histogram, because the backbone was trained to overlook colour.
DEEP_BLOCKS = ((384, 1.0), (384, 1.0), (HISTOGRAM_SIZE, 0.5))
# With SigLIP's vector for the photo after those.
BEST_BLOCKS = (*DEEP_BLOCKS, (768, 1.4))
# Attention mixes the whole scene into every token, so the grass beside a cow is a little like a
# cow. Each blob loses this much of its photo's mean blob.
_CONTEXT = 0.3


def tiled_tokens(
    backbone: Backbone, pixels: Pixels, rows: int, columns: int
) -> tuple[Floats, Floats]:
    """The tiles' mean class token, and one float16 grid (rows, columns, width) for the frame.

    Tiles overlap, and fade into each other there, so that no seam shows.
    """
    height, width = pixels.shape[:2]
    grid, class_tokens = None, []
    for (down, row_shares), (across, column_shares) in product(_tiles(rows), _tiles(columns)):
        tile = pixels[_in_pixels(down, rows, height), _in_pixels(across, columns, width)]
        class_token, tokens = backbone(tile, len(row_shares), len(column_shares))
        if grid is None:
            grid = np.zeros((rows, columns, len(class_token)), np.float16)
        grid[down, across] += tokens * np.outer(row_shares, column_shares)[..., None]
        class_tokens.append(class_token)
    assert grid is not None
    return np.mean(class_tokens, axis=0), grid


def patches_computed(detail: Detail, height: int, width: int) -> int:
    """How many patches the backbone is run on for a photo, with the overlap of any tiles."""
    shape = patch_shape(detail, height, width)
    if detail == "tiles":
        return prod(sum(len(shares) for _, shares in _tiles(length)) for length in shape)
    return prod(shape)


def pooled(grid: Floats, side: int) -> Floats:
    """The grid in float32, averaged in blocks until it is at most `side` cells either way."""
    for axis, length in enumerate(grid.shape[:2]):
        if length > side:
            starts = np.arange(side) * length // side
            blocks = np.split(grid, starts[1:], axis)
            grid = np.stack([block.mean(axis, dtype=np.float32) for block in blocks], axis)
    return grid.astype(np.float32, copy=False)


def deep_blobs(grid: Floats, segment_map: Ints) -> Floats:
    """Each segment's blob, which comes from its mean token."""
    blobs = grid_means(segment_map, grid)
    blobs /= np.linalg.norm(blobs, axis=1, keepdims=True)
    blobs -= _CONTEXT * blobs.mean(axis=0)
    return blobs.astype(np.float16)


def deep_vector(pixels: Pixels, class_token: Floats, grid: Floats) -> Floats:
    parts = class_token, grid.mean(axis=(0, 1), dtype=np.float32), colour_histogram(pixels)
    return np.concatenate(parts).astype(np.float16)


def _tiles(length: int) -> list[tuple[slice, Floats]]:
    """Each tile's patches along one side, and its share of each. The shares sum to 1."""
    count = max(1, ceil((length - _OVERLAP) / (_LONGEST_TILE - _OVERLAP)))
    size = ceil((length + _OVERLAP * (count - 1)) / count)
    spans = [slice(s, s + size) for s in np.linspace(0, length - size, count).astype(int).tolist()]
    depth = np.minimum(np.arange(size), np.arange(size)[::-1]) + 0.5
    total = np.zeros(length)
    for span in spans:
        total[span] += depth
    return [(span, (depth / total[span]).astype(np.float32)) for span in spans]


def _in_pixels(span: slice, patches: int, pixels: int) -> slice:
    return slice(span.start * pixels // patches, -(-span.stop * pixels // patches))
