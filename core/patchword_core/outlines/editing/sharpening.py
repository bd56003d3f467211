"""Exact outlines from rough guesses: SAM's masks, one for each thing."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from scipy import ndimage
from skimage.segmentation import expand_labels, watershed

from patchword_core.library import PhotoObject
from patchword_core.outlines.editing.prompts import Box
from patchword_core.outlines.geometry import areas
from patchword_core.outlines.geometry.outline import Area

if TYPE_CHECKING:
    from patchword_core.outlines.editing.clicks import EncodedView

# Each takes some hundredths of a second, for which the user waits.
_MOST_MASKS = 200
# Below this IoU, SAM has outlined something other than the guess.
_AGREEMENT = 0.35
# Of the largest piece of its word.
_LEAST_PIECE = 0.05
# Things are apart where a neck is this thin, and each is this thick, as shares of the thickest.
_NECK, _BODY = 0.5, 0.7
_SEPARATING_SIDE = 400


def object_masks(
    objects: Sequence[PhotoObject], view_for: Callable[[Box], "EncodedView"]
) -> dict[PhotoObject, Area]:
    """SAM's mask for each of the largest objects, unless it lies elsewhere than the object."""
    masks = {}
    for one in sorted(objects, key=lambda one: -one.box[2] * one.box[3])[:_MOST_MASKS]:
        box = Box.sized(*one.box)
        mask = view_for(box).outline([box]).area()
        if areas.box_ious(np.array(mask.box_on(one.frame)), np.array(one.box)).item() >= _AGREEMENT:
            masks[one] = mask
    return masks


def sharpened(
    regions: Mapping[str, Sequence[Area]],
    drawn: Sequence[Area],
    view_for: Callable[[Box], "EncodedView"],
) -> list[tuple[str, Area]]:
    """The things in each word's regions, less specks and those that are `drawn` already."""
    things = []
    every = sorted((area for its in regions.values() for area in its), key=areas.size)
    largest = set(every[-_MOST_MASKS:])
    for word, its in regions.items():
        masks = [_region_mask(area, view_for) if area in largest else area for area in its if area]
        pieces = [piece for mask in masks for piece in separated(mask)]
        least = _LEAST_PIECE * max(map(areas.size, pieces), default=0)
        for piece in pieces:
            left = areas.without(piece, drawn)
            if areas.size(left) >= max(least, areas.size(piece) / 2):
                things.append((word, left))
    return things


def separated(area: Area) -> list[Area]:
    """An area's pieces, cut at the necks between touching things by a watershed."""
    inside = area.window(area.shape)[1]
    step = 1 + max(inside.shape) // _SEPARATING_SIDE
    small = inside[::step, ::step]
    depth = ndimage.distance_transform_edt(np.pad(small, 1))[1:-1, 1:-1]
    parts, count = ndimage.label(small, np.ones((3, 3)))
    thickest = np.append(np.inf, ndimage.maximum(depth, parts, range(1, count + 1)))[parts]
    cores, _ = ndimage.label(depth > _NECK * thickest, np.ones((3, 3)))
    cores[~np.isin(cores, cores[depth > _BODY * thickest])] = 0
    labels = expand_labels(watershed(-depth, cores, connectivity=2, mask=small), 2)
    labels = labels.repeat(step, 0).repeat(step, 1)[: len(inside), : inside.shape[1]] * inside
    top, left = area.box[:2]
    return [
        Area.of(labels[found] == number, area.shape, (top + found[0].start, left + found[1].start))
        for number, found in enumerate(ndimage.find_objects(labels), 1)
        if found
    ]


def _region_mask(region: Area, view_for: Callable[[Box], "EncodedView"]) -> Area:
    box = Box.sized(*region.box_on(region.shape))
    mask = view_for(box).outline([box]).area()
    return mask if areas.iou(mask, region) >= _AGREEMENT else region
