"""How many patches a photo is divided into. Light enough for the window's thread."""

import math

from patchword_core.options import Detail

# With tiles, a patch covers this many of the photo's own pixels each way, whatever its size.
TILE_PATCH = 24
_PATCHES = {"normal": 256, "fine": 1024, "tiles": 1024}
# The side of a patch, in the pixels that the backbone is given.
PATCH = 14


def patch_shape(detail: Detail, height: int, width: int) -> tuple[int, int]:
    """Rows and columns, in the photo's proportions. Tiles are never coarser than fine."""
    patches = _PATCHES[detail]
    if detail == "tiles" and height * width > patches * TILE_PATCH**2:
        return max(1, round(height / TILE_PATCH)), max(1, round(width / TILE_PATCH))
    return patch_grid(height, width, patches)


def patch_grid(height: int, width: int, patches: int) -> tuple[int, int]:
    """Rows and columns in the photo's proportions."""
    short, long = sorted((height, width))
    across = max(1, round(math.sqrt(patches * short / long)))
    along = max(across, min(round(across * long / short), round(1.1 * patches / across)))
    return (across, along) if height <= width else (along, across)
