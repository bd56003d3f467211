"""The skeleton of a word graph: its strongest spanning forest."""

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints

NO_PARENT = -1


def strongest_forest(words: int, edges: Ints, strengths: Floats) -> Bools:
    """Which edges belong to a maximum spanning forest (Kruskal)."""
    # Imported here, off the window's thread, to keep it out of the start-up.
    from scipy.cluster.hierarchy import DisjointSet

    trees = DisjointSet(range(words))
    kept = np.zeros(len(edges), dtype=bool)
    for edge in np.argsort(-strengths.astype(float), kind="stable"):
        kept[edge] = trees.merge(*edges[edge].tolist())
        if trees.n_subsets == 1:
            break
    return kept


def rooted(edges: Ints, counts: Ints) -> tuple[Ints, list[int]]:
    """Hang each tree from its commonest word.

    Returns each word's parent, and the words with every parent before its children.
    """
    neighbours: list[list[int]] = [[] for _ in counts]
    for first, second in edges.tolist():
        neighbours[first].append(second)
        neighbours[second].append(first)
    parents = np.full(len(counts), NO_PARENT)
    seen = np.zeros(len(counts), dtype=bool)
    order: list[int] = []
    for root in np.argsort(-counts.astype(float), kind="stable").tolist():
        waiting = [] if seen[root] else [root]
        while waiting:
            word = waiting.pop()
            seen[word] = True
            order.append(word)
            children = [other for other in neighbours[word] if not seen[other]]
            parents[children] = word
            waiting += children
    return parents, order
