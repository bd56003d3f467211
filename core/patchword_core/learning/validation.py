"""Checks that both estimators make of their arguments."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils import check_array

from patchword_core.arrays import Floats, Ints
from patchword_core.learning.scoring.metrics import UNKNOWN


def require_choice(name: str, value: object, allowed: tuple[object, ...]) -> None:
    if value not in allowed:
        raise ValueError(f"{name} must be one of {allowed}, not {value!r}.")


def densified(matrix: Any) -> Floats:
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix)


def as_blobs(photo: ArrayLike) -> Floats:
    blobs = np.asarray(photo)
    if blobs.ndim != 2 or not blobs.size or not np.isfinite(blobs).all():
        raise ValueError(
            "Each photo must be a 2-D array of finite values with at least one segment."
        )
    return blobs


def as_states(values: ArrayLike, name: str) -> Ints:
    states = densified(check_array(values, accept_sparse=True, input_name=name))
    if not ((states == 0) | (states == 1) | (states == UNKNOWN)).all():
        raise ValueError(f"{name} must have a column for each label, holding 1, 0 or -1 (unknown).")
    return np.asarray(states, np.int8)


def as_truth(labels: ArrayLike, samples: int) -> Ints:
    truth = as_states(labels, "Y")
    if len(truth) != samples:
        raise ValueError(f"X has {samples} samples, but Y has {len(truth)}.")
    if not (truth == 1).any():
        raise ValueError("Y gives no sample any label.")
    return truth


def as_groups(groups: ArrayLike, samples: int) -> Ints:
    """Any labels, such as names or dates, as numbers from 0."""
    labels = np.asarray(groups)
    if labels.shape != (samples,):
        raise ValueError(f"groups must have one value for each of the {samples} samples.")
    return np.unique(labels, return_inverse=True)[1]
