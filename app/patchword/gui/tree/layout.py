"""Where each word goes.

Co-occurrence trees are mostly a few hubs with dozens of leaves, which makes layered and radial
drawings too large to read. So hubs are packed as discs big enough for their leaves, and each
leaf then takes the nearest free place to its hub.
"""

from dataclasses import dataclass

import numpy as np

from patchword.gui.tree.discs import pack_discs
from patchword.gui.tree.forest import NO_PARENT, rooted
from patchword.gui.tree.occupancy import Occupancy
from patchword_core.arrays import Floats, Ints
from patchword_core.progress import Progress

RIGHT, LEFT, BELOW, ABOVE = range(4)
_NAME_GAP = 2.0
# The share of a hub's disc that its words fill.
_FILL = 0.72
# Small trees have room to spare, and their links should be long enough to see and click.
_ROOMY_WORDS = 60


@dataclass(frozen=True, eq=False)
class Layout:
    """Each word's dot, and the side of it on which the name stands."""

    centres: Floats
    sides: Ints


def name_offsets(radii: Floats, sizes: Floats) -> Floats:
    """From a dot's centre to its name's top left corner: (words, side, 2)."""
    clear = radii + _NAME_GAP
    width, height = sizes.T
    corners = [
        (clear, -height / 2),
        (-clear - width, -height / 2),
        (-width / 2, clear),
        (-width / 2, -clear - height),
    ]
    return np.asarray(np.transpose(corners, (2, 0, 1)))


def arrange(
    forest: Ints, counts: Ints, radii: Floats, sizes: Floats, stretch: float, progress: Progress
) -> Layout:
    """Lay out dots of `radii` with names of `sizes`, about `stretch` times as wide as high."""
    parents, order = rooted(forest, counts)
    is_hub = np.isin(np.arange(len(counts)), parents) | (parents == NO_PARENT)
    hubs = np.array([word for word in order if is_hub[word]])
    roomy = min(1.0, _ROOMY_WORDS / len(counts)) ** 2
    boxes = _footprints(radii, sizes, padding=1 + 5 * roomy)
    boxes[hubs] += np.array([-1, -1, 1, 1]) * 4

    footprints = boxes[np.arange(len(counts)), np.where(is_hub, BELOW, RIGHT)]
    areas = np.prod(footprints[:, 2:] - footprints[:, :2], axis=1)
    owners = np.where(is_hub, np.arange(len(counts)), parents)
    cluster_areas = np.bincount(owners, areas, minlength=len(counts))[hubs]
    disc_of = {word: disc for disc, word in enumerate(hubs.tolist())} | {NO_PARENT: NO_PARENT}
    targets = pack_discs(
        np.array([disc_of[parent] for parent in parents[hubs].tolist()]),
        np.sqrt(cluster_areas / (np.pi * stretch * _FILL)),
    ) * (stretch, 1)

    taken = Occupancy(stretch)
    centres, sides = np.zeros((len(counts), 2)), np.full(len(counts), BELOW)
    for hub, target in zip(hubs, targets, strict=True):
        progress.checkpoint()
        centres[hub], _ = taken.take(target, boxes[hub, [BELOW, BELOW]])
    for hub in hubs[parents[hubs] != NO_PARENT]:
        taken.keep_clear(centres[hub], centres[parents[hub]])
    reaches = np.zeros(len(counts))
    for leaf in _leaves_in_turn(np.flatnonzero(~is_hub), parents, counts):
        progress.checkpoint()
        hub = parents[leaf]
        centres[leaf], sides[leaf] = taken.take(centres[hub], boxes[leaf, :2], reaches[hub])
        reaches[hub] = taken.distance(centres[leaf], centres[hub])
    return Layout(centres, sides)


def _footprints(radii: Floats, sizes: Floats, padding: float) -> Floats:
    """The box round a dot and its name, about the dot's centre: (words, side, 4)."""
    corners, dots = name_offsets(radii, sizes), radii[:, None, None]
    low = np.minimum(corners, -dots) - padding
    high = np.maximum(corners + sizes[:, None], dots) + padding
    return np.concatenate([low, high], axis=2)


def _leaves_in_turn(leaves: Ints, parents: Ints, counts: Ints) -> Ints:
    """Every hub's commonest leaf, then every hub's second, so that no hub is crowded out."""
    grouped = leaves[np.lexsort((-counts[leaves].astype(float), parents[leaves]))]
    turns = np.arange(len(grouped)) - np.searchsorted(parents[grouped], parents[grouped])
    return grouped[np.argsort(turns, kind="stable")]
