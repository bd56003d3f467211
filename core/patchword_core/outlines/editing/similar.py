"""One example finds the rest: the objects in a photo that look like those the user has boxed."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from patchword_core.arrays import Floats
from patchword_core.errors import PatchwordError
from patchword_core.extraction.backbones.dinov2 import Dinov2
from patchword_core.extraction.detail import PATCH, patch_grid
from patchword_core.extraction.features.patches import tiled_tokens
from patchword_core.images.loading import load_image, upright_size
from patchword_core.learning.objects.boxes import areas
from patchword_core.learning.objects.lookalikes import comparable_grid, lookalikes
from patchword_core.outlines.editing.prompts import Box
from patchword_core.places import Places
from patchword_core.progress import Progress

# A search takes the first of these numbers of patches that suits its examples, and has patches of
# at least so many pixels.
_PATCHES = (1024, 4096, 16_384)
_LEAST_PATCH = 8
_PATCHES_AN_EXAMPLE = 1.7


@dataclass(frozen=True)
class Lookalikes:
    """Candidates' `boxes` and their `scores` from 0 to 1, best first, and the default `cut`."""

    boxes: tuple[Box, ...]
    scores: tuple[float, ...]
    cut: float


class SimilarObjects:
    """Finds lookalikes in one photo, with no trained model. Boxes are in its upright pixels.

    Making one downloads DINOv2 if need be. The photo is encoded at the first search, as finely as
    the examples need, and again if much smaller ones follow.
    """

    def __init__(self, places: Places, path: Path, progress: Progress | None = None) -> None:
        self._path, self._backbone = path, Dinov2.load(places, progress)
        self._width, self._height = upright_size(path)
        self._grids: dict[int, Floats] = {}
        most = max(_PATCHES[0], self._width * self._height / _LEAST_PATCH**2)
        self._levels = [count for count in _PATCHES if count <= most]

    def find(self, examples: Sequence[Box], rejected: Sequence[Box] = ()) -> Lookalikes:
        """What is like the examples and unlike the rejected boxes. Neither is offered again."""
        frame = np.array([self._width, self._height] * 2)
        wanted, unwanted = (self._shares(boxes, frame) for boxes in (examples, rejected))
        if not len(wanted):
            raise PatchwordError("Draw a box around one object in the photo, to find the others.")
        needed = _PATCHES_AN_EXAMPLE**2 / np.median(areas(wanted))
        grid = self._grid(next((one for one in self._levels if one >= needed), self._levels[-1]))
        extent = np.array(grid.shape[1::-1] * 2)
        boxes, scores, cut = lookalikes(grid, wanted * extent, unwanted * extent)
        found = (Box(*box) for box in (boxes / extent * frame).tolist())
        return Lookalikes(tuple(found), tuple(scores.tolist()), cut)

    @staticmethod
    def _shares(boxes: Sequence[Box], frame: Floats) -> Floats:
        """The boxes that cover any of the photo, from 0 to 1 across it."""
        shares = (np.reshape(boxes, (-1, 4)) / frame).clip(0, 1)
        return np.asarray(shares[(shares[:, 2:] > shares[:, :2]).all(axis=1)])

    def _grid(self, patches: int) -> Floats:
        if patches not in self._grids:
            shape = patch_grid(self._height, self._width, patches)
            pixels = load_image(self._path, PATCH * max(shape)).pixels
            _, tokens = tiled_tokens(self._backbone.grid_tokens, pixels, *shape)
            self._grids[patches] = comparable_grid(tokens)
        return self._grids[patches]
