"""How many patches a photo is divided into. Light enough for the window's thread."""

import math
from typing import NamedTuple

from patchword_core.options import Detail

# With tiles, a patch covers this many of the photo's own pixels each way, unless objects set it.
TILE_PATCH = 24
_LEAST_TILE_PATCH = 8
_MOST_PATCHES = 450_000
# Fine detail serves objects that would have up to this many patches a photo.
_MOST_FOR_FINE = 1400
_PATCHES = {"normal": 256, "fine": 1024, "tiles": 1024}
# The side of a patch, in the pixels that the backbone is given.
PATCH = 14


class Scale(NamedTuple):
    """A detail, and the side of a patch in the photo's pixels, which counts only with tiles."""

    detail: Detail
    tile_patch: int = TILE_PATCH


def scale_for(share: float, pixels: float, frame: float) -> Scale:
    """The scale nearest to a patch's side, given as a share of a photo's and in its pixels.

    `frame` is the number of pixels in a usual photo.
    """
    side = max(_LEAST_TILE_PATCH, round(pixels))
    if min(share**-2, frame / side**2) > _MOST_FOR_FINE:
        return Scale("tiles", side)
    return Scale("normal" if share**-2 <= _PATCHES["normal"] else "fine", side)


def patch_shape(
    detail: Detail, height: int, width: int, tile_patch: int = TILE_PATCH
) -> tuple[int, int]:
    """Rows and columns, in the photo's proportions. Tiles are never coarser than fine."""
    patches = _PATCHES[detail]
    if detail == "tiles" and height * width > patches * tile_patch**2:
        side = max(tile_patch, math.sqrt(height * width / _MOST_PATCHES))
        return max(1, round(height / side)), max(1, round(width / side))
    return patch_grid(height, width, patches)


def patch_grid(height: int, width: int, patches: int) -> tuple[int, int]:
    """Rows and columns in the photo's proportions."""
    short, long = sorted((height, width))
    across = max(1, round(math.sqrt(patches * short / long)))
    along = max(across, min(round(across * long / short), round(1.1 * patches / across)))
    return (across, along) if height <= width else (along, across)
