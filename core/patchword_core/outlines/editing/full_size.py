"""A photo's regions at the size of the photo."""

from collections.abc import Sequence

import numpy as np

from patchword_core.arrays import Ints
from patchword_core.images.loading import load_image
from patchword_core.library.library import Library
from patchword_core.library.view import PhotoView
from patchword_core.outlines.geometry.outline import Area


def full_size_map(library: Library, view: PhotoView, values: Ints) -> Ints:
    """Each segment's value at every pixel. The photo is read if the borders follow its edges."""
    assert view.width and view.height
    pixels = None
    if view.follows_edges and not view.finished:
        pixels = load_image(library.path(view.file), max(view.width, view.height)).pixels
    return view.map_at((view.height, view.width), values, pixels)


def region_areas(library: Library, view: PhotoView, segments: Sequence[int]) -> list[Area]:
    """What shows of each of these segments. A small one may come out empty."""
    from scipy.ndimage import find_objects

    if not segments:
        return []
    values = np.zeros(len(view.segments), int)
    values[list(segments)] = np.arange(len(segments)) + 1
    numbers = full_size_map(library, view, values)
    windows = (found or np.s_[0:0, 0:0] for found in find_objects(numbers, len(segments)))
    return [
        Area.of(numbers[rows, columns] == number, numbers.shape, (rows.start, columns.start))
        for number, (rows, columns) in enumerate(windows, 1)
    ]
