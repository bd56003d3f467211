"""From pixels to a map of segments."""

import numpy as np
from skimage import graph

from patchword_core.arrays import Floats, Ints, Pixels
from patchword_core.segmentation.affinity import affinities, shared_borders
from patchword_core.segmentation.normalized_cut import normalized_cut
from patchword_core.segmentation.superpixels import grid_means, region_means, superpixels, to_lab

# Shading changes lightness within one surface, so it counts for less than hue.
_LAB_WEIGHTS = np.array([0.6, 1, 1], np.float32)


def superpixel_count(segments: int) -> int:
    return 70 + 8 * segments


def cut_segments(pixels: Pixels, count: int, tokens: Floats | None = None) -> Ints:
    """`count` segments (fewer in a tiny image), numbered from the largest.

    `tokens` is a backbone's grid of patch vectors. With it, cuts follow things more than colours.
    """
    lab = to_lab(pixels)
    labels = superpixels(lab, superpixel_count(count))
    colours = region_means(labels, lab) * _LAB_WEIGHTS
    if tokens is None:
        cues = [(colours, 3.0)]
    else:
        meanings = grid_means(labels, tokens)
        cues = [(colours, 1.0), (meanings / np.linalg.norm(meanings, axis=1, keepdims=True), 2.5)]
    groups = normalized_cut(affinities(shared_borders(labels), cues), count)
    return _largest_first(groups[labels])


def skimage_segments(pixels: Pixels, count: int) -> Ints:
    """scikit-image's cut on the same superpixels. It decides the number of segments itself."""
    labels = superpixels(to_lab(pixels), superpixel_count(count))
    if labels.max() == 0:
        return _largest_first(labels)
    adjacency = graph.rag_mean_color(pixels, labels, mode="similarity")
    return _largest_first(graph.cut_normalized(labels, adjacency, rng=0))


def _largest_first(labels: Ints) -> Ints:
    ranks = np.argsort(np.argsort(-np.bincount(labels.ravel()), kind="stable"))
    numbered = ranks[labels]
    return np.asarray(numbered.astype(np.min_scalar_type(numbered.max())))
