"""The shapes in a COCO file."""

import json
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from patchword_core.files.captions.decoding import read_text
from patchword_core.files.captions.options import CaptionOptions
from patchword_core.files.limits import MAX_JSON_BYTES
from patchword_core.files.outlines.figures import Frame, box_area, polygon_area
from patchword_core.files.outlines.shapes import Shapes, drawn_on, mask_of_runs, shape_source
from patchword_core.outlines import Area, ShapeSource


class CocoFile:
    """Read whole at the first call for any outlines, and only once."""

    def __init__(self, path: Path, options: CaptionOptions) -> None:
        self._path, self._options = path, options

    def source(self, image_id: Any) -> ShapeSource:
        return shape_source(self._path, lambda photo: _shapes(self._images[image_id], photo))

    @cached_property
    def _images(self) -> dict[Any, dict[str, Any]]:
        document = json.loads(read_text(self._path, MAX_JSON_BYTES, self._options).content)
        names = {kind["id"]: kind["name"] for kind in document.get("categories") or ()}
        objects = defaultdict(list)
        for each in document["annotations"]:
            if "category_id" in each:
                objects[each["image_id"]].append((names[each["category_id"]], each))
        return {each["id"]: {**each, "objects": objects[each["id"]]} for each in document["images"]}


def _shapes(image: dict[str, Any], photo: Frame) -> Shapes:
    frame = drawn_on(image.get("height"), image.get("width"), photo)
    # COCO has no order, and a small thing is more often in front of a large one than behind it.
    for label, each in sorted(image["objects"], key=lambda pair: -float(pair[1].get("area") or 0)):
        if isinstance(drawn := each.get("segmentation"), dict):
            counts, (rows, columns) = drawn["counts"], drawn["size"]
            runs = _unpacked(counts) if isinstance(counts, str) else counts
            # They go down the columns.
            mask = mask_of_runs(runs, drawn_on(rows, columns, photo)[::-1]).T
            yield label, Area.of(mask), "drawn"
        elif drawn and any(drawn):
            rings = [np.array(ring, float).reshape(-1, 2) for ring in drawn]
            yield label, polygon_area(rings, frame), "drawn"
        elif each.get("bbox"):
            left, top, width, height = map(float, each["bbox"])
            yield label, box_area(left, top, left + width, top + height, frame), "box"


def _unpacked(text: str) -> list[int]:
    """The reverse of the COCO export's packing."""
    runs: list[int] = []
    value = shift = 0
    for group in (ord(sign) - ord("0") for sign in text):
        value, shift = value | (group & 31) << shift, shift + 5
        if not group & 32:
            value -= bool(group & 16) << shift
            runs.append(value + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return runs
