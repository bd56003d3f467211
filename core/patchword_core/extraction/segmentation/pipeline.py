"""From pixels to a map of segments."""

import numpy as np
from PIL import Image

from patchword_core.arrays import Floats, Ints, Pixels
from patchword_core.extraction.segmentation.normalized_cut import normalized_cut
from patchword_core.extraction.segmentation.pieces import (
    border_pixels,
    grid_means,
    label_means,
    shared_borders,
)
from patchword_core.extraction.segmentation.superpixels import skimage_slic, slic, to_lab

# Shading changes lightness within one surface, so it counts for less than hue.
_LAB_WEIGHTS = np.array([0.6, 1, 1], np.float32)
# A photo is halved only if that leaves its superpixels this many pixels each.
_PIXELS_A_SUPERPIXEL = 36
# Keeps the graph connected, and stops one odd superpixel from being the cheapest cut.
_FLOOR = 1e-3
# A pixel changes sides only if its squared distance in Lab falls by more than noise explains.
_LEAST_GAIN = 100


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
    return _largest_first(
        _doubled(labels, groups, colours, pixels) if is_halved else groups[labels]
    )


def full_size_segments(pixels: Pixels, count: int, tokens: Floats | None = None) -> Ints:
    """The normalized cut of scikit-image's superpixels, at full size, as in release 0.1.0."""
    lab = to_lab(pixels)
    labels = skimage_slic(lab, _superpixel_count(count))
    groups = normalized_cut(_weights(labels, label_means(labels, lab), tokens), count)
    return _largest_first(groups[labels])


def textured_segments(pixels: Pixels, count: int, texture: Floats) -> Ints:
    """The cut for classic features: at full size, by colour and by each pixel's `texture`.

    A patterned thing's superpixels are weakly linked. By their degrees alone it would be too small
    to cut out, and a plain sky would be halved instead. So their areas count as much.
    """
    lab = to_lab(pixels)
    labels = skimage_slic(lab, _superpixel_count(count))
    cues = [(label_means(labels, lab) * _LAB_WEIGHTS, 3.0), (label_means(labels, texture), 1.0)]
    weights = _affinities(shared_borders(labels), cues)
    sizes = np.sqrt(weights.sum(axis=1) * np.bincount(labels.ravel()))
    return _largest_first(normalized_cut(weights, count, sizes)[labels])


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
    return _affinities(shared_borders(labels), cues)


def _affinities(borders: Floats, cues: list[tuple[Floats, float]]) -> Floats:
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


def _largest_first(labels: Ints) -> Ints:
    sizes = np.bincount(labels.ravel())
    ranks = np.argsort(np.argsort(-sizes, kind="stable"))
    return ranks.astype(np.min_scalar_type(np.count_nonzero(sizes) - 1)).take(labels)


def _doubled(labels: Ints, groups: Ints, colours: Floats, pixels: Pixels) -> Ints:
    """The map of `groups[labels]` at the size of `pixels`, which is twice that of `labels`.

    A pixel at a border between groups goes to the side whose label's Lab `colours` are closer.
    """
    height, width = pixels.shape[:2]
    labels = labels.astype(np.int16).repeat(2, axis=0).repeat(2, axis=1)[:height, :width].ravel()
    segments = groups.astype(np.uint8).take(labels)
    first, second = border_pixels(segments.reshape(height, width))
    own, other = np.concatenate([first, second]), np.concatenate([second, first])
    lab = to_lab(pixels.reshape(-1, 3).take(own, axis=0))
    steps = lab - colours.take(labels.take([own, other]), axis=0)
    stay, move = np.einsum("ijk,ijk->ij", steps, steps)
    moves = move + _LEAST_GAIN < stay
    # Joining a neighbour that is itself leaving would make a speck.
    is_leaving = np.zeros(len(segments), bool)
    is_leaving[own[moves]] = True
    moves &= ~is_leaving[other]
    segments[own[moves]] = segments[other[moves]]
    return segments.reshape(height, width)
