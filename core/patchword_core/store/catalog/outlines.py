"""The user's outlines in the catalog. `decisions.apply` changes them.

An outline is stored as it was drawn, on one version of its photo. It is turned as it is read, and
does not show while the photo has another frame.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from patchword_core.outlines.geometry.outline import Area, Outline
from patchword_core.store.catalog.images import Turn
from patchword_core.store.catalog.words import word_id
from patchword_core.store.database import Connection, select_among
from patchword_core.store.packing import pack, unpack

_GIVEN = ("corners", "bounds")


def outlines_of(db: Connection, photos: Sequence[int]) -> defaultdict[int, list[Outline]]:
    """Each photo's outlines, oldest first, as they lie on its present image."""
    found: defaultdict[int, list[Outline]] = defaultdict(list)
    query = (
        "SELECT photo, spelling, area, drawn_turn, turn, kind, denied, shown.id, made, source, "
        "image, crowd FROM shown_outlines shown LEFT JOIN words ON words.id = word "
        "WHERE photo IN ({}) ORDER BY shown.id"
    )
    for photo, word, packed, drawn, turn, kind, denied, *rest in select_among(db, query, photos):
        area = unpack_area(packed).turned(Turn(drawn).back.then(Turn(turn)))
        number, made, source, image, crowd = rest
        found[photo].append(
            Outline(word, area, kind, bool(denied), number, made, source, image, bool(crowd))
        )
    return found


def outlined_photos(db: Connection) -> list[int]:
    return [photo for (photo,) in db.execute("SELECT DISTINCT photo FROM shown_outlines")]


def finished_among(db: Connection, photos: Sequence[int], for_any_word: bool = False) -> set[int]:
    """The photos that are finished for all words, or `for_any_word`, as by a label file."""
    kinds = "'rest', 'others'" if for_any_word else "'rest'"
    query = f"SELECT photo FROM shown_outlines WHERE kind IN ({kinds}) AND photo IN ({{}})"
    return {photo for (photo,) in select_among(db, query, photos)}


def put_outline(db: Connection, photo: int, outline: Outline) -> Outline:
    """Store an outline, and return it with its id. One that has an id takes its old place."""
    word = None if outline.word is None else word_id(db, outline.word)
    query = "SELECT image FROM photos WHERE id = ?"
    image = outline.image or db.execute(query, (photo,)).fetchone()[0]
    row = word, _packed(outline.area), outline.kind, outline.denied, outline.made, outline.source
    added = db.execute(
        "REPLACE INTO outlines VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (outline.id or None, photo, image, *row, outline.crowd),
    )
    return replace(outline, id=added.lastrowid or 0, image=image)


def remove_outline(db: Connection, outline: Outline) -> bool:
    """Delete an outline, and return whether it was still there."""
    return db.execute("DELETE FROM outlines WHERE id = ?", (outline.id,)).rowcount > 0


def unpack_area(packed: bytes) -> Area:
    arrays = unpack(packed)
    # Release 0.1.0 stored the whole grid.
    if "mask" in arrays:
        return Area.of(arrays["mask"])
    rows, columns, top, left, height, width = arrays["place"].tolist()
    given = (tuple(map(tuple, arrays[name].tolist())) if name in arrays else () for name in _GIVEN)
    return Area((rows, columns), (top, left, height, width), arrays["bits"].tobytes(), *given)


def _packed(area: Area) -> bytes:
    place = np.array([*area.shape, *area.box], np.int64)
    given = {name: np.array(points, float) for name in _GIVEN if (points := getattr(area, name))}
    bits = np.frombuffer(area.bits, np.uint8)
    return pack({"place": place, "bits": bits, **given}, compress=False)
