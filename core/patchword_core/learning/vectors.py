"""Unit vectors, whose products are cosines."""

import numpy as np

from patchword_core.arrays import Floats, Ints


def unit(vectors: Floats | Ints) -> Floats:
    """The vectors at length 1 along the last axis, and in float32 at least."""
    rows = vectors.astype(np.result_type(vectors, np.float32))
    rows /= np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-9
    return rows
