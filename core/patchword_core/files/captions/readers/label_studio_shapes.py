"""Label Studio's regions as areas. Their coordinates are percentages of the photo."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from patchword_core.arrays import Bools
from patchword_core.files.outlines.figures import (
    Frame,
    ellipse_area,
    point_area,
    polygon_area,
    turned_box_area,
)
from patchword_core.files.outlines.shapes import Shapes, drawn_on
from patchword_core.outlines import Area

Region = Mapping[str, Any]


def is_region(value: Region) -> bool:
    return not value.keys().isdisjoint({"x", "points", "rle"})


def region_shapes(regions: Sequence[tuple[str, Region]], photo: Frame) -> Shapes:
    for word, region in regions:
        frame = drawn_on(region.get("original_height"), region.get("original_width"), photo)
        scale, turn = np.array(photo[::-1]) / 100, float(region.get("rotation") or 0)
        if "rle" in region:
            yield word, Area.of(_brushed(region["rle"], frame)), "drawn"
        elif "points" in region:
            yield word, polygon_area([np.array(region["points"], float) * scale], photo), "drawn"
        else:
            place = np.array([region["x"], region["y"]], float) * scale
            if "radiusX" in region:
                radii = np.array([region["radiusX"], region["radiusY"]], float) * scale
                yield word, ellipse_area(place, radii, turn, photo), "drawn"
            elif "height" in region:
                size = np.array([region["width"], region["height"]], float) * scale
                corners = np.array([place, place + size])
                yield word, turned_box_area(corners, turn, place, photo), "box"
            else:
                yield word, point_area(place, photo), "box"


def _brushed(packed: Sequence[int], frame: Frame) -> Bools:
    """A stream of bits that packs the RGBA values of the whole photo.

    It begins with their number, their size in bits, and four sizes for a run's length. Each run
    then says whether it repeats one value, which size its length has, the length and the values.
    """
    bits, position = "".join(f"{byte:08b}" for byte in bytes(packed)), 0

    def take(size: int) -> int:
        nonlocal position
        position += size
        return int(bits[position - size : position], 2)

    count, value_size = take(32), take(5) + 1
    length_sizes = [take(4) + 1 for _ in range(4)]
    if count != 4 * frame[0] * frame[1]:
        raise ValueError("its brush strokes are not of the photo's size")
    inside, start = np.zeros(count // 4, bool), 0
    while start < count:
        repeats = take(1)
        length = 1 + take(length_sizes[take(2)])
        step = length if repeats else 1
        for first in range(start, start + length, step):
            # Every fourth value, from the fourth on, is an opacity.
            inside[first // 4 : (first + step) // 4] = take(value_size) > 127
        start += length
    return inside.reshape(frame)
