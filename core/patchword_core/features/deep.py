"""Blobs and a photo's vector from a vision transformer's tokens."""

import numpy as np

from patchword_core.arrays import Floats, Ints
from patchword_core.segmentation.superpixels import grid_means


def deep_features(class_token: Floats, grid: Floats, segment_map: Ints) -> tuple[Floats, Floats]:
    """Each segment's mean token at unit length; the class token joined to the mean of all."""
    blobs = grid_means(segment_map, grid)
    blobs /= np.linalg.norm(blobs, axis=1, keepdims=True)
    vector = np.concatenate([class_token, grid.mean(axis=(0, 1))])
    return blobs.astype(np.float16), vector.astype(np.float16)
