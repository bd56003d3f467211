"""From clicks and boxes to the outline of one object."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from joblib import cpu_count
from PIL import Image
from skimage.measure import find_contours

from patchword_core.arrays import Floats
from patchword_core.extraction.backbones.sam.layout import MASK_SIDE, PHOTO_SIDE
from patchword_core.extraction.backbones.sam.model import Point, Role, Sam
from patchword_core.images.loading import LoadedImage, load_image, upright_size
from patchword_core.outlines.editing.object_mask import best_mask, tidied
from patchword_core.outlines.editing.prompts import Box, Click, Prompt
from patchword_core.outlines.geometry.outline import Area
from patchword_core.places import Places

_MOST_THREADS = 8


def load_sam(places: Places, spare_cores: int = 0) -> Sam:
    """Downloads the weights if they are not here."""
    cores = cpu_count(only_physical_cores=True) - spare_cores
    return Sam.load(places, threads=min(max(cores, 1), _MOST_THREADS))


def encode_file(sam: Sam, path: Path, box: Box | None) -> "EncodedView":
    """Decodes the photo only as finely as SAM will see that part of it."""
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
        """Each prompt refines what the ones before it gave. `earlier` saves repeating those."""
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
        logits = masks[best_mask(masks, quality, cells, inside, is_first=len(points) == 1)]
        return Offer(self, prompts, tidied(logits, cells, inside), logits)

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
        """Encloses the object, with up to a cell to spare. None if there is no object."""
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
        """On a grid of (rows, columns) over the whole photo, by default that of its pixels."""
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
