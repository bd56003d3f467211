"""labelme's JSON: a polygon for each object or connected region, and the photo's words as flags."""

import numpy as np

from patchword_core.files.exports.photo import ExportedPhoto, json_bytes
from patchword_core.files.exports.polygons import area, polygon
from patchword_core.outlines import fitted

_LAYOUT_VERSION = "5.0.1"
# Polygons keep within a pixel, to stay editable: for a model's regions, a pixel at this size.
_TRACED_SIDE = 1024
_TOLERANCE = 0.9


def labelme_json(photo: ExportedPhoto, image_path: str, image_data: str | None) -> bytes:
    """`image_path` leads from the JSON file's folder to the photo. `image_data` is a copy of it."""
    full = photo.height, photo.width
    traced = full if photo.drawn else fitted(full, _TRACED_SIDE)
    scale, coarseness = np.divide(full, traced)[::-1], max(1, max(traced) / _TRACED_SIDE)
    outlines = [
        (
            each.word,
            polygon(each.inside, _TOLERANCE * (1 if each.is_drawn else coarseness)) + each.corner,
        )
        for each in photo.objects(split=True, shape=traced)
    ]
    # Largest first: labelme paints in order, and an outline must not cover what lies in its holes.
    outlines.sort(key=lambda each: -area(each[1]))
    shapes = [
        {
            "label": word,
            "points": (outline * scale).round(1).tolist(),
            "group_id": None,
            "shape_type": "polygon",
            "flags": {},
        }
        for word, outline in outlines
    ]
    record = {
        "version": _LAYOUT_VERSION,
        "flags": {each.word: True for each in photo.words},
        "shapes": shapes,
        "imagePath": image_path,
        "imageData": image_data,
        "imageHeight": photo.height,
        "imageWidth": photo.width,
    }
    return json_bytes(record) + b"\n"
