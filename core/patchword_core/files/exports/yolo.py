"""Ultralytics YOLO segmentation: a line for each object, and a `data.yaml` that names them."""

import json

import numpy as np

from patchword_core.files.exports.masks import Labels
from patchword_core.files.exports.photo import ExportedPhoto

DATA_FILE = "data.yaml"


def label_text(photo: ExportedPhoto, labels: Labels) -> bytes:
    """Classes count from 0. A photo that shows nothing has an empty file."""
    # scikit-image is slow to load.
    from patchword_core.files.exports.polygons import polygon

    size, lines = np.array([photo.width, photo.height]), []
    digits = 2 + len(str(size.max()))
    for thing in photo.objects(split=True):
        corners = (polygon(thing.inside) + thing.corner) / size
        numbers = (f"{value:.{max(digits, 6)}f}" for value in corners.ravel().tolist())
        lines.append(f"{labels.number(thing.word) - 1} {' '.join(numbers)}\n")
    return "".join(lines).encode()


def data_yaml(labels: Labels, has_validation: bool) -> bytes:
    """With no `path`, the folders are looked for beside this file, wherever it is moved."""
    # A JSON string is a YAML string, in which "no" and "1: 2" stay text.
    names = (
        f"  {n}: {json.dumps(word, ensure_ascii=False)}" for n, word in enumerate(labels.words)
    )
    validation = "images/val" if has_validation else "images/train"
    return "\n".join(["train: images/train", f"val: {validation}", "names:", *names, ""]).encode()
