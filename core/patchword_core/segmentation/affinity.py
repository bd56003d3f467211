"""How strongly neighbouring superpixels belong together."""

import numpy as np

from patchword_core.arrays import Floats, Ints

# Keeps the graph connected, and stops one odd superpixel from being the cheapest cut.
_FLOOR = 1e-3


def shared_borders(labels: Ints) -> Floats:
    """The symmetric matrix of border lengths between regions, in pixels."""
    count = int(labels.max()) + 1
    lengths = np.zeros(count * count)
    for first, second in ((labels[:, :-1], labels[:, 1:]), (labels[:-1], labels[1:])):
        differs = first != second
        pairs = first[differs].astype(np.intp) * count + second[differs]
        lengths += np.bincount(pairs, minlength=lengths.size)
    square = lengths.reshape(count, count)
    return square + square.T


def affinities(borders: Floats, cues: list[tuple[Floats, float]]) -> Floats:
    """Border length times exp(-distance), summed over `cues` of (region features, weight).

    Each cue's distance is measured against its own mean in this photo, so that a foggy picture
    is cut as readily as a vivid one.
    """
    first, second = np.nonzero(borders)
    weights = np.zeros_like(borders)
    if not first.size:
        return weights
    distance = np.zeros(first.size)
    for features, weight in cues:
        gaps = np.linalg.norm(features[first] - features[second], axis=1)
        distance += weight * gaps / (gaps.mean() + 1e-6)
    weights[first, second] = borders[first, second] * (np.exp(-distance) + _FLOOR)
    return weights
