"""labelme's JSON file for each photo, with shapes and flags: reading and writing."""

import base64
import io
import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags, Image

from patchword_core.formats.guesses import fingerprint
from patchword_core.formats.reading.label_file import LabelFile
from patchword_core.formats.reading.reader import (
    Entry,
    PassedOver,
    Reader,
    Shapes,
    drawn_on,
    placed,
    shape_source,
)
from patchword_core.formats.text.decoding import read_text
from patchword_core.formats.writing import (
    ExportedPhoto,
    corners_of,
    encoded_anew,
    json_bytes,
    ring_area,
)
from patchword_core.images.formats import suffix_of, without_suffix
from patchword_core.images.opening import JPEG_FORMATS, open_photo
from patchword_core.limits import MAX_TABLE_BYTES
from patchword_core.options import CaptionOptions
from patchword_core.outlines.geometry.areas import (
    Frame,
    box_area,
    ellipse_area,
    line_area,
    point_area,
    polygon_area,
    union,
)
from patchword_core.outlines.geometry.outline import (
    Area,
    OutlineKind,
    ShapeSource,
    fitted,
    label_of,
)
from patchword_core.remedies import Remedy

_LAYOUT_VERSION = "5.0.1"
# Polygons keep within a pixel, to stay editable: for a model's regions, a pixel at this size.
_TRACED_SIDE = 1024
_TOLERANCE = 0.9
_PLAIN_FORMATS = (*JPEG_FORMATS, "PNG", "TIFF", "BMP", "WEBP")
_QUALITY = 90
# labelme keeps a field that it does not know.
_GUESSES = "patchwordGuesses"
_CROWD = "iscrowd"


class Labelme(Reader):
    name, kind, suffixes = "labelme", "shapes", (".json",)

    def recognises(self, file: LabelFile) -> bool:
        if not re.search(r'"shapes"\s*:\s*\[|"imagedata"\s*:\s*"', file.head):
            return False
        return file.has_keys("imagepath") or bool(self._photos(file))

    def read(self, file: LabelFile) -> Iterator[Entry]:
        photos = self.owners(file)
        # Only beside the photos can Patchword's own exports be told from the user's files.
        if not photos and not file.is_named:
            raise PassedOver(
                "labelme files count when they lie beside their photos. To read a folder of "
                "them, name it with ",
                Remedy.CAPTIONS,
                ".",
            )
        document = file.json()
        guesses = document.get(_GUESSES, {})
        unsure = guesses.get("words", ())
        labels = [shape.get("label") for shape in _chosen(document, guessed=False)]
        if isinstance(flags := document.get("flags"), dict):
            labels += [flag for flag in flags if flags[flag] is True and flag not in unsure]
        words = [label for label in labels if isinstance(label, str)]
        own, guessed = (
            shape_source(file.path, partial(_shapes_in, file.path, file.options, guessed))
            for guessed in (False, True)
        )
        yield Entry(
            [_stem(file)],
            words,
            photos,
            blank="unknown" if guesses else "listed",
            shapes=replace(own, guesses=guessed.outlines),
            is_partial=bool(unsure),
        )

    def _photos(self, file: LabelFile) -> list[str]:
        return self.reading.names.candidates(_stem(file), file.base)


def earlier_labelme_source(path: Path, data: bytes) -> ShapeSource:
    """The shapes that a file had when Patchword exported it. `data` is what it held then."""
    document = json.loads(data)
    return shape_source(path, partial(_shapes, document, document["shapes"]))


def labelme_json(photo: ExportedPhoto, image_path: str, image_data: str | None) -> bytes:
    """A photo's labelme file.

    `image_path` leads from that file's folder to the photo, and `image_data` is a copy of it.
    """
    full = photo.height, photo.width
    traced = full if photo.objects else fitted(full, _TRACED_SIDE)
    scale, coarseness = np.divide(full, traced)[::-1], max(1, max(traced) / _TRACED_SIDE)
    outlines = [
        (each, corners_of(each.area, each.is_box, _TOLERANCE * step))
        for some, step in ((photo.objects, 1), (photo.regions(traced), coarseness))
        for each in some
    ]
    # Largest first: labelme paints in order, and an outline must not cover what lies in its holes.
    outlines.sort(key=lambda each: -ring_area(each[1]))
    shapes = [
        {
            "label": label_of(thing.word),
            "points": (corners[:: 2 if thing.is_box else 1] * scale).round(1).tolist(),
            "group_id": None,
            "shape_type": "rectangle" if thing.is_box else "polygon",
            "flags": {_CROWD: True} if thing.is_crowd else {},
        }
        for thing, corners in outlines
    ]
    record: dict[str, object] = {
        "version": _LAYOUT_VERSION,
        "flags": {label_of(each.word): True for each in photo.words},
        "shapes": shapes,
        "imagePath": image_path,
        "imageData": image_data,
        "imageHeight": photo.height,
        "imageWidth": photo.width,
    }
    guessed = [s for s, (thing, _) in zip(shapes, outlines, strict=True) if thing.is_guess]
    unsure = [each.word for each in photo.words if each.state != "accepted"]
    if guessed or unsure or not (shapes or photo.words or photo.is_settled):
        fingerprints = list(map(_fingerprint, guessed))
        record[_GUESSES] = {"words": list(map(label_of, unsure)), "shapes": fingerprints}
    return json_bytes(record) + b"\n"


def image_data(path: Path, longer_side: int) -> str | None:
    """The upright photo as a JPEG in base64, or None if labelme can show the file itself."""
    if _opens_in_labelme(path):
        return None
    return base64.b64encode(encoded_anew(path, longer_side, "JPEG", quality=_QUALITY)).decode()


def _stem(file: LabelFile) -> str:
    return posixpath.basename(without_suffix(file.name))


def _fingerprint(shape: dict[str, Any]) -> str:
    return fingerprint(shape.get("label"), np.array(shape.get("points"), float).round(1).tolist())


def _chosen(document: dict[str, Any], guessed: bool) -> list[dict[str, Any]]:
    """The shapes that are as a model left them, or else the others."""
    guesses = set(document.get(_GUESSES, {}).get("shapes", ()))
    shapes = [shape for shape in document["shapes"] if isinstance(shape, dict)]
    return [s for s in shapes if (bool(guesses) and _fingerprint(s) in guesses) == guessed]


def _shapes_in(path: Path, options: CaptionOptions, guessed: bool, photo: Frame) -> Shapes:
    document = json.loads(read_text(path, MAX_TABLE_BYTES, options).content)
    return _shapes(document, _chosen(document, guessed), photo)


def _shapes(document: dict[str, Any], shapes: list[dict[str, Any]], photo: Frame) -> Shapes:
    """Some of a file's shapes. Those with one label and `group_id` are joined into one object."""
    frame = drawn_on(document.get("imageHeight"), document.get("imageWidth"), photo)
    objects: defaultdict[tuple[Any, OutlineKind, bool, Any], list[Area]] = defaultdict(list)
    for number, shape in enumerate(shapes):
        if drawn := _area(shape, frame):
            (area, kind), group = drawn, shape.get("group_id")
            # Each box says that the thing is somewhere inside it, which their union would not.
            is_part = group is not None and kind == "drawn"
            is_crowd = (shape.get("flags") or {}).get(_CROWD) is True
            objects[shape.get("label"), kind, is_crowd, (group,) if is_part else number].append(
                area
            )
    for (label, kind, is_crowd, _), parts in objects.items():
        yield label, union(parts) if parts[1:] else parts[0], kind, is_crowd


def _area(shape: dict[str, Any], frame: Frame) -> tuple[Area, OutlineKind] | None:
    """A shape's area and kind, or None for a kind that has no area."""
    points = np.array(shape.get("points") or (), float).reshape(-1, 2)
    match len(points) and (shape.get("shape_type") or "polygon").strip().lower():
        case "polygon" | "oriented_rectangle":
            return polygon_area([points], frame), "drawn"
        case "rectangle":
            (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
            return box_area(left, top, right, bottom, frame), "box"
        case "line" | "linestrip":
            return line_area(points, frame), "drawn"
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


def _opens_in_labelme(path: Path) -> bool:
    with open_photo(path) as photo:
        image = photo.header
        if image is None or (photo.turn is not None and not _is_jpeg_turned_in_exif(image)):
            return False
        # It hands a .png file to Qt as it is, and saves most others as a JPEG first.
        is_png = image.format == "PNG" and suffix_of(path.name) == ".png"
        modes = ("1", "L", "LA", "P", "RGB", "RGBA") if is_png else ("L", "RGB")
        return image.format in _PLAIN_FORMATS and image.mode in modes


def _is_jpeg_turned_in_exif(image: Image.Image) -> bool:
    exif = Image.Exif()
    exif.load(image.info.get("exif", b"") if image.format in JPEG_FORMATS else b"")
    return ExifTags.Base.Orientation in exif
