"""The shapes in labelme, COCO and Pascal VOC files, as outlines at the photo's full size."""

import base64
import io
import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from patchword_core.arrays import Bools, Floats
from patchword_core.errors import UnreadableFile
from patchword_core.files.captions.decoding import read_text
from patchword_core.files.captions.options import CaptionOptions
from patchword_core.files.limits import MAX_JSON_BYTES, MAX_TABLE_BYTES, read_limited
from patchword_core.files.xmp.parsing import parse_xml, read_xml_bytes
from patchword_core.outlines import (
    Area,
    Outline,
    OutlineKind,
    ShapeSource,
    filled_polygon,
    word_or_background,
)

Shape = tuple[int, int]
Shapes = Iterator[tuple[Any, Area, OutlineKind]]
# Shapes drawn on a resized copy of the photo still fit it, but not those of a turned one.
_ASPECT_TOLERANCE = 0.02
_MOST_PIXELS = 1_000_000_000


def labelme_source(path: Path, data: bytes | None = None) -> ShapeSource:
    """`data` is what the file held at some earlier time."""
    return shape_source(path, partial(_labelme_shapes, path, data))


def voc_source(path: Path) -> ShapeSource:
    return shape_source(path, partial(_voc_shapes, path))


class CocoFile:
    """Read whole at the first call for any outlines, and only once."""

    def __init__(self, path: Path, options: CaptionOptions) -> None:
        self._path, self._options = path, options

    def source(self, image_id: Any) -> ShapeSource:
        return shape_source(self._path, lambda photo: _coco_shapes(self._images[image_id], photo))

    @cached_property
    def _images(self) -> dict[Any, dict[str, Any]]:
        document = json.loads(read_text(self._path, MAX_JSON_BYTES, self._options).content)
        names = {kind["id"]: kind["name"] for kind in document.get("categories") or ()}
        objects = defaultdict(list)
        for each in document["annotations"]:
            if "category_id" in each:
                objects[each["image_id"]].append((names[each["category_id"]], each))
        return {each["id"]: {**each, "objects": objects[each["id"]]} for each in document["images"]}


def shape_source(path: Path, shapes: Callable[[Shape], Shapes]) -> ShapeSource:
    """`shapes` gives (label, area, kind) from bottom to top, for a photo's (rows, columns)."""

    def outlines(width: int, height: int) -> list[Outline]:
        try:
            found = list(shapes((height, width)))
        except (
            LookupError,
            TypeError,
            ValueError,
            AttributeError,
            OverflowError,
            OSError,
        ) as error:
            raise UnreadableFile(f"A shape in {path.name} is malformed ({error}).") from error
        except UnreadableFile as error:
            raise UnreadableFile(f"{path.name}: {error}") from error
        labels = (" ".join(str(label or "").split()) for label, _, _ in found)
        return [
            Outline(word_or_background(label), area, kind)
            for label, (_, area, kind) in zip(labels, found, strict=True)
            if area and label not in ("", "__ignore__")
        ]

    return ShapeSource(path, outlines)


def _labelme_shapes(path: Path, data: bytes | None, photo: Shape) -> Shapes:
    document = json.loads(data or read_limited(path, MAX_TABLE_BYTES))
    shape = drawn_on(document.get("imageHeight"), document.get("imageWidth"), photo)
    for each in document["shapes"]:
        label, kind = each.get("label"), each.get("shape_type") or "polygon"
        points = np.array(each.get("points") or (), float).reshape(-1, 2)
        if kind in ("polygon", "oriented_rectangle"):
            yield label, polygon_area([points], shape), "drawn"
        elif kind == "rectangle" and len(points):
            (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
            yield label, box_area(left, top, right, bottom, shape), "box"
        elif kind == "circle":
            yield (
                label,
                circle_area(points[0], float(np.hypot(*(points[1] - points[0]))), shape),
                "drawn",
            )
        elif kind == "mask":
            with Image.open(io.BytesIO(base64.b64decode(each["mask"])), formats=["PNG"]) as image:
                inside = np.asarray(image.convert("L")) > 0
            left, top = points[0].astype(int).tolist()
            inside = inside[max(0, -top) : shape[0] - top, max(0, -left) : shape[1] - left]
            yield label, Area.of(inside, shape, (max(0, top), max(0, left))), "drawn"


def _voc_shapes(path: Path, photo: Shape) -> Shapes:
    root = parse_xml(read_xml_bytes(path)).getroot()
    shape = drawn_on(root.findtext("size/height"), root.findtext("size/width"), photo)
    for each in root.iterfind("object[bndbox]"):
        names = ("xmin", "ymin", "xmax", "ymax")
        left, top, right, bottom = (float(each.findtext(f"bndbox/{name}", "")) for name in names)
        # VOC counts pixels from 1, and includes both ends.
        yield each.findtext("name"), box_area(left - 1, top - 1, right, bottom, shape), "box"


def _coco_shapes(image: dict[str, Any], photo: Shape) -> Shapes:
    shape = drawn_on(image.get("height"), image.get("width"), photo)
    # COCO has no order, and a small thing is more often in front of a large one than behind it.
    for label, each in sorted(image["objects"], key=lambda pair: -float(pair[1].get("area") or 0)):
        if isinstance(drawn := each.get("segmentation"), dict):
            yield (
                label,
                Area.of(
                    _from_runs(drawn["counts"], drawn_on(drawn["size"][0], drawn["size"][1], photo))
                ),
                "drawn",
            )
        elif drawn and any(drawn):
            rings = [np.array(ring, float).reshape(-1, 2) for ring in drawn]
            yield label, polygon_area(rings, shape), "drawn"
        elif each.get("bbox"):
            left, top, width, height = map(float, each["bbox"])
            yield label, box_area(left, top, left + width, top + height, shape), "box"


def drawn_on(height: Any, width: Any, photo: Shape) -> Shape:
    """The size that a file's coordinates refer to. Many files leave it out, or give 0."""
    rows, columns = int(float(height or 0)), int(float(width or 0))
    if min(rows, columns) <= 0:
        return photo
    fits = abs(rows * photo[1] / (columns * photo[0]) - 1) <= _ASPECT_TOLERANCE
    if not fits or rows * columns > _MOST_PIXELS:
        raise UnreadableFile(
            f"Its shapes were drawn on an image of {columns} × {rows}, and the upright photo is "
            f"{photo[1]} × {photo[0]}."
        )
    return rows, columns


def _window(points: Floats, shape: Shape) -> tuple[Shape, Shape]:
    """The corner and the size of the pixels that (x, y) points span."""
    if not np.isfinite(points).all():
        raise ValueError("a coordinate is not a number")
    top, left = np.floor(points.min(axis=0)[::-1]).clip(0, shape).astype(int).tolist()
    bottom, right = np.ceil(points.max(axis=0)[::-1]).clip(0, shape).astype(int).tolist()
    return (top, left), (bottom - top, right - left)


def polygon_area(rings: Sequence[Floats], shape: Shape) -> Area:
    """The union of rings of (x, y) points."""
    if not (rings := [ring for ring in rings if len(ring) > 2]):
        return Area.of(np.zeros((0, 0), bool), shape)
    corner, size = _window(np.vstack(rings), shape)
    filled = [filled_polygon(ring[:, ::-1] - corner, size) for ring in rings]
    return Area.of(np.logical_or.reduce(filled), shape, corner)


def box_area(left: float, top: float, right: float, bottom: float, shape: Shape) -> Area:
    corner, size = _window(np.array([[left, top], [right, bottom]]), shape)
    return Area.of(np.ones(size, bool), shape, corner)


def circle_area(centre: Floats, radius: float, shape: Shape) -> Area:
    corner, size = _window(np.array([centre - radius, centre + radius]), shape)
    down, across = (np.arange(size[n]) + corner[n] + 0.5 - centre[1 - n] for n in (0, 1))
    return Area.of(np.hypot(down[:, None], across) <= radius, shape, corner)


def _from_runs(counts: str | list[int], shape: Shape) -> Bools:
    """COCO's runs go down the columns, and the first is outside."""
    runs = _unpacked(counts) if isinstance(counts, str) else counts
    if sum(runs) != shape[0] * shape[1] or min(runs) < 0:
        raise ValueError("its runs do not add up to the image")
    return np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(shape[::-1]).T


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
