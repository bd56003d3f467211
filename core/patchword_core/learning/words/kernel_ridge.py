"""Kernel ridge regression for many labels at once, with leave-group-out scores in closed form."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from patchword_core.arrays import Floats, Ints
from patchword_core.learning.holdout import Holdout
from patchword_core.learning.partitions import by_size, membership, renumbered
from patchword_core.learning.scoring.metrics import UNKNOWN
from patchword_core.progress import Progress

# With more photos than this, a sample serves as Nyström landmarks.
MAX_LANDMARKS = 4500
_TUNING_PHOTOS = 1000
_SHARPNESSES = (0.5, 1.0, 2.0, 4.0)
# Only rows of little weight call for the two smallest.
_RIDGES = (0.001, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0)
_LEAST_RIDGE_A_WEIGHT = 0.02
_JITTER = 0.01
# Keeps float32 rounding from dividing by nothing where a group is like no other.
_SLACK = 1e-5
_ROWS = 2048


@dataclass(frozen=True, eq=False)
class KernelRidge:
    """A map from (N, D) to scores (N, labels): exp(-gamma ‖x - landmark‖²) @ coefficients.

    x and the `landmarks` (L, D) are measured from `centre`. `coefficients` is (L, labels).
    """

    centre: Floats
    landmarks: Floats
    gamma: float
    coefficients: Floats

    def __call__(self, X: Floats) -> Floats:
        points = (X - self.centre).astype(np.float32)
        return np.asarray(_kernel(points, self.landmarks, self.gamma) @ self.coefficients)


def fit_kernel_ridge(
    X: Floats, targets: Ints, holdout: Holdout, rng: np.random.Generator, progress: Progress
) -> tuple[KernelRidge, list[Floats]]:
    """The fitted regressions and, for each partition, the rows' scores without their own part.

    Time and memory are linear in the rows, however many of their targets are UNKNOWN.
    """
    centre = np.average(X, axis=0, weights=holdout.weights)
    points = (X - centre).astype(np.float32)
    rows, sample = tuning_sample(targets, holdout, rng)
    _, gamma, ridge = tune(points[rows], targets[rows], sample)
    # A row that stands for many others is no better a landmark for that.
    level = replace(holdout, weights=np.minimum(holdout.weights, 1))
    landmarks = points[np.sort(level.sample(holdout.weights > 0, MAX_LANDMARKS, rng)[0])]

    features = _kernel(points, landmarks, gamma)
    nystrom = _root(_kernel(landmarks, landmarks, gamma), _JITTER)
    _whiten(features, nystrom, progress)
    weights, held_out = solve_ridge(features, targets, holdout, ridge, progress)
    weights = _unwhitened(weights, nystrom)
    return KernelRidge(centre, landmarks, gamma, np.ascontiguousarray(weights)), held_out


def solve_ridge(
    features: Floats, targets: Ints, holdout: Holdout, ridge: float, progress: Progress
) -> tuple[Floats, list[Floats]]:
    """Ridge regressions' weights (L, labels) and held-out scores. Overwrites `features` (N, L).

    Rows with no UNKNOWN target share one solution. Each column is then corrected for the other
    rows in which it is known. That is cubic in those rows, so a column with more than L of them
    is solved on its own.
    """
    size = features.shape[1]
    complete = (targets != UNKNOWN).all(axis=1)
    partial = np.flatnonzero(~complete & (holdout.weights > 0))
    is_known = targets[partial] != UNKNOWN
    alone = {}
    for column in np.flatnonzero(is_known.sum(axis=0) > size).tolist():
        own = targets[:, [column]]
        alone[column] = solve_ridge(features.copy(), own, holdout, ridge, progress)
        is_known[:, column] = False

    roots = np.sqrt(holdout.weights * complete)[:, None]
    gram = np.zeros((size, size), np.float32)
    for rows in _batches(np.flatnonzero(roots), progress):
        block = features[rows] * roots[rows]
        gram += block.T @ block
    shrinking = _root(gram, ridge)
    # From here the hat matrix of the complete rows is features @ features.T, times the weights.
    _whiten(features, shrinking, progress)
    weights = np.zeros((size, targets.shape[1]), np.float32)
    for rows in _batches(np.flatnonzero(roots), progress):
        weights += features[rows].T @ (targets[rows] * roots[rows] ** 2)

    held_out = [np.zeros(targets.shape, np.float32) for _ in holdout.partitions]
    for column, known in enumerate(is_known.T):
        if known.any():
            progress.checkpoint()
            rows = partial[known]
            added = _Added(features, rows, targets[rows, column], weights[:, column], holdout)
            weights[:, column] += added.dual @ features[rows]
            for groups, scores in zip(holdout.partitions, held_out, strict=True):
                scores[:, column] = -added.influence(groups)

    fitted = features @ weights
    for groups, scores in zip(holdout.partitions, held_out, strict=True):
        scores += fitted
        for rows in by_size(groups):
            progress.checkpoint()
            scores[rows] -= _influence(features[rows], roots[rows], targets[rows] - scores[rows])
    weights = _unwhitened(weights, shrinking)
    for column, (own_weights, own_scores) in alone.items():
        for whole, part in zip([weights, *held_out], [own_weights, *own_scores], strict=True):
            whole[:, [column]] = part
    return weights, held_out


def _influence(features: Floats, roots: Floats, residuals: Floats) -> Floats:
    """What each group adds to its own rows' scores: F Gᵀ (I − G Gᵀ)⁻¹ √w r, where G = √w F.

    All are shaped (groups, rows, …). The inverse is taken on the shorter side of G.
    """
    rows, landmarks = features.shape[1:]
    if rows <= landmarks:
        hat = features @ features.swapaxes(1, 2) * roots.swapaxes(1, 2)
        rest = (1 + _SLACK) * np.eye(rows, dtype=np.float32) - roots * hat
        return np.asarray(hat @ np.linalg.solve(rest, roots * residuals))
    weighed = (features * roots**2).swapaxes(1, 2)
    rest = (1 + _SLACK) * np.eye(landmarks, dtype=np.float32) - weighed @ features
    return np.asarray(features @ np.linalg.solve(rest, weighed @ residuals))


class _Added:
    """Rows that join one column's regression late, by the Woodbury identity."""

    def __init__(
        self, features: Floats, rows: Ints, targets: Ints, weights: Floats, holdout: Holdout
    ) -> None:
        self._features, self._rows, self._own = features, rows, features[rows]
        self._precision = linalg.inv(self._own @ self._own.T + np.diag(1 / holdout.weights[rows]))
        self.dual = self._precision @ (targets - self._own @ weights)

    def influence(self, groups: Ints) -> Floats:
        """What the added rows of each group add to the scores of all that group's rows."""
        touched, own = np.unique(groups[self._rows], return_inverse=True)
        shifts = _solve_within(self._precision, self.dual[:, None], own)
        duals = membership(own) @ (shifts * self._precision)
        rows = np.flatnonzero(np.isin(groups, touched))
        changes = (duals @ self._own)[touched.searchsorted(groups[rows])]
        result = np.zeros(len(groups), np.float32)
        result[rows] = np.einsum("ij,ij->i", self._features[rows], changes)
        return result


def _solve_within(matrix: Floats, values: Floats, groups: Ints) -> Floats:
    """Solve with only the blocks of `matrix` that join a group to itself."""
    result = np.empty_like(values)
    for rows in by_size(groups):
        result[rows] = np.linalg.solve(matrix[rows[:, :, None], rows[:, None]], values[rows])
    return result


def tuning_sample(
    targets: Ints, holdout: Holdout, rng: np.random.Generator
) -> tuple[Ints, Holdout]:
    """Some of the rows with the fewest unknown targets."""
    unknowns = (targets == UNKNOWN).sum(axis=1)
    most = max(np.sort(unknowns[holdout.weights > 0])[:20])
    return holdout.sample(unknowns <= most, _TUNING_PHOTOS, rng)


def tune(
    points: Floats, targets: Ints, holdout: Holdout, sharpnesses: Sequence[float] = _SHARPNESSES
) -> tuple[float, float, float]:
    """The least leave-group-out squared error, and the gamma and ridge that give it."""
    points = points - np.average(points, axis=0, weights=holdout.weights)
    typical = 2 * float(np.average((points**2).sum(axis=1), weights=holdout.weights)) + 1e-12
    roots = np.sqrt(holdout.weights)[:, None]
    truth, blocks = (targets == 1) * roots, list(by_size(renumbered(holdout.groups)))
    ridges = [r for r in _RIDGES if r >= _LEAST_RIDGE_A_WEIGHT * holdout.weights.mean()]
    results = []
    for gamma in (sharpness / typical for sharpness in sharpnesses):
        values, vectors = linalg.eigh(
            _kernel(points, points, gamma) * roots * roots.T, driver="evd"
        )
        projected = vectors.T @ truth
        for ridge in ridges:
            scaled = vectors / (np.maximum(values, 0) + ridge)
            dual, error = scaled @ projected, 0.0
            for rows in blocks:
                inverse = scaled[rows] @ vectors[rows].swapaxes(1, 2)
                error += float((np.linalg.solve(inverse, dual[rows]) ** 2).sum())
            results.append((error, gamma, ridge))
    return min(results)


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


def _unwhitened(weights: Floats, root: Floats) -> Floats:
    """The weights of whitened features, as weights of the features before `_whiten`."""
    return np.asarray(
        linalg.solve_triangular(root, weights, trans="T", lower=True, check_finite=False)
    )


def _batches(rows: Ints, progress: Progress) -> Iterator[Ints]:
    for first in range(0, len(rows), _ROWS):
        progress.checkpoint()
        yield rows[first : first + _ROWS]
