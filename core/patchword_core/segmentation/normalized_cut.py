"""Recursive two-way normalized cuts (Shi and Malik, 2000)."""

import numpy as np
from scipy.linalg import eigh

from patchword_core.arrays import Floats, Ints


def normalized_cut(weights: Floats, count: int) -> Ints:
    """Group a graph's nodes into `count` parts, always making the cheapest cut next.

    A part's volume is its nodes' degree in the whole graph, so that the costs of different
    parts' cuts can be compared.
    """
    sizes = weights.sum(axis=1)
    parts: list[Ints] = [np.arange(len(weights))]
    cuts = [_best_cut(weights, sizes, parts[0])]
    while len(parts) < min(count, len(weights)):
        cheapest = min(range(len(cuts)), key=lambda index: cuts[index][0])
        del parts[cheapest]
        for half in cuts.pop(cheapest)[1:]:
            parts.append(half)
            cuts.append(_best_cut(weights, sizes, half))
    groups = np.empty(len(weights), np.intp)
    for number, part in enumerate(parts):
        groups[part] = number
    return groups


def _best_cut(weights: Floats, sizes: Floats, nodes: Ints) -> tuple[float, Ints, Ints]:
    """Ncut(A, B) = cut / vol(A) + cut / vol(B), least over the second eigenvector's thresholds."""
    if len(nodes) < 2:
        return np.inf, nodes, nodes[:0]
    inner = weights[np.ix_(nodes, nodes)]
    degree = inner.sum(axis=1)
    volume = sizes[nodes]
    scale = volume**-0.5
    laplacian = (np.diag(degree) - inner) * scale * scale[:, None]
    _, vectors = eigh(laplacian, subset_by_index=(1, 1), check_finite=False)
    order = np.argsort(vectors[:, 0] * scale, kind="stable")

    to_earlier = np.tril(inner[np.ix_(order, order)]).sum(axis=1)
    cut = np.cumsum(degree[order] - 2 * to_earlier)[:-1]
    left = np.cumsum(volume[order])[:-1]
    cost = cut / left + cut / (volume.sum() - left)
    split = int(cost.argmin()) + 1
    return float(cost[split - 1]), nodes[order[:split]], nodes[order[split:]]
