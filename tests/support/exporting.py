"""Exporting a folder through the command, and reading what it wrote."""

import numpy as np
import yaml

from patchword_core.library import open_library
from patchword_core.options import FORMATS
from patchword_core.outlines.editing.edits import Editing
from patchword_core.store.stores import Stores
from support.cli import run

SQUARE = np.array([(80, 40), (100, 40), (100, 60), (80, 60)], float)


def export(folder, format, *options, to=None, code=0):
    out = folder.parent / (to or f"{format}{FORMATS[format].suffix or ''}")
    result = run("export", folder, "--format", format, "-o", out, *options)
    assert result.code == code, result.err
    return out


def outline(folder, file, word):
    Editing(open_library(Stores(), folder), file).add_polygon(word, SQUARE)


def yolo_names(out):
    return list(yaml.safe_load((out / "data.yaml").read_text("utf-8"))["names"].values())


def yolo_classes(out):
    """The class of each line, by the label file's name."""
    names = yolo_names(out)
    return {
        path.name: [names[int(line.split()[0])] for line in path.read_text().splitlines()]
        for path in (out / "labels").rglob("*.txt")
    }
