"""The grid of patches that the backbone divides a photo into."""

import math

# The side of a patch, in the pixels that the backbone is given.
PATCH = 14


def patch_grid(height: int, width: int, patches: int) -> tuple[int, int]:
    """Rows and columns in the photo's proportions."""
    short, long = sorted((height, width))
    across = max(1, round(math.sqrt(patches * short / long)))
    along = max(across, min(round(across * long / short), round(1.1 * patches / across)))
    return (across, along) if height <= width else (along, across)
