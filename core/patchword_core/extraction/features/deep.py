"""Blobs and a photo's vector from a vision transformer's tokens."""

import numpy as np

from patchword_core.arrays import Floats, Ints, Pixels
from patchword_core.extraction.features.classic import HISTOGRAM_SIZE, colour_histogram
from patchword_core.extraction.segmentation.means import grid_means

# The vector's parts, as (size, weight): the class token, the mean patch token, and the colour
# histogram, because the backbone was trained to overlook colour.
DEEP_BLOCKS = ((384, 1.0), (384, 1.0), (HISTOGRAM_SIZE, 0.5))
# With SigLIP's vector for the photo after those.
BEST_BLOCKS = (*DEEP_BLOCKS, (768, 1.4))
# Attention mixes the whole scene into every token, so the grass beside a cow is a little like a
# cow. Each blob loses this much of its photo's mean blob.
_CONTEXT = 0.3


def deep_blobs(grid: Floats, segment_map: Ints) -> Floats:
    """Each segment's blob, which comes from its mean token."""
    blobs = grid_means(segment_map, grid)
    blobs /= np.linalg.norm(blobs, axis=1, keepdims=True)
    blobs -= _CONTEXT * blobs.mean(axis=0)
    return blobs.astype(np.float16)


def deep_vector(pixels: Pixels, class_token: Floats, grid: Floats) -> Floats:
    parts = class_token, grid.mean(axis=(0, 1), dtype=np.float32), colour_histogram(pixels)
    return np.concatenate(parts).astype(np.float16)
