"""Stochastic gradient descent for small networks, and the affine layers that they are made of."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass

import numpy as np

from patchword_core.arrays import Floats
from patchword_core.progress import Progress

_LAYER_RATE = 0.02
_HEAD_RATE = 0.005
_DECAY = 0.15
_WARM_UP = 20


@dataclass(frozen=True)
class Schedule:
    """So many `steps`, at a share, `pace`, of the full learning rate. Each advances `progress`.

    The matrices are too small to gain from threads, so steps are taken within `one_thread`.
    """

    steps: int
    pace: float
    progress: Progress
    one_thread: Callable[[], AbstractContextManager[None]]


def descend(
    layers: Sequence[Floats],
    heads: Sequence[Floats],
    gradients: Iterator[Sequence[Floats]],
    schedule: Schedule,
) -> None:
    """Change the matrices in place: `layers` by Muon (Jordan et al., 2024), and `heads` by Adam.

    Each item of `gradients` is for the matrices as they then stand, layers first.
    """
    means = [np.zeros_like(matrix) for matrix in (*layers, *heads)]
    squares = [np.zeros_like(matrix) for matrix in heads]
    for step in range(1, schedule.steps + 1):
        pace = schedule.pace * min(step / _WARM_UP, 1, 1.5 * (1 - step / (schedule.steps + 1)))
        with schedule.one_thread():
            found = next(gradients)
            for mean, gradient in zip(means, found, strict=True):
                mean += 0.1 * (gradient - mean)
            for matrix, mean, gradient in zip(layers, means, found, strict=False):
                matrix *= 1 - pace * _LAYER_RATE * _DECAY
                matrix -= pace * _LAYER_RATE * _orthogonalised(0.9 * mean + 0.1 * gradient)
        for at, (matrix, square) in enumerate(zip(heads, squares, strict=True), len(layers)):
            square += max(0.01, 1 / step) * (found[at] ** 2 - square)
            matrix -= pace * _HEAD_RATE * means[at] / (np.sqrt(square) + 1e-8)
        schedule.progress.advance()


def random_layer(inputs: int, outputs: int, rng: np.random.Generator) -> Floats:
    return np.asarray(rng.standard_normal((inputs + 1, outputs), np.float32) * inputs**-0.5)


def affine(inputs: Floats, matrix: Floats) -> Floats:
    """The inputs (…, D) through a matrix (D + 1, outputs), whose last row is the bias."""
    outputs = inputs.reshape(-1, inputs.shape[-1]) @ matrix[:-1]
    outputs += matrix[-1]
    return np.asarray(outputs.reshape(*inputs.shape[:-1], matrix.shape[1]))


def affine_gradient(inputs: Floats, by_outputs: Floats) -> Floats:
    """The gradient of `affine`'s matrix, given that of its outputs."""
    rows = by_outputs.reshape(-1, by_outputs.shape[-1])
    return np.vstack([inputs.reshape(-1, inputs.shape[-1]).T @ rows, rows.sum(axis=0)])


def dropout(shape: tuple[int, ...], share: float, rng: np.random.Generator) -> Floats:
    """Factors that leave out a share of some values, and keep their mean."""
    return ((rng.random(shape) > share) / (1 - share)).astype(np.float32)


def _orthogonalised(matrix: Floats) -> Floats:
    """A tall matrix with its singular values brought near 1, by Newton-Schulz iteration."""
    matrix = matrix / (np.linalg.norm(matrix) + 1e-12)
    gram = matrix.T @ matrix
    factor = identity = np.eye(len(gram), dtype=np.float32)
    for _ in range(4):
        step = 3.4445 * identity - 4.775 * gram + 2.0315 * gram @ gram
        gram, factor = step @ gram @ step, factor @ step
    return np.asarray(matrix @ factor)
