"""The shapes in a labelme file."""

import base64
import io
import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from patchword_core.files.captions.decoding import read_text
from patchword_core.files.captions.options import CaptionOptions
from patchword_core.files.limits import MAX_TABLE_BYTES
from patchword_core.files.outlines.figures import (
    Frame,
    box_area,
    ellipse_area,
    point_area,
    polygon_area,
)
from patchword_core.files.outlines.shapes import Shapes, drawn_on, placed, shape_source
from patchword_core.outlines import Area, OutlineKind, ShapeSource
from patchword_core.segmentation.areas import union


def labelme_source(path: Path, options: CaptionOptions) -> ShapeSource:
    return shape_source(
        path, lambda photo: _shapes(read_text(path, MAX_TABLE_BYTES, options).content, photo)
    )


def earlier_labelme_source(path: Path, data: bytes) -> ShapeSource:
    """`data` is what the file held when Patchword exported it."""
    return shape_source(path, lambda photo: _shapes(data, photo))


def _shapes(text: str | bytes, photo: Frame) -> Shapes:
    """Those with one label and one `group_id` are parts of one object."""
    document = json.loads(text)
    frame = drawn_on(document.get("imageHeight"), document.get("imageWidth"), photo)
    objects: defaultdict[tuple[Any, OutlineKind, Any], list[Area]] = defaultdict(list)
    for number, shape in enumerate(document["shapes"]):
        if drawn := _area(shape, frame):
            (area, kind), group = drawn, shape.get("group_id")
            # Each box says that the thing is somewhere inside it, which their union would not.
            is_part = group is not None and kind == "drawn"
            objects[shape.get("label"), kind, (group,) if is_part else number].append(area)
    for (label, kind, _), parts in objects.items():
        yield label, union(parts) if parts[1:] else parts[0], kind


def _area(shape: dict[str, Any], frame: Frame) -> tuple[Area, OutlineKind] | None:
    """Lines have none."""
    points = np.array(shape.get("points") or (), float).reshape(-1, 2)
    match len(points) and (shape.get("shape_type") or "polygon").strip().lower():
        case "polygon" | "oriented_rectangle":
            return polygon_area([points], frame), "drawn"
        case "rectangle":
            (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
            return box_area(left, top, right, bottom, frame), "box"
        case "point":
            return point_area(points[0], frame), "box"
        case "circle":
            radius = np.hypot(*(points[1] - points[0]))
            return ellipse_area(points[0], np.full(2, radius), 0, frame), "drawn"
        case "mask":
            with Image.open(io.BytesIO(base64.b64decode(shape["mask"])), formats=["PNG"]) as image:
                inside = np.asarray(image.convert("L")) > 0
            return placed(inside, int(points[0, 0]), int(points[0, 1]), frame), "drawn"
    return None
