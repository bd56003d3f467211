"""The user's outlines in the catalog. `decisions.apply` changes them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from patchword_core.outlines.geometry.outline import Area, Outline
from patchword_core.store.catalog.words import word_id
from patchword_core.store.database import Connection, select_among
from patchword_core.store.packing import pack, unpack


def outlines_of(db: Connection, photos: Sequence[int]) -> defaultdict[int, list[Outline]]:
    """Each photo's outlines, oldest first."""
    found: defaultdict[int, list[Outline]] = defaultdict(list)
    query = (
        "SELECT photo, spelling, area, kind, denied, outlines.id, made FROM outlines "
        "LEFT JOIN words ON words.id = word WHERE photo IN ({}) ORDER BY outlines.id"
    )
    for photo, word, area, kind, denied, number, made in select_among(db, query, photos):
        found[photo].append(Outline(word, _unpacked(area), kind, bool(denied), number, made))
    return found


def outlined_photos(db: Connection) -> list[int]:
    return [photo for (photo,) in db.execute("SELECT DISTINCT photo FROM outlines")]


def finished_among(db: Connection, photos: Sequence[int]) -> set[int]:
    query = "SELECT photo FROM outlines WHERE kind = 'rest' AND photo IN ({})"
    return {photo for (photo,) in select_among(db, query, photos)}


def put_outline(db: Connection, photo: int, outline: Outline) -> Outline:
    """Returns it with its id. One that has an id already takes its old place among the others."""
    word = None if outline.word is None else word_id(db, outline.word)
    row = photo, word, _packed(outline.area), outline.kind, outline.denied, outline.made
    added = db.execute(
        "REPLACE INTO outlines VALUES (?, ?, ?, ?, ?, ?, ?)", (outline.id or None, *row)
    )
    return replace(outline, id=added.lastrowid or 0)


def remove_outline(db: Connection, outline: Outline) -> bool:
    """Whether it was still there."""
    return db.execute("DELETE FROM outlines WHERE id = ?", (outline.id,)).rowcount > 0


def _packed(area: Area) -> bytes:
    place = np.array([*area.shape, *area.box], np.int64)
    return pack({"place": place, "bits": np.frombuffer(area.bits, np.uint8)}, compress=False)


def _unpacked(packed: bytes) -> Area:
    arrays = unpack(packed)
    # Release 0.1.0 stored the whole grid.
    if "mask" in arrays:
        return Area.of(arrays["mask"])
    rows, columns, top, left, height, width = arrays["place"].tolist()
    return Area((rows, columns), (top, left, height, width), arrays["bits"].tobytes())
