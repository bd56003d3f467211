"""Message passing over words: exact on a forest, loopy on a denser graph.

A labelling y scores Σ_i node_i y_i + Σ_ij edge_ij y_i y_j. Every message is one number, the
log-odds that it adds to its receiver. Arrays hold one row for each photo.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints

FREE = -1
# Log-odds that no edge can outweigh, yet small enough to leave float64 its precision.
_CERTAIN = 1e4
_LOOPY_SWEEPS = 30

Message = Callable[[Floats, Floats], Floats]
# Children, their parents, and the edges between them; no parent occurs twice in one batch.
Batch = tuple[Ints, Ints, Ints]


def marginals(edges: Ints, node: Floats, edge: Floats, fixed: Ints | None = None) -> Floats:
    """Each word's probability by sum-product. `fixed` holds 1, 0 or FREE for each word."""
    node, edge = _by_word(node, fixed), _by_word(edge)
    batches = _schedule(edges, len(node))
    if batches is None:
        return _sigmoid(_loopy(edges, node, edge, _summed)).T
    return _sigmoid(_downward(batches, _upward(batches, node, edge, _summed), edge)).T


def most_likely(edges: Ints, node: Floats, edge: Floats, fixed: Ints | None = None) -> Bools:
    """The best labelling by max-product. A tie leaves the word out."""
    node, edge = _by_word(node, fixed), _by_word(edge)
    batches = _schedule(edges, len(node))
    if batches is None:
        return (_loopy(edges, node, edge, _maximised) > 0).T
    below = _upward(batches, node, edge, _maximised)
    best = below > 0
    for children, parents, links in reversed(batches):
        best[children] = below[children] + edge[links] * best[parents] > 0
    return best.T


def expectations(edges: Ints, node: Floats, edge: Floats) -> tuple[Floats, Floats, Floats]:
    """The log of Z, each word's probability, and each edge's of having both words, on a forest."""
    node, edge = _by_word(node), _by_word(edge)
    batches = _schedule(edges, len(node))
    if batches is None:
        raise ValueError("The exact likelihood needs a graph without loops.")
    below = _upward(batches, node, edge, _summed)
    single = _sigmoid(_downward(batches, below, edge))
    both = np.empty_like(edge)
    for children, parents, links in batches:
        both[links] = single[parents] * _sigmoid(below[children] + edge[links])
    return _softplus(below).sum(axis=0), single.T, both.T


def node_potentials(edges: Ints, scores: Floats, edge: Floats) -> Floats:
    """The node log-odds under which the words' probabilities are `scores`: `marginals` undone.

    An edge's table of joint probabilities is fixed by its margins and its odds ratio (Plackett,
    1965), and the table gives the message that each end receives.
    """
    scores = np.clip(_by_word(scores), 1e-12, 1 - 1e-6)
    first, second, ratio = scores[edges[:, 0]], scores[edges[:, 1]], np.exp(_by_word(edge))
    middle, product = 1 + (ratio - 1) * (first + second), ratio * first * second
    both = 2 * product / (middle + np.sqrt(np.maximum(middle**2 - 4 * (ratio - 1) * product, 0)))
    neither = np.maximum(1 - first - second + both, 1e-30)
    odds = np.log(scores / (1 - scores))
    node = odds.copy()
    for ends, chance in zip(edges.T, (first, second), strict=True):
        np.add.at(node, ends, np.log(np.maximum(chance - both, 1e-30) / neither) - odds[ends])
    return node.T


def is_forest(edges: Ints, words: int) -> bool:
    return _schedule(edges, words) is not None


def _by_word(values: Floats, fixed: Ints | None = None) -> Floats:
    if fixed is not None:
        values = np.where(fixed == FREE, values, np.where(fixed == 1, _CERTAIN, -_CERTAIN))
    return np.ascontiguousarray(values.T, np.float64)


def _softplus(odds: Floats) -> Floats:
    return np.asarray(np.maximum(odds, 0) + np.log1p(np.exp(-np.abs(odds))))


def _sigmoid(odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(np.minimum(-odds, 700))))


def _summed(belief: Floats, edge: Floats) -> Floats:
    return _softplus(belief + edge) - _softplus(belief)


def _maximised(belief: Floats, edge: Floats) -> Floats:
    return np.asarray(np.maximum(belief + edge, 0) - np.maximum(belief, 0))


def _upward(batches: list[Batch], node: Floats, edge: Floats, message: Message) -> Floats:
    """Each word's log-odds given only its own subtree."""
    below = node.copy()
    for children, parents, links in batches:
        below[parents] += message(below[children], edge[links])
    return below


def _downward(batches: list[Batch], below: Floats, edge: Floats) -> Floats:
    belief = below.copy()
    for children, parents, links in reversed(batches):
        elsewhere = belief[parents] - _summed(below[children], edge[links])
        belief[children] += _summed(elsewhere, edge[links])
    return belief


def _loopy(edges: Ints, node: Floats, edge: Floats, message: Message) -> Floats:
    senders, receivers = edges.T.ravel(), edges[:, ::-1].T.ravel()
    both_ways = np.vstack([edge, edge])
    sent = np.zeros_like(both_ways)
    order = np.argsort(receivers, kind="stable")
    joined, starts = np.unique(receivers[order], return_index=True)
    belief = node.copy()
    for _ in range(_LOOPY_SWEEPS):
        returned = np.roll(sent, len(edges), axis=0)
        # Damping keeps short loops from oscillating.
        sent = (sent + message(belief[senders] - returned, both_ways)) / 2
        belief[joined] = node[joined] + np.add.reduceat(sent[order], starts)
    return belief


def _schedule(edges: Ints, words: int) -> list[Batch] | None:
    """Batches from the leaves to the roots, or None if the graph has a loop."""
    return _cached_schedule(edges.astype(np.int64).tobytes(), words)


@lru_cache(maxsize=8)
def _cached_schedule(packed_edges: bytes, words: int) -> list[Batch] | None:
    edges = np.frombuffer(packed_edges, np.int64).reshape(-1, 2).tolist()
    neighbours: list[dict[int, int]] = [{} for _ in range(words)]
    for link, (first, second) in enumerate(edges):
        neighbours[first][second] = neighbours[second][first] = link
    batches: list[Batch] = []
    leaves = [word for word in range(words) if len(neighbours[word]) == 1]
    while leaves:
        peeled: dict[int, tuple[int, int, int]] = {}
        waiting = []
        for leaf in leaves:
            if not neighbours[leaf]:
                continue
            ((parent, link),) = neighbours[leaf].items()
            if parent in peeled or leaf in peeled:
                waiting.append(leaf)
                continue
            peeled[parent] = (leaf, parent, link)
            del neighbours[leaf][parent], neighbours[parent][leaf]
            if len(neighbours[parent]) == 1:
                waiting.append(parent)
        if peeled:
            children, parents, links = np.array(list(peeled.values())).T
            batches.append((children, parents, links))
        leaves = waiting
    return None if any(neighbours) else batches
