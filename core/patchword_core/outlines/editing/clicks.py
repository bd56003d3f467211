"""From clicks and boxes to the outline of one object."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from joblib import cpu_count
from PIL import Image
from scipy import ndimage
from skimage.measure import find_contours

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.extraction.backbones.sam.layout import MASK_SIDE, PHOTO_SIDE
from patchword_core.extraction.backbones.sam.model import Point, Role, Sam
from patchword_core.images.loading import LoadedImage, load_image, upright_size
from patchword_core.outlines.editing.prompts import Box, Click, Prompt
from patchword_core.outlines.geometry.outline import Area
from patchword_core.places import Places

_MOST_THREADS = 8
# Of the largest part. Anything smaller that nobody clicked on is a speck.
_LEAST_PART = 0.1
# Of the object.
_LEAST_HOLE = 0.004
_CLICK_RADIUS = 1.5
# Added to SAM's own estimate of a first mask's IoU. People mostly mean the whole object.
_FOR_SIZE, _FOR_A_SHARP_EDGE = 0.05, 0.5
# SAM's masks lie a little inside those that people draw.
_WIDENING = 0.5


def load_sam(places: Places, spare_cores: int = 0) -> Sam:
    """Load SAM, downloading its weights if they are not here."""
    cores = cpu_count(only_physical_cores=True) - spare_cores
    return Sam.load(places, threads=min(max(cores, 1), _MOST_THREADS))


def encode_file(sam: Sam, path: Path, box: Box | None) -> "EncodedView":
    """Encode a part of a photo, which is decoded only as finely as SAM will see it."""
    size = upright_size(path)
    shorter = min(box.width, box.height) if box else min(size)
    return EncodedView(sam, load_image(path, math.ceil(max(size) * PHOTO_SIDE / shorter)), box)


class EncodedView:
    """A part of a photo, ready for prompts. Making one takes seconds.

    `box` is in pixels of the full size, and `shape` is that size as (rows, columns).
    """

    def __init__(self, sam: Sam, image: LoadedImage, box: Box | None = None) -> None:
        whole = Box(0, 0, image.width, image.height)
        self.shape = image.height, image.width
        self.box = box = whole if box is None else box.within(whole)
        scales = np.tile(np.divide(image.pixels.shape[1::-1], whole[2:]), 2)
        in_pixels = np.minimum(np.multiply(box, scales), image.pixels.shape[1::-1] * 2)
        self._sam, self._encoding = sam, sam.encode(image.pixels, tuple(in_pixels.tolist()))

    def outline(self, prompts: Sequence[Prompt], earlier: "Offer | None" = None) -> "Offer":
        """The object that some prompts outline, each refining the last. `earlier` saves repeats."""
        done = len(earlier.prompts) if earlier else 0
        if not (earlier and earlier.view is self and earlier.prompts == tuple(prompts[:done])):
            earlier, done = None, 0
        for count in range(done + 1, len(prompts) + 1):
            earlier = self._refined(tuple(prompts[:count]), earlier)
        assert earlier is not None
        return earlier

    def _refined(self, prompts: tuple[Prompt, ...], earlier: "Offer | None") -> "Offer":
        clicks = [each for each in prompts if isinstance(each, Click)]
        boxes = [each for each in prompts if isinstance(each, Box)]
        points = [self._point(x, y, Role(inside)) for x, y, inside in clicks]
        cells = (np.reshape([(y, x) for x, y, _ in points], (-1, 2)) * MASK_SIDE).astype(int)
        cells, inside = cells.clip(0, MASK_SIDE - 1), np.array([c.inside for c in clicks], bool)
        for left, top, right, bottom in boxes[-1:]:
            points.append(self._point(left, top, Role.TOP_LEFT))
            points.append(self._point(right, bottom, Role.BOTTOM_RIGHT))
        before = earlier.raw if earlier and isinstance(prompts[-1], Click) else None
        masks, quality = self._sam.decode(self._encoding, points, before)
        logits = masks[_best_mask(masks, quality, cells, inside, is_first=len(points) == 1)]
        return Offer(self, prompts, _tidied(logits, cells, inside), logits)

    def _point(self, x: float, y: float, role: Role) -> Point:
        box = self.box
        return Point((x - box.left) / box.width, (y - box.top) / box.height, role)


@dataclass(frozen=True, eq=False)
class Offer:
    """An outline that the user has yet to name: 256 × 256 logits across its view, also `raw`."""

    view: EncodedView
    prompts: tuple[Prompt, ...]
    logits: Floats
    raw: Floats

    @cached_property
    def bounds(self) -> Box | None:
        """A box around the object, with up to a cell to spare, or None if there is no object."""
        columns, rows = (np.flatnonzero((self.logits > 0).any(axis=axis)) for axis in (0, 1))
        if not len(rows):
            return None
        corners = np.array([(columns[0] - 1, rows[0] - 1), (columns[-1] + 2, rows[-1] + 2)])
        return Box(*self._in_photo(corners).ravel().tolist())

    def rings(self) -> list[Floats]:
        """Closed lines of (x, y), which cost the same at any size of photo."""
        lines = find_contours(np.pad(np.pad(self.logits, 1, "edge"), 1, constant_values=-1), 0)
        return [self._in_photo(line[:, ::-1] - 1.5) for line in lines]

    def area(self, shape: tuple[int, int] | None = None) -> Area:
        """The object's area on a grid of (rows, columns), by default that of the photo's pixels."""
        shape = shape or self.view.shape
        scales = np.tile(np.divide(shape, self.view.shape)[::-1], 2)
        view = np.multiply(self.view.box, scales)
        pixels = np.multiply(self.bounds or (0, 0, 0, 0), scales).round().astype(int)
        left, top, right, bottom = pixels.tolist()
        if right <= left or bottom <= top:
            return Area.of(np.zeros((0, 0), bool), shape)
        cells = (pixels - np.tile(view[:2], 2)) * MASK_SIDE / np.tile(view[2:] - view[:2], 2)
        logits = Image.fromarray(self.logits).resize(
            (right - left, bottom - top),
            Image.Resampling.BILINEAR,
            cells.clip(0, MASK_SIDE).tolist(),
        )
        return Area.of(np.asarray(logits) > 0, shape, (top, left))

    def _in_photo(self, cells: Floats) -> Floats:
        box = self.view.box
        return np.asarray(cells.clip(0, MASK_SIDE) / MASK_SIDE * (box.width, box.height) + box[:2])


def _best_mask(masks: Floats, quality: Floats, cells: Ints, inside: Bools, is_first: bool) -> int:
    """Which of SAM's four masks of logits to take, given the clicks' (row, column) `cells`."""
    contradicted = ((masks[:, cells[:, 0], cells[:, 1]] > 0) != inside).sum(axis=1)
    merit = quality - contradicted
    if not is_first:
        # The first mask is made for several prompts. It yields only to one that heeds more.
        return int((merit + 0.5 * (np.arange(len(masks)) == 0)).argmax())
    sure, likely, possible = ((masks > level).sum(axis=(1, 2)) + 1 for level in (1, 0, -1))
    merit += _FOR_SIZE * np.log(likely) + _FOR_A_SHARP_EDGE * sure / possible
    return 1 + int(merit[1:].argmax())


def _tidied(mask: Floats, cells: Ints, inside: Bools) -> Floats:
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
