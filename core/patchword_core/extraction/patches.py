"""A photo's patch tokens at each level of detail."""

from typing import TYPE_CHECKING

import numpy as np

from patchword_core.arrays import Floats, Pixels
from patchword_core.extraction.detail import patch_shape
from patchword_core.extraction.features.classic import classic_tokens
from patchword_core.extraction.features.patches import Backbone, tiled_tokens
from patchword_core.extraction.patch_grid import PATCH
from patchword_core.images.loading import LoadedImage
from patchword_core.options import Detail

if TYPE_CHECKING:
    from patchword_core.extraction.backbones.dinov2 import Dinov2

_FINE_SIDE = 1024


def patch_tokens(
    backbone: "Dinov2 | None", detail: Detail, image: LoadedImage, pixels: Pixels
) -> tuple[Floats, Floats]:
    """The class token and the grid. `pixels` is the photo at the recipe's own size."""
    look: Backbone = backbone.grid_tokens if backbone else _classic
    if detail == "normal":
        return look(pixels, *patch_shape(detail, *pixels.shape[:2]))
    rows, columns = patch_shape(detail, image.height, image.width)
    if detail == "fine":
        return look(image.at(_FINE_SIDE).pixels, rows, columns)
    return tiled_tokens(look, image.at(PATCH * max(rows, columns)).pixels, rows, columns)


def _classic(pixels: Pixels, rows: int, columns: int) -> tuple[Floats, Floats]:
    grid = classic_tokens(pixels, rows, columns)
    return np.asarray(grid.mean(axis=(0, 1))), grid
