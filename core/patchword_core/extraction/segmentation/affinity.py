"""How strongly neighbouring superpixels belong together."""

import numpy as np

from patchword_core.arrays import Floats, Ints

# Keeps the graph connected, and stops one odd superpixel from being the cheapest cut.
_FLOOR = 1e-3


def border_pixels(labels: Ints) -> tuple[Ints, Ints]:
    """The flat positions of each pair of neighbouring pixels whose labels differ."""
    flat, width = labels.ravel(), labels.shape[1]
    beside = flat[:-1] != flat[1:]
    beside[width - 1 :: width] = False
    left, upper = np.flatnonzero(beside), np.flatnonzero(flat[:-width] != flat[width:])
    return np.concatenate([left, upper]), np.concatenate([left + 1, upper + width])


def across_borders(labels: Ints) -> tuple[Ints, Ints]:
    """The two labels of each of those pairs."""
    first, second = border_pixels(labels)
    return labels.take(first), labels.take(second)


def shared_borders(labels: Ints) -> Floats:
    """The symmetric matrix of border lengths between labels, in pixels."""
    count = int(labels.max()) + 1
    first, second = across_borders(labels)
    pairs = first.astype(np.intp) * count + second
    square = np.bincount(pairs, minlength=count * count).reshape(count, count).astype(np.float64)
    return square + square.T


def affinities(borders: Floats, cues: list[tuple[Floats, float]]) -> Floats:
    """Border length times exp(-distance), summed over `cues` of (region features, weight).

    Each cue's distance is measured against its own mean in this photo, so that a foggy one
    is cut as readily as a vivid one.
    """
    first, second = np.divmod(np.flatnonzero(borders > 0), len(borders))
    first, second = first[first < second], second[first < second]
    weights = np.zeros_like(borders)
    if not first.size:
        return weights
    distance = np.zeros(first.size)
    for features, weight in cues:
        steps = features.take(first, axis=0)
        steps -= features.take(second, axis=0)
        gaps = np.sqrt(np.einsum("ij,ij->i", steps, steps))
        distance += weight * gaps / (gaps.mean() + 1e-6)
    strengths = borders[first, second] * (np.exp(-distance) + _FLOOR)
    weights[first, second] = weights[second, first] = strengths
    return weights
