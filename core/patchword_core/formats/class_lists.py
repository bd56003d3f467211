"""Finding the files that may name a YOLO data set's classes.

This is apart from `yolo` because every search looks at these files, and must start quickly.
"""

import re
from pathlib import Path

# From labels/train, or train/labels, to the folder that holds data.yaml.
LEVELS_ABOVE = 2
GUESSES_FILE = "patchword.guesses"
# The likeliest first. Darknet and CVAT write obj.names, and Roboflow _darknet.labels.
_NAMES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"data(?:set)?\.ya?ml",
        r"classes\.txt",
        r"[^.].*\.(?:names|labels)",
        r"[^.].*\.ya?ml",
        r"(?:labels|labelmap|class_names)\.txt",
    )
]


def class_lists_in(folder: Path) -> list[list[Path]]:
    """The files of each kind of name, in order of preference."""
    try:
        paths = list(folder.iterdir())
    except OSError:
        return []
    return [
        sorted(path for path in paths if name.fullmatch(path.name) and path.is_file())
        for name in _NAMES
    ]


def class_lists_above(folder: Path) -> list[Path]:
    parents = folder.resolve().parents[:LEVELS_ABOVE]
    lists = [path for parent in parents for paths in class_lists_in(parent) for path in paths]
    return [*lists, *(path.with_name(GUESSES_FILE) for path in lists)]
