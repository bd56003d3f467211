"""labelme's JSON: a polygon for each connected region, and the photo's words as flags."""

from collections.abc import Iterator

import numpy as np
from skimage.measure import approximate_polygon, find_contours, label, regionprops

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.files.exports.photo import ExportedPhoto, json_bytes

_LAYOUT_VERSION = "5.0.1"
# Outlines are traced at no more than this size and kept within a pixel of it, to stay editable.
_TRACED_SIDE = 1024
_TOLERANCE = 0.9


def labelme_json(photo: ExportedPhoto, image_path: str, image_data: str | None) -> bytes:
    """`image_path` leads from the JSON file's folder to the photo. `image_data` is a copy of it."""
    full = np.array([photo.width, photo.height])
    traced = np.ceil(full * min(1.0, _TRACED_SIDE / full.max())).astype(int)
    words = photo.region_words
    # Largest first: labelme paints in order, and an outline must not cover what lies in its holes.
    outlines = sorted(_outlines(photo.regions(*traced)), key=lambda each: -_area(each[1]))
    shapes = [
        {
            "label": words[number - 1],
            "points": (outline * full / traced).round(1).tolist(),
            "group_id": None,
            "shape_type": "polygon",
            "flags": {},
        }
        for number, outline in outlines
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


def _outlines(regions: Ints) -> Iterator[tuple[int, Floats]]:
    for part in regionprops(label(regions, connectivity=1)):
        top, left = part.bbox[:2]
        outline, *holes = _rings(part.image)
        for hole in holes:
            outline = _cut_to(outline, hole)
        yield int(regions[top, left + part.image[0].argmax()]), outline + np.array([left, top])


def _rings(inside: Bools) -> list[Floats]:
    """Open rings of (x, y) along the pixels' edges, the outer one first."""
    rings = []
    for contour in find_contours(np.pad(inside, 1), 0.5):
        simple = approximate_polygon(contour, _TOLERANCE)
        rings.append((simple if len(simple) > 3 else contour)[:-1, ::-1] - 0.5)
    return sorted(rings, key=_area, reverse=True)


def _cut_to(outline: Floats, hole: Floats) -> Floats:
    """A polygon cannot have holes, so it goes in to the hole, around it and back the same way."""
    distances = np.linalg.norm(outline[:, None] - hole, axis=-1)
    leave, enter = np.unravel_index(distances.argmin(), distances.shape)
    return np.vstack([outline[: leave + 1], hole[enter:], hole[: enter + 1], outline[leave:]])


def _area(ring: Floats) -> float:
    x, y = ring.T
    return float(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1))) / 2
