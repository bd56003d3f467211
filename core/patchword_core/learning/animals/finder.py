"""The finder: from one frame's grid of tokens to the places where an animal may be."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps
from scipy import ndimage
from scipy.special import expit

from patchword_core.arrays import Arrays, Bools, Floats, Pixels
from patchword_core.learning.animals.movement import CELLS, GREY_SIDE
from patchword_core.learning.objects.boxes import around, centres, sizes
from patchword_core.learning.objects.views import MASK_SIDE, Crop
from patchword_core.learning.patches.tokens import enlarged
from patchword_core.learning.vectors import unit
from patchword_core.outlines.geometry.outline import resized

ANIMAL_PREFIX = "animal_"
# Each crop costs a run of the backbone, on so many patches each way.
CROPPED, _CROP_PATCHES = 2, 14
_CROP_PIXELS = 14 * _CROP_PATCHES
_MOST_CANDIDATES = 12
# A piece reaches down to this share of its peak, and the animal's own outline to the second.
_PIECE_LEVEL, _OUTLINE_LEVEL = 0.35, 0.6
# What lies within so many patches of an animal is its leg, tail or shadow, and no second animal.
SURROUNDINGS = 2
_CROP_MARGIN, _SMALLEST_CROP = 1.15, 0.12
_CELLS_A_PATCH = 4

# The class token and the grid of tokens for pixels, given the grid's rows and columns.
Backbone = Callable[[Pixels, int, int], tuple[Floats, Floats]]


class Candidates(NamedTuple):
    """The N >= 1 places in a frame that look most like an animal, by their `looks`, from 0 to 1.

    `boxes` (N, 4) run from 0 to 1 across the frame, and `masks` are stretched over them. The first
    CROPPED have `vectors`. The `look_map` (CELLS, CELLS) and `grey` cover the whole frame.
    """

    looks: Floats
    boxes: Floats
    masks: Bools
    vectors: Floats
    look_map: Floats
    grey: Pixels

    def as_features(self) -> Arrays:
        """The arrays under the names that they have among a photo's features."""
        return {f"{ANIMAL_PREFIX}{name}": array for name, array in self._asdict().items()}

    @classmethod
    def among(cls, features: Arrays) -> "Candidates":
        return cls._make(features[f"{ANIMAL_PREFIX}{name}"] for name in cls._fields)


@dataclass(frozen=True, eq=False)
class Finder:
    """A logistic regression for "animal", of any species, on unit tokens."""

    weights: Floats
    offset: float

    def look(self, tokens: Floats) -> Floats:
        """How much each of the tokens (…, D) looks like an animal, from 0 to 1."""
        return np.asarray(expit(unit(tokens) @ self.weights + self.offset), np.float32)

    def find(self, grid: Floats, pixels: Pixels, backbone: Backbone) -> Candidates:
        """The candidates in a frame, given its `grid` (rows, columns, D) and its `pixels`."""
        look, photo = self.look(grid), Image.fromarray(pixels)
        peaks, pieces = zip(*islice(_pieces(look), _MOST_CANDIDATES), strict=True)
        boxes, masks = zip(*(_outline(look, piece) for piece in pieces), strict=True)
        crops = (_crop(photo, box) for box in boxes[:CROPPED])
        vectors = [backbone(crop, _CROP_PATCHES, _CROP_PATCHES)[0] for crop in crops]
        return Candidates(
            np.array(peaks, np.float32),
            np.array(boxes, np.float32),
            np.array(masks),
            np.array(vectors, np.float16),
            np.asarray(Image.fromarray(look).resize((CELLS, CELLS), Image.Resampling.BILINEAR)),
            np.asarray(photo.convert("L").resize((GREY_SIDE, GREY_SIDE), Image.Resampling.BOX)),
        )


def smoothed(patches: Floats) -> Floats:
    """A map (rows, columns) in which a lone patch counts for less than a cluster."""
    return np.asarray(ndimage.gaussian_filter(patches, 0.6, mode="nearest"))


def covered(box: Floats, shape: tuple[int, ...], margin: int = 0) -> Bools:
    """The cells of a map that a box from 0 to 1 touches, and a margin of cells around them."""
    first = (np.floor(box[:2] * shape[::-1]) - margin).clip(0).astype(int)
    last = (np.ceil(box[2:] * shape[::-1]) + margin).astype(int)
    cells = np.zeros(shape, bool)
    cells[first[1] : last[1], first[0] : last[0]] = True
    return cells


def _pieces(look: Floats) -> Iterator[tuple[float, Bools]]:
    """Each peak with its patches, best first: CROPPED of them, and any more that are likely."""
    smooth, free, count = smoothed(look), np.ones(look.shape, bool), 0
    while free.any():
        peak = np.unravel_index(np.where(free, smooth, -1).argmax(), look.shape)
        if count >= CROPPED and smooth[peak] < 0.5:
            return
        above = free & (smooth >= _PIECE_LEVEL * smooth[peak])
        # A gap of one patch is bridged, so that a stem does not cut an animal in two.
        labels = ndimage.label(ndimage.binary_dilation(above, np.ones((2, 2))), np.ones((3, 3)))[0]
        piece = above & (labels == labels[peak])
        yield float(smooth[peak]), piece
        free &= ~covered(_box(piece), look.shape, SURROUNDINGS)
        count += 1


def _outline(look: Floats, piece: Bools) -> tuple[Floats, Bools]:
    """The box and the mask of the animal in a piece."""
    fine = enlarged((look * piece)[..., None], _CELLS_A_PATCH)[..., 0]
    inside = ndimage.binary_fill_holes(fine >= _OUTLINE_LEVEL * fine.max())
    (window,) = ndimage.find_objects(inside.astype(np.uint8))
    return _box(inside), resized(inside[window], (MASK_SIDE, MASK_SIDE)) > 0


def _box(cells: Bools) -> Floats:
    rows, columns = np.nonzero(cells)
    corners = columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
    return np.asarray(np.divide(corners, cells.shape[::-1] * 2))


def _crop(photo: Image.Image, box: Floats) -> Pixels:
    """A square around the box, as far as the frame allows, at full contrast: nights are dim."""
    size = np.array(photo.size)
    side = max(_CROP_MARGIN * (sizes(box) * size).max(), _SMALLEST_CROP * np.sqrt(size.prod()))
    extent = np.minimum(side / size, 1)
    corners = around(centres(box).clip(extent / 2, 1 - extent / 2), extent)
    pixels = Crop(tuple(corners.clip(0, 1).tolist())).pixels(photo, _CROP_PIXELS)
    return np.asarray(ImageOps.autocontrast(Image.fromarray(pixels), 0.5, preserve_tone=True))
