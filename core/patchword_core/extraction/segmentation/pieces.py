"""Operations on maps of labels: dividing, joining, and measuring borders and means."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from skimage.measure import label

from patchword_core.arrays import Floats, Ints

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


def border_pixels(labels: Ints) -> tuple[Ints, Ints]:
    """The flat positions of each pair of neighbouring pixels whose labels differ."""
    flat, width = labels.ravel(), labels.shape[1]
    beside = flat[:-1] != flat[1:]
    beside[width - 1 :: width] = False
    left, upper = np.flatnonzero(beside), np.flatnonzero(flat[:-width] != flat[width:])
    return np.concatenate([left, upper]), np.concatenate([left + 1, upper + width])


def across_borders(labels: Ints) -> tuple[Ints, Ints]:
    """The two labels of each pair of neighbouring pixels whose labels differ."""
    first, second = border_pixels(labels)
    return labels.take(first), labels.take(second)


def shared_borders(labels: Ints) -> Floats:
    """The symmetric matrix of border lengths between labels, in pixels."""
    count = int(labels.max()) + 1
    first, second = across_borders(labels)
    pairs = first.astype(np.intp) * count + second
    square = np.bincount(pairs, minlength=count * count).reshape(count, count).astype(np.float64)
    return square + square.T


def label_means(labels: Ints, values: Floats) -> Floats:
    """The mean of per-pixel `values` (height, width, channels) under each label."""
    flat = labels.ravel()
    weights = (1 / np.bincount(flat)).astype(np.float32)[flat]
    members = sparse.csc_array((weights, flat, np.arange(flat.size + 1)))
    return np.asarray(members @ values.reshape(flat.size, -1))


def grid_means(labels: Ints, grid: Floats) -> Floats:
    """Each label's mean of a coarser grid stretched bilinearly over the same photo."""
    (height, width), (rows, columns, channels) = labels.shape, grid.shape
    # A run of one label along a row is summed at once, from running totals.
    begins = np.ones(labels.shape, bool)
    begins[:, 1:] = labels[:, 1:] != labels[:, :-1]
    starts = np.flatnonzero(begins)
    y, x = np.divmod(starts, width)
    across = np.zeros((width + 1, columns))
    for column, weight in _nearest_two(width, columns):
        across[np.arange(1, width + 1), column] += weight
    across = across.cumsum(axis=0)
    runs = across.take(x + np.diff(starts, append=labels.size), axis=0)
    runs -= across.take(x, axis=0)

    count, owners = int(labels.max()) + 1, labels.ravel()[starts].astype(np.intp)
    (upper, upper_weight), (lower, lower_weight) = _nearest_two(height, rows)
    down = sparse.csc_array(
        (
            np.column_stack([upper_weight, lower_weight]).take(y, axis=0).ravel(),
            (owners[:, None] * rows + np.column_stack([upper, lower]).take(y, axis=0)).ravel(),
            2 * np.arange(len(starts) + 1),
        ),
        shape=(count * rows, len(starts)),
    )
    shares = (down @ runs).reshape(count, -1).astype(np.float32)
    return np.asarray(shares / shares.sum(axis=1, keepdims=True) @ grid.reshape(-1, channels))


def _nearest_two(pixels: int, cells: int) -> list[tuple[Ints, Floats]]:
    position = np.clip((np.arange(pixels) + 0.5) * cells / pixels - 0.5, 0, cells - 1)
    before = position.astype(np.intp)
    beyond = position - before
    return [(before, 1 - beyond), (np.minimum(before + 1, cells - 1), beyond)]
