"""Dividing a map of classes into segments, and joining segments into regions."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from skimage.measure import label

from patchword_core.arrays import Ints
from patchword_core.extraction.segmentation.affinity import across_borders

_MOST_THINGS = 2000
# A part of a stretch with less of the photo than this is not a segment of its own.
_SLIVER = 0.005


def divided(classes: Ints, cut: Ints) -> Ints:
    """Segments that each lie within one class: its connected stretches, split along the `cut`.

    Both maps have one shape. Past 2,000 stretches, the smallest ones of each class are pooled.
    """
    stretches = label(classes, background=-1, connectivity=1) - 1
    sizes = np.bincount(stretches.ravel())
    if len(sizes) > _MOST_THINGS:
        is_small = np.argsort(np.argsort(-sizes, kind="stable")) >= _MOST_THINGS
        pooled = np.where(is_small[stretches], len(sizes) + classes.astype(np.intp), stretches)
        stretches = renumbered(pooled)[0].astype(np.intp)
    count = int(cut.max()) + 1
    pairs = stretches * count + cut
    areas = np.bincount(pairs.ravel(), minlength=(stretches.max() + 1) * count).reshape(-1, count)
    part = np.where(areas >= _SLIVER * cut.size, np.arange(count), areas.argmax(axis=1)[:, None])
    return renumbered((part + count * np.arange(len(areas))[:, None]).ravel()[pairs])[0]


def renumbered(labels: Ints) -> tuple[Ints, Ints]:
    """The map with its labels numbered from 0 without gaps, and the old label of each."""
    occurs = np.bincount(labels.ravel()) > 0
    numbers = (np.cumsum(occurs) - 1).astype(np.min_scalar_type(occurs.sum()))
    return numbers[labels], np.flatnonzero(occurs)


def joined(segment_map: Ints, names: Ints) -> Ints:
    """Each segment's region: segments that touch and have one number in `names` share theirs."""
    first, second = across_borders(segment_map)
    alike = names[first] == names[second]
    links = sparse.coo_array(
        (np.ones(alike.sum()), (first[alike], second[alike])), shape=(len(names), len(names))
    )
    return np.asarray(connected_components(links, directed=False)[1])
