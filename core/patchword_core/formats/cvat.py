"""CVAT's own XML, for images and for video: every photo's tags and shapes in one file."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import numpy as np
from lxml import etree

from patchword_core.arrays import Floats
from patchword_core.formats.reading.label_file import LabelFile
from patchword_core.formats.reading.reader import (
    Entry,
    Reader,
    Shapes,
    drawn_on,
    mask_of_runs,
    placed,
    shape_source,
)
from patchword_core.outlines.geometry.areas import (
    Frame,
    ellipse_area,
    point_area,
    polygon_area,
    turned_box_area,
)
from patchword_core.outlines.geometry.outline import Area

_Size = tuple[str | None, str | None]
_PARTS = re.compile(r"<(?:version|meta|image|track)[\s>]")


class Cvat(Reader):
    name, kind, suffixes = "CVAT", "shapes", (".xml",)

    def recognises(self, file: LabelFile) -> bool:
        return file.xml_root == "annotations" and _PARTS.search(file.head) is not None

    def read(self, file: LabelFile) -> Iterator[Entry]:
        root = file.xml()
        for image in root.iterfind("image"):
            size = image.get("height"), image.get("width")
            shapes = image.findall("*[@label]")
            yield _entry(file, str(image.attrib["name"]), image.get("subset"), size, shapes)
        frames = defaultdict(list)
        for track in root.iterfind("track"):
            for shape in track.iterfind("*[@frame]"):
                shape.set("label", track.attrib["label"])
                frames[track.get("subset"), int(shape.attrib["frame"])].append(shape)
        size = root.findtext(".//original_size/height"), root.findtext(".//original_size/width")
        for (subset, frame), shapes in frames.items():
            yield _entry(file, f"frame_{frame:06}", subset, size, shapes)


def _entry(
    file: LabelFile, name: str, subset: str | None, size: _Size, shapes: list[etree._Element]
) -> Entry:
    """The entry for one image. One with no shapes may not have been labelled yet."""
    names = [f"images/{subset}/{name}", f"{subset}/{name}"] if subset else []
    shown = [
        {"type": shape.tag, **{str(key): str(value) for key, value in shape.items()}}
        for shape in shapes
        if shape.get("outside") != "1"
    ]
    drawn = [shape for shape in shown if shape["type"] != "tag"]
    return Entry(
        [*names, name, f"images/{name}"],
        [shape["label"] for shape in shown],
        blank="listed",
        shapes=shape_source(file.path, partial(_shapes, drawn, size)) if drawn else None,
    )


def _shapes(shapes: list[dict[str, str]], size: _Size, photo: Frame) -> Shapes:
    """An image's shapes, from bottom to top. Lines, cuboids and skeletons have no area."""
    frame = drawn_on(*size, photo)
    for shape in sorted(shapes, key=lambda shape: int(shape.get("z_order", 0))):
        label, kind, turn = shape["label"], shape["type"], float(shape.get("rotation", 0))
        if kind == "box":
            corners = _numbers(shape, "xtl", "ytl", "xbr", "ybr").reshape(2, 2)
            centre = corners.mean(axis=0)
            yield label, turned_box_area(corners, turn, centre, frame), "box"
        elif kind == "ellipse":
            centre, radii = _numbers(shape, "cx", "cy", "rx", "ry").reshape(2, 2)
            yield label, ellipse_area(centre, radii, turn, frame), "drawn"
        elif kind == "polygon":
            yield label, polygon_area([_points(shape)], frame), "drawn"
        elif kind == "points":
            yield from ((label, point_area(point, frame), "box") for point in _points(shape))
        elif kind == "mask":
            yield label, _mask_area(shape, frame), "drawn"


def _numbers(shape: dict[str, str], *names: str) -> Floats:
    return np.array([shape[name] for name in names], float)


def _points(shape: dict[str, str]) -> Floats:
    return np.array(re.split("[,;]", shape["points"]), float).reshape(-1, 2)


def _mask_area(shape: dict[str, str], frame: Frame) -> Area:
    left, top, width, height = map(int, _numbers(shape, "left", "top", "width", "height"))
    runs = [int(run) for run in shape["rle"].split(",")]
    return placed(mask_of_runs(runs, (height, width)), left, top, frame)
