"""CVAT's own XML, for images and for video: every photo's tags and shapes in one file."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import partial

import numpy as np
from lxml import etree

from patchword_core.arrays import Floats
from patchword_core.formats.reading.label_file import LabelFile
from patchword_core.formats.reading.reader import (
    Entry,
    Reader,
    Shapes,
    classes_among,
    drawn_on,
    mask_of_runs,
    placed,
    shape_source,
)
from patchword_core.outlines.geometry.areas import (
    Frame,
    ellipse_area,
    line_area,
    point_area,
    polygon_area,
    turned_box_area,
)
from patchword_core.outlines.geometry.outline import Area

_Size = tuple[str | None, str | None]
_AREAS = ("box", "ellipse", "polygon", "polyline", "points", "mask")
_PARTS = re.compile(r"<(?:version|meta|image|track)[\s>]")


class Cvat(Reader):
    name, kind, suffixes = "CVAT", "shapes", (".xml",)

    def recognises(self, file: LabelFile) -> bool:
        return file.xml_root == "annotations" and _PARTS.search(file.head) is not None

    def read(self, file: LabelFile) -> Iterator[Entry]:
        root = file.xml()
        classes = _classes(root)
        for image in root.iterfind("image"):
            size = image.get("height"), image.get("width")
            shapes = image.findall("*[@label]")
            yield _entry(
                file, str(image.attrib["name"]), image.get("subset"), size, shapes, classes
            )
        frames = defaultdict(list)
        for track in root.iterfind("track"):
            for shape in track.iterfind("*[@frame]"):
                shape.set("label", track.attrib["label"])
                frames[track.get("subset"), int(shape.attrib["frame"])].append(shape)
        size = root.findtext(".//original_size/height"), root.findtext(".//original_size/width")
        for (subset, frame), shapes in frames.items():
            yield _entry(file, f"frame_{frame:06}", subset, size, shapes, classes)


def _classes(root: etree._Element) -> frozenset[str]:
    """The labels that the task outlines, if it outlines any. A tag's has no place in a photo."""
    labelled = [*root.iterfind("image/*[@label]"), *root.iterfind("track[@label]")]
    drawn = {str(each.get("label")) for each in labelled if each.tag in (*_AREAS, "track")}
    listed = (
        each for each in root.iterfind("meta//labels/label") if each.findtext("type") != "tag"
    )
    unused = {each.findtext("name") or "" for each in listed} - {e.get("label") for e in labelled}
    return classes_among(drawn | unused if drawn else ())


def _entry(
    file: LabelFile,
    name: str,
    subset: str | None,
    size: _Size,
    shapes: list[etree._Element],
    classes: Collection[str],
) -> Entry:
    names = [f"images/{subset}/{name}", f"{subset}/{name}"] if subset else []
    shown = [
        {"type": shape.tag, **{str(key): str(value) for key, value in shape.items()}}
        for shape in shapes
        if shape.get("outside") != "1"
    ]
    drawn = [shape for shape in shown if shape["type"] != "tag"]
    if any(shape["type"] not in _AREAS and shape["label"] in classes for shape in shown):
        classes = ()
    source = shape_source(file.path, partial(_shapes, drawn, size), classes)
    return Entry(
        [*names, name, f"images/{name}"],
        [shape["label"] for shape in shown],
        blank="listed",
        shapes=source if drawn or classes else None,
    )


def _shapes(shapes: list[dict[str, str]], size: _Size, photo: Frame) -> Shapes:
    """An image's shapes, from bottom to top. Cuboids and skeletons have no area."""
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
        elif kind == "polyline":
            yield label, line_area(_points(shape), frame), "drawn"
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
