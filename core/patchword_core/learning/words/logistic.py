"""The paper's piecewise classifiers: one logistic regression a label, solved together."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from patchword_core.arrays import Floats, Ints
from patchword_core.learning.holdout import Holdout
from patchword_core.learning.scoring.metrics import UNKNOWN
from patchword_core.progress import Progress

PAPER_PENALTY = 0.0002
_FOLDS = 3
# Multiples of the rows' mean squared distance from their centre, so that units do not matter.
_PENALTIES = (0.01, 0.1, 0.3, 1.0, 3.0)


@dataclass(frozen=True, eq=False)
class Logistic:
    """A map from (N, D) to log-odds (N, labels), with `coefficients` (D, labels)."""

    coefficients: Floats
    intercepts: Floats

    def __call__(self, X: Floats) -> Floats:
        return np.asarray(X @ self.coefficients + self.intercepts)


def fit_logistic(
    X: Floats, targets: Ints, counts: Floats, penalty: float, progress: Progress
) -> Logistic:
    """Minimise Σ count log(1 + exp(-y wᵀx)) + penalty/2 wᵀw over each column's known rows."""
    centre = X.mean(axis=0)
    # L-BFGS needs few steps along axes on which the curvature is about level.
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(X.T, bias=True)) * counts.sum())
    known, positive = (targets != UNKNOWN) * counts[:, None], targets == 1
    prior = (counts @ positive + 0.5) / (known.sum(axis=0) + 1)
    curvature = prior * (1 - prior)
    step = (
        np.append(np.maximum(variances, 0), counts.sum() + 1e-3)[:, None] * curvature + penalty
    ) ** -0.5
    design = np.column_stack([(X - centre) @ axes, np.ones(len(X))]).astype(np.float32)
    start = np.zeros_like(step)
    start[-1] = np.log(prior / (1 - prior))
    sign = np.where(positive, np.float32(-1), np.float32(1))

    def loss(flat: Floats) -> tuple[float, Floats]:
        progress.checkpoint()
        weights = start + flat.reshape(step.shape) * step
        against = np.maximum(design @ weights.astype(np.float32) * sign, -30)
        losses = np.maximum(against, 0) + np.log1p(np.exp(-np.minimum(np.abs(against), 30)))
        gradient = (design.T @ (expit(against) * sign * known)).astype(np.float64)
        gradient[:-1] += penalty * weights[:-1]
        total = (losses * known).sum(dtype=np.float64) + penalty / 2 * (weights[:-1] ** 2).sum()
        return float(total), (gradient * step).ravel()

    options = {"maxiter": 100, "ftol": 1e-5, "maxcor": 5}
    found = minimize(loss, np.zeros(step.size), jac=True, method="L-BFGS-B", options=options)
    weights = start + found.x.reshape(step.shape) * step
    coefficients = axes @ weights[:-1]
    return Logistic(coefficients.astype(np.float32), weights[-1] - centre @ coefficients)


def out_of_fold(
    X: Floats, targets: Ints, counts: Floats, groups: Ints, penalty: float, progress: Progress
) -> Floats:
    """Log-odds (N, labels), each row's from a fit without its third of the groups."""
    fold = np.random.default_rng(0).permutation(groups.max() + 1)[groups] % _FOLDS
    scores = np.empty(targets.shape, np.float32)
    for held in (fold == number for number in np.unique(fold)):
        fitted = fit_logistic(X[~held], targets[~held], counts[~held], penalty, progress)
        scores[held] = fitted(X[held])
    return scores


def tune_penalty(X: Floats, targets: Ints, holdout: Holdout, progress: Progress) -> float:
    """The penalty of least out-of-fold log loss."""
    sample = targets[:, :: max(1, targets.shape[1] // 12)]

    def log_loss(penalty: float) -> float:
        odds = out_of_fold(X, sample, holdout.weights, holdout.groups, penalty, progress)
        losses = np.logaddexp(0, np.where(sample == 1, -odds, odds)) * (sample != UNKNOWN)
        return float(holdout.weights @ losses.sum(axis=1))

    spread = float(X.var(axis=0).sum()) + 1e-12
    return min((share * spread for share in _PENALTIES), key=log_loss)
