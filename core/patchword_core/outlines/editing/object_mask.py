"""One object's mask, from the several that SAM offers. Masks are logits: positive is inside."""

import numpy as np
from scipy import ndimage

from patchword_core.arrays import Bools, Floats, Ints

# Of the largest part. Anything smaller that nobody clicked on is a speck.
_LEAST_PART = 0.1
# Of the object.
_LEAST_HOLE = 0.004
_CLICK_RADIUS = 1.5
# Added to SAM's own estimate of a first mask's IoU. People mostly mean the whole object.
_FOR_SIZE, _FOR_A_SHARP_EDGE = 0.05, 0.5
# SAM's masks lie a little inside those that people draw.
_WIDENING = 0.5


def best_mask(masks: Floats, quality: Floats, cells: Ints, inside: Bools, is_first: bool) -> int:
    """Which of SAM's four masks to take, given the clicks' (row, column) `cells`."""
    contradicted = ((masks[:, cells[:, 0], cells[:, 1]] > 0) != inside).sum(axis=1)
    merit = quality - contradicted
    if not is_first:
        # The first mask is made for several prompts. It yields only to one that heeds more.
        return int((merit + 0.5 * (np.arange(len(masks)) == 0)).argmax())
    sure, likely, possible = ((masks > level).sum(axis=(1, 2)) + 1 for level in (1, 0, -1))
    merit += _FOR_SIZE * np.log(likely) + _FOR_A_SHARP_EDGE * sure / possible
    return 1 + int(merit[1:].argmax())


def tidied(mask: Floats, cells: Ints, inside: Bools) -> Floats:
    """The mask without specks and pinholes, and true to every click."""
    mask = mask + _WIDENING
    parts, sizes = _parts(mask > 0, cells[inside])
    mask[(sizes < _LEAST_PART * np.bincount(parts.ravel())[1:].max(initial=0))[parts]] *= -1
    holes, sizes = _parts(mask <= 0, cells[~inside])
    mask[(sizes < _LEAST_HOLE * np.count_nonzero(mask > 0))[holes]] *= -1
    rows, columns = np.arange(len(mask))[:, None], np.arange(mask.shape[1])
    for (row, column), wanted in zip(cells, inside, strict=True):
        if (mask[row, column] > 0) != wanted:
            dot = _CLICK_RADIUS - np.hypot(rows - row, columns - column)
            mask[dot > 0] = dot[dot > 0] if wanted else -dot[dot > 0]
    return mask


def _parts(mask: Bools, clicked: Ints) -> tuple[Ints, Floats]:
    """Connected parts and their sizes, which are infinite for part 0 and for those clicked on."""
    parts, _ = ndimage.label(mask, np.ones((3, 3)))
    sizes = np.bincount(parts.ravel()).astype(float)
    sizes[[0, *parts[clicked[:, 0], clicked[:, 1]]]] = np.inf
    return parts, sizes
