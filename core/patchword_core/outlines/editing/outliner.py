"""The public way to outline objects with clicks."""

import math

import numpy as np

from patchword_core.arrays import Bools
from patchword_core.errors import PatchwordError
from patchword_core.extraction.backbones.sam.layout import PHOTO_SIDE
from patchword_core.model.model import ImageLike, read_image
from patchword_core.outlines.editing.clicks import EncodedView, Offer, load_sam
from patchword_core.outlines.editing.prompts import Box, Click, Prompt
from patchword_core.places import Places

_LONGEST_SIDE = 8192
# An object with less of a large photo's sides than this is about 16 cells of SAM's mask across.
_SMALL = 1 / 16
_LARGE_SIDE = 2 * PHOTO_SIDE
# The closer view's side, as a share of the photo's longer one.
_CLOSER = 1 / 5


class Outliner:
    """Outlines the objects of one image, one after another, with SAM 2.1.

    Making one takes a few seconds, and downloads the weights on first use. Coordinates are pixels
    of the upright image, from its top left. Masks are bool arrays of its (height, width).
    """

    def __init__(self, image: ImageLike) -> None:
        self._image = read_image(image, _LONGEST_SIDE)
        self._sam = load_sam(Places.of_user())
        self._whole = EncodedView(self._sam, self._image)
        self._closer: EncodedView | None = None
        self._offer: Offer | None = None

    def click(self, x: float, y: float, inside: bool = True) -> Bools:
        """The object's mask, refined by a point that is on it or, if not `inside`, off it."""
        if not (0 <= x < self._image.width and 0 <= y < self._image.height):
            raise PatchwordError(f"The point ({x}, {y}) is outside {self._described()}.")
        return self._add(Click(math.floor(x) + 0.5, math.floor(y) + 0.5, bool(inside)))

    def box(self, x: float, y: float, width: float, height: float) -> Bools:
        """The mask of the object that fills a box. Clicks can then refine it."""
        box = Box.sized(x, y, width, height).within(self._whole.box)
        if not (box.width > 0 and box.height > 0):
            raise PatchwordError(
                f"A box of {width} × {height} at ({x}, {y}) covers nothing of {self._described()}."
            )
        self.reset()
        return self._add(box)

    def reset(self) -> None:
        """Go on to the next object."""
        self._offer = None

    def _add(self, prompt: Prompt) -> Bools:
        earlier = self._offer
        prompts = (*earlier.prompts, prompt) if earlier else (prompt,)
        view = earlier.view if earlier and earlier.view.box.holds(prompt) else self._whole
        offer = view.outline(prompts, earlier)
        if earlier is None and (closer := self._closer_view(offer.bounds)):
            offer = closer.outline(prompts)
        self._offer = offer
        return offer.area().mask()

    def _closer_view(self, bounds: Box | None) -> EncodedView | None:
        """A closer view of an object that is too small to be sharp in a large photo, or None."""
        longer = max(self._whole.shape)
        if not bounds or longer < _LARGE_SIDE or max(bounds.width, bounds.height) > _SMALL * longer:
            return None
        if not (self._closer and self._closer.box.holds(bounds)):
            around = np.tile(bounds.centre, 2) + np.array([-1, -1, 1, 1]) * _CLOSER * longer / 2
            self._closer = EncodedView(self._sam, self._image, Box(*around.round().tolist()))
        return self._closer

    def _described(self) -> str:
        return f"the upright image, which is {self._image.width} × {self._image.height}"
