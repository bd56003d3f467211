"""What each file of shapes held for a photo when Patchword last read or wrote it."""

import json
import os
import zlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from patchword_core.store.database import Connection, select_among


class OutlineFile(NamedTuple):
    """A file of shapes, as Patchword last read or wrote it for one photo.

    `shapes` are the keys of those last read, and `exported` is the labelme JSON last written.
    """

    path: Path
    stamp: str | None = None
    shapes: frozenset[str] | None = None
    exported: bytes | None = None


def outline_files_of(db: Connection, photos: Sequence[int]) -> defaultdict[int, list[OutlineFile]]:
    found: defaultdict[int, list[OutlineFile]] = defaultdict(list)
    query = "SELECT photo, path, stamp, shapes, exported FROM outline_files WHERE photo IN ({})"
    for photo, path, stamp, shapes, exported in select_among(db, query, photos):
        keys = None if shapes is None else frozenset(json.loads(shapes))
        written = exported and zlib.decompress(exported)
        found[photo].append(OutlineFile(Path(os.fsdecode(path)), stamp, keys, written))
    return found


def put_outline_file(db: Connection, photo: int, file: OutlineFile) -> None:
    shapes = None if file.shapes is None else json.dumps(sorted(file.shapes))
    exported = file.exported and zlib.compress(file.exported)
    row = photo, os.fsencode(file.path), file.stamp, shapes, exported
    db.execute("REPLACE INTO outline_files VALUES (?, ?, ?, ?, ?)", row)
