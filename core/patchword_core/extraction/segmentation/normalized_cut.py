"""Recursive two-way normalized cuts (Shi and Malik, 2000)."""

import numpy as np
from scipy.linalg import lapack

from patchword_core.arrays import Floats, Ints


def normalized_cut(weights: Floats, count: int, sizes: Floats | None = None) -> Ints:
    """Group a graph's nodes into `count` parts, always making the cheapest cut next.

    A part's volume is the sum of its nodes' `sizes`. By default those are their degrees in the
    whole graph, so that the costs of different parts' cuts can be compared.
    """
    sizes = weights.sum(axis=1) if sizes is None else sizes
    parts: list[Ints] = [np.arange(len(weights))]
    cuts: list[tuple[float, Ints, Ints]] = []
    while len(parts) < min(count, len(weights)):
        cuts += [_best_cut(weights, sizes, part) for part in parts[len(cuts) :]]
        cheapest = min(range(len(cuts)), key=lambda index: cuts[index][0])
        del parts[cheapest]
        parts += cuts.pop(cheapest)[1:]
    groups = np.empty(len(weights), np.intp)
    for number, part in enumerate(parts):
        groups[part] = number
    return groups


def _best_cut(weights: Floats, sizes: Floats, nodes: Ints) -> tuple[float, Ints, Ints]:
    """The least Ncut(A, B) = cut / vol(A) + cut / vol(B) along the second eigenvector, A and B."""
    if len(nodes) < 2:
        return np.inf, nodes, nodes[:0]
    inner = weights.take(nodes, axis=0).take(nodes, axis=1)
    degree, volume = inner.sum(axis=1), sizes[nodes]
    scale = volume**-0.5
    laplacian = inner * -scale * scale[:, None]
    np.fill_diagonal(laplacian, (degree - inner.diagonal()) / volume)
    order = (_second_eigenvector(laplacian) * scale).argsort(kind="stable")

    rank = order.argsort().astype(np.int16)
    to_earlier = np.einsum("ij,ij->i", inner, rank[:, None] > rank)
    cut = (degree - 2 * to_earlier)[order].cumsum()[:-1]
    left = volume[order].cumsum()[:-1]
    cost = cut / left + cut / (volume.sum() - left)
    split = int(cost.argmin()) + 1
    return float(cost[split - 1]), nodes[order[:split]], nodes[order[split:]]


def _second_eigenvector(matrix: Floats) -> Floats:
    # Most parts are so small that `eigh`'s own checks would take longer than the work.
    solve = lapack.ssyevr if matrix.dtype == np.float32 else lapack.dsyevr
    _, vectors, *_ = solve(matrix.T, range="I", il=2, iu=2, lower=True, overwrite_a=True)
    return np.asarray(vectors[:, 0])
