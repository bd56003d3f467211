"""Bringing segments that were cut at half size back to the photo's own."""

import numpy as np

from patchword_core.arrays import Floats, Ints, Pixels
from patchword_core.extraction.segmentation.affinity import border_pixels
from patchword_core.extraction.segmentation.colour import to_lab

# A pixel changes sides only if its squared distance in Lab falls by more than noise explains.
_MARGIN = 100


def doubled(labels: Ints, groups: Ints, colours: Floats, pixels: Pixels) -> Ints:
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
    moves = move + _MARGIN < stay
    # Joining a neighbour that is itself leaving would make a speck.
    is_leaving = np.zeros(len(segments), bool)
    is_leaving[own[moves]] = True
    moves &= ~is_leaving[other]
    segments[own[moves]] = segments[other[moves]]
    return segments.reshape(height, width)
