"""From pixels to a map of segments."""

import numpy as np
from PIL import Image

from patchword_core.arrays import Floats, Ints, Pixels
from patchword_core.extraction.segmentation.affinity import affinities, shared_borders
from patchword_core.extraction.segmentation.colour import to_lab
from patchword_core.extraction.segmentation.doubling import doubled
from patchword_core.extraction.segmentation.means import grid_means, label_means
from patchword_core.extraction.segmentation.normalized_cut import normalized_cut
from patchword_core.extraction.segmentation.superpixels import skimage_slic, slic

# Shading changes lightness within one surface, so it counts for less than hue.
_LAB_WEIGHTS = np.array([0.6, 1, 1], np.float32)
# A photo is halved only if that leaves its superpixels this many pixels each.
_PIXELS_A_SUPERPIXEL = 36


def cut_segments(pixels: Pixels, count: int, tokens: Floats | None = None) -> Ints:
    """`count` segments (fewer in a tiny image), numbered from the largest.

    `tokens` is a backbone's grid of patch vectors. With it, cuts follow things more than colours.
    The photo is cut at half its size, and only the borders are then placed at full size.
    """
    superpixels = _superpixel_count(count)
    is_halved = pixels[::2, ::2, 0].size >= _PIXELS_A_SUPERPIXEL * superpixels
    lab = to_lab(np.asarray(Image.fromarray(pixels).reduce(2)) if is_halved else pixels)
    labels = slic(lab, superpixels)
    colours = label_means(labels, lab)
    groups = normalized_cut(_weights(labels, colours, tokens).astype(np.float32), count)
    return _largest_first(doubled(labels, groups, colours, pixels) if is_halved else groups[labels])


def full_size_segments(pixels: Pixels, count: int, tokens: Floats | None = None) -> Ints:
    """The same cut of scikit-image's superpixels at full size. Classic features use it."""
    lab = to_lab(pixels)
    labels = skimage_slic(lab, _superpixel_count(count))
    groups = normalized_cut(_weights(labels, label_means(labels, lab), tokens), count)
    return _largest_first(groups[labels])


def skimage_segments(pixels: Pixels, count: int) -> Ints:
    """scikit-image's superpixels and cut. It decides the number of segments itself."""
    from skimage import graph

    labels = skimage_slic(to_lab(pixels), _superpixel_count(count))
    if labels.max() == 0:
        return _largest_first(labels)
    adjacency = graph.rag_mean_color(pixels, labels, mode="similarity")
    return _largest_first(graph.cut_normalized(labels, adjacency, rng=0))


def _superpixel_count(segments: int) -> int:
    return 70 + 8 * segments


def _weights(labels: Ints, lab_means: Floats, tokens: Floats | None) -> Floats:
    colours = lab_means * _LAB_WEIGHTS
    if tokens is None:
        cues = [(colours, 3.0)]
    else:
        meanings = grid_means(labels, tokens)
        cues = [(colours, 1.0), (meanings / np.linalg.norm(meanings, axis=1, keepdims=True), 2.5)]
    return affinities(shared_borders(labels), cues)


def _largest_first(labels: Ints) -> Ints:
    sizes = np.bincount(labels.ravel())
    ranks = np.argsort(np.argsort(-sizes, kind="stable"))
    return ranks.astype(np.min_scalar_type(np.count_nonzero(sizes) - 1)).take(labels)
