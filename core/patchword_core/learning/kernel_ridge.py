"""Kernel ridge regression for many labels at once, with leave-one-out scores in closed form."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from patchword_core.arrays import Floats, Ints
from patchword_core.learning.metrics import UNKNOWN
from patchword_core.progress import Progress

# With more photos than this, a sample serves as Nyström landmarks.
MAX_LANDMARKS = 4500
_TUNING_PHOTOS = 1000
_SHARPNESSES = (0.5, 1.0, 2.0, 4.0)
_RIDGES = (0.03, 0.1, 0.3, 1.0, 3.0)
_JITTER = 0.01
_ROWS = 2048


@dataclass(frozen=True, eq=False)
class KernelRidge:
    """Scores exp(-gamma ‖x - landmark‖²) @ coefficients, with x measured from `centre`."""

    centre: Floats
    landmarks: Floats
    gamma: float
    coefficients: Floats

    def __call__(self, X: Floats) -> Floats:
        points = (X - self.centre).astype(np.float32)
        return np.asarray(_kernel(points, self.landmarks, self.gamma) @ self.coefficients)


def fit_kernel_ridge(
    X: Floats, targets: Ints, rng: np.random.Generator, progress: Progress
) -> tuple[KernelRidge, Floats]:
    """The fitted regressions, and each row's scores as if it had been left out.

    Rows with no UNKNOWN target share one solution. Each column is then corrected for the other
    rows in which it is known.
    """
    centre = X.mean(axis=0)
    points = (X - centre).astype(np.float32)
    complete = (targets != UNKNOWN).all(axis=1)
    gamma, ridge = _tune(points, targets, rng)
    landmarks = points[np.sort(rng.permutation(len(points))[:MAX_LANDMARKS])]

    features = _kernel(points, landmarks, gamma)
    nystrom = _root(_kernel(landmarks, landmarks, gamma), _JITTER)
    _whiten(features, nystrom, progress)
    gram = np.zeros_like(nystrom)
    for rows in _batches(np.flatnonzero(complete), progress):
        block = features[rows]
        gram += block.T @ block
    shrinking = _root(gram, ridge)
    # From here the hat matrix of the complete rows is features @ features.T.
    _whiten(features, shrinking, progress)
    weights = np.zeros((len(landmarks), targets.shape[1]), np.float32)
    for rows in _batches(np.flatnonzero(complete), progress):
        weights += features[rows].T @ targets[rows].astype(np.float32)

    partial = np.flatnonzero(~complete)
    corrections = []
    for column, known in enumerate((targets[partial] != UNKNOWN).T):
        if known.any():
            progress.checkpoint()
            rows = partial[known]
            left_out = _correct(weights[:, column], features[rows], targets[rows, column])
            corrections.append((rows, column, left_out))

    scores = features @ weights
    for rows in _batches(np.flatnonzero(complete), progress):
        leverage = np.minimum((features[rows] ** 2).sum(axis=1, keepdims=True), 0.999)
        scores[rows] = (scores[rows] - leverage * targets[rows]) / (1 - leverage)
    for rows, column, left_out in corrections:
        scores[rows, column] = left_out
    for root in (shrinking, nystrom):
        weights = linalg.solve_triangular(root, weights, trans="T", lower=True, check_finite=False)
    return KernelRidge(centre, landmarks, gamma, np.ascontiguousarray(weights)), scores


def _correct(weights: Floats, features: Floats, targets: Ints) -> Floats:
    """Add rows to one column's regression in place (Woodbury); return their left-out scores."""
    precision = linalg.inv(features @ features.T + np.eye(len(features), dtype=np.float32))
    dual = precision @ (targets - features @ weights)
    weights += dual @ features
    return np.asarray(targets - dual / np.diag(precision))


def _tune(points: Floats, targets: Ints, rng: np.random.Generator) -> tuple[float, float]:
    """The kernel width and ridge with the least leave-one-out error on a sample."""
    unknowns = (targets == UNKNOWN).sum(axis=1)
    shuffled = rng.permutation(np.flatnonzero(unknowns <= max(np.sort(unknowns)[:20])))
    sample, truth = points[shuffled[:_TUNING_PHOTOS]], targets[shuffled[:_TUNING_PHOTOS]] == 1
    typical = 2 * float((points**2).sum(axis=1).mean()) + 1e-12
    errors = {}
    for sharpness in _SHARPNESSES:
        values, vectors = linalg.eigh(_kernel(sample, sample, sharpness / typical), driver="evd")
        projected = vectors.T @ truth.astype(np.float32)
        for ridge in _RIDGES:
            inverse = 1 / (np.maximum(values, 0) + ridge)
            residuals = (vectors * inverse) @ projected / (vectors**2 @ inverse)[:, None]
            errors[sharpness / typical, ridge] = float((residuals**2).sum())
    return min(errors, key=errors.__getitem__)


def _kernel(points: Floats, landmarks: Floats, gamma: float) -> Floats:
    exponent = (2 * gamma * points) @ landmarks.T
    exponent -= gamma * np.einsum("ij,ij->i", points, points)[:, None]
    exponent -= gamma * np.einsum("ij,ij->i", landmarks, landmarks)
    return np.asarray(np.exp(np.clip(exponent, -20, 0, out=exponent), out=exponent))


def _root(matrix: Floats, ridge: float) -> Floats:
    # float32 rounding grows with the largest eigenvalue, which the trace bounds.
    matrix[np.diag_indices_from(matrix)] += ridge + 1e-6 * np.trace(matrix)
    return np.asarray(linalg.cholesky(matrix.T, lower=True, overwrite_a=True, check_finite=False))


def _whiten(features: Floats, root: Floats, progress: Progress) -> None:
    for rows in _batches(np.arange(len(features)), progress):
        features[rows] = linalg.solve_triangular(
            root, features[rows].T, lower=True, overwrite_b=True, check_finite=False
        ).T


def _batches(rows: Ints, progress: Progress) -> Iterator[Ints]:
    for first in range(0, len(rows), _ROWS):
        progress.checkpoint()
        yield rows[first : first + _ROWS]
