"""Lexicons of the shapes that the label tree has to draw."""

import itertools

import numpy as np

from patchword_core.predictions import Lexicon

SHAPES = ("hubs", "star", "chain", "forest", "dense", "unlinked")
_ids = itertools.count()


def lexicon_of(words, counts, edges, strengths, kind="trained"):
    return Lexicon(
        id=f"lexicon-{next(_ids)}",
        kind=kind,
        words=tuple(words),
        counts=np.asarray(counts),
        thresholds=np.full(len(words), 0.5),
        edges=np.asarray(edges, dtype=int).reshape(-1, 2),
        strengths=np.asarray(strengths, dtype=float),
    )


def shaped_lexicon(shape, size):
    """Made-up words whose counts fall off as those of real captions do."""
    rng = np.random.default_rng(0)
    letters = list("aeioulmnrstw")
    words = ["".join(rng.choice(letters, rng.integers(2, 9))) + str(i) for i in range(size)]
    counts = 2 + 2000 // np.arange(1, size + 1)
    hubs = [(rng.choice(i, p=counts[:i] / counts[:i].sum()), i) for i in range(1, size)]
    edges = {
        "hubs": hubs,
        "star": [(0, i) for i in range(1, size)],
        "chain": [(i - 1, i) for i in range(1, size)],
        "forest": [edge for edge in hubs if edge[1] % 5],
        "dense": np.column_stack(np.triu_indices(size, 1)),
        "unlinked": [],
    }[shape]
    edges = np.asarray(edges, dtype=int).reshape(-1, 2)
    return lexicon_of(words, counts, edges, counts[edges].prod(axis=1) * rng.random(len(edges)))
