"""Moving and copying work: from folder to folder, and from photo to photo."""

import json
import math
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from patchword_core.store.catalog import decisions
from patchword_core.store.catalog.collections import Place, add_collection, as_path, next_step
from patchword_core.store.catalog.folder_settings import SHARED
from patchword_core.store.catalog.images import signature_of
from patchword_core.store.catalog.outlines import outlines_of, put_outline
from patchword_core.store.catalog.photos import NEXT_SERIAL, FileRecord, add_photo
from patchword_core.store.catalog.words import word_choices, word_id
from patchword_core.store.database import Connection
from patchword_core.vocabulary.renames import Renames

# The tables that go by a collection and a subfolder, with their other columns.
FOLDER_TABLES = {
    "settings": "name, value, local",
    "word_choices": "word, name, left_out, removed, never_suggested, local, kind, judged",
    "earlier_choices": "word, until, name, left_out, removed, never_suggested, kind, judged",
    "applied_removals": "step",
}
# The tables that go by a photo, with their other columns. A new table of work belongs here.
_PHOTO_TABLES = {
    "versions": "image, frame, turn",
    "decisions": "word, accepted, made, how, individuals",
    "outlines": "image, word, area, kind, denied, made, source, crowd",
    "outline_files": "path, stamp, shapes, exported",
    "empty_photos": "made",
    "done_photos": "model",
    "removals": "step, synced",
    "shortlists": "kind, prediction, lexicon, doubt, entries, presence, familiar, sampled",
}
_DECIDED = ("decisions", "empty_photos", "done_photos")
_LATER_STANDS = (
    "DO UPDATE SET (accepted, made, how, individuals) = "
    "(excluded.accepted, excluded.made, excluded.how, excluded.individuals) "
    "WHERE excluded.made > made"
)
# A RAW file's margin is a few pixels wider than its JPEG's.
_SAME_ASPECT = 0.02


def move_collection(db: Connection, source: Place, root: bytes) -> Place:
    """Give a whole collection another root."""
    db.execute(
        "UPDATE collections SET root = ?, current = 1 WHERE id = ?", (root, source.collection)
    )
    db.execute(
        f"UPDATE photos SET serial = {NEXT_SERIAL} WHERE collection = ?", (source.collection,)
    )
    return Place(source.collection, root)


def branch_off(db: Connection, source: Place, root: bytes) -> Place:
    """A new collection with the word choices and settings that hold in a folder and below it."""
    new = add_collection(db, root)
    for table, columns in FOLDER_TABLES.items():
        # Parents sort first, so that the nearest one's row is the one that stays.
        query = f"SELECT subfolder, {columns} FROM {table} WHERE collection = ? ORDER BY subfolder"
        for subfolder, *row in db.execute(query, (source.collection,)).fetchall():
            is_inherited = subfolder in source.layers and (table != "settings" or row[0] in SHARED)
            if is_inherited or subfolder.startswith(source.subfolder):
                values = new.collection, subfolder[len(source.subfolder) :], *row
                db.execute(f"REPLACE INTO {table} VALUES ({','.join('?' * len(values))})", values)
    return new


def move_photos(db: Connection, files: Sequence[FileRecord], source: Place, target: Place) -> None:
    """Take photos from a folder to a collection's root, with all that they own."""
    rows = [
        (target.collection, one.path.removeprefix(source.subfolder), one.photo) for one in files
    ]
    db.executemany(
        f"UPDATE photos SET collection = ?, path = ?, serial = {NEXT_SERIAL} WHERE id = ?", rows
    )


def copy_photos(
    db: Connection, files: Sequence[FileRecord], source: Place, target: Place, until: float
) -> int:
    """Copy photos from a folder to a collection's root, with their work up to the step `until`.

    Returns the number of photos whose later work was left out.
    """
    pairs = []
    for one in files:
        # With the original's inode, the copy would be taken for it when the original is renamed.
        stamp = one.stamp if target == source else one.stamp._replace(inode=0)
        path = one.path.removeprefix(source.subfolder)
        pairs.append((add_photo(db, target, path, stamp), one.photo))
    rows = [(one.image, one.missing, new) for one, (new, _) in zip(files, pairs, strict=True)]
    db.executemany("UPDATE photos SET image = ?, missing = ? WHERE id = ?", rows)
    db.executemany(
        "DELETE FROM new_photos WHERE photo = ? AND ? NOT IN (SELECT photo FROM new_photos)", pairs
    )
    later: set[int] = set()
    copies = f"photo IN (SELECT id FROM photos WHERE collection = {target.collection:d})"
    for table, columns in _PHOTO_TABLES.items():
        query = f"INSERT INTO {table} (photo, {columns}) SELECT ?, {columns} FROM {table}"
        db.executemany(f"{query} WHERE photo = ?", pairs)
        if "made" in columns:
            query = f"DELETE FROM {table} WHERE made > ? AND {copies} RETURNING photo"
            later.update(photo for (photo,) in db.execute(query, (until,)))
    db.executemany("DELETE FROM done_photos WHERE photo = ?", zip(later))
    db.executemany("INSERT INTO reviews (photo) SELECT ? FROM reviews WHERE photo = ?", pairs)
    return len(later)


def leave_copy(db: Connection, file: FileRecord) -> None:
    """Leave a copy of a departing photo's work in its collection, in case its file turns up."""
    place = Place(file.collection, file.root)
    copy_photos(db, [file], place, place, math.inf)


def follow_paths(db: Connection, old: bytes, new: Place, *, has_left: bool) -> None:
    """Make the paths that led into a folder lead into the collection that came from it.

    Models keep their training folders, unless the folder `has_left` its old place.
    """
    query = "SELECT subfolder, name, value FROM settings WHERE collection = ?"
    for subfolder, name, value in db.execute(query, (new.collection,)).fetchall():
        value = json.dumps(_rebased(json.loads(value), as_path(old), as_path(new.root)))
        query = "UPDATE settings SET value = ? WHERE collection = ? AND subfolder = ? AND name = ?"
        db.execute(query, (value, new.collection, subfolder, name))
    own = f"photo IN (SELECT id FROM photos WHERE collection = {new.collection:d})"
    tables = {"outline_files": own}
    for table, condition in (tables | ({"training_folders": "1"} if has_left else {})).items():
        query = f"SELECT rowid, path FROM {table} WHERE {condition}"
        for row, path in db.execute(query).fetchall():
            if as_path(path).is_relative_to(as_path(old)):
                path = os.fsencode(as_path(new.root) / as_path(path).relative_to(as_path(old)))
                db.execute(f"UPDATE OR REPLACE {table} SET path = ? WHERE rowid = ?", (path, row))


def translate_work(db: Connection, file: FileRecord, target: Place) -> None:
    """Put a photo's work in the words of the collection that it is moving to.

    It keeps the names that it showed, and leaves behind what had been removed from it.
    """
    old = Renames.of(word_choices(db, Place(file.collection, file.root, file.path)))
    new, step = Renames.of(word_choices(db, target)), next_step(db)
    decided = decisions.decisions_of(db, [file.photo])[file.photo].values()
    db.execute("DELETE FROM decisions WHERE photo = ?", (file.photo,))
    # Of words that were merged, an accepted one comes last and so stands.
    for word, accepted, made, *rest in sorted(decided, key=lambda one: one.accepted):
        if not old.is_removed(word, made):
            for each in [
                *new.words_decided(old.name(word), accepted),
                *([] if accepted else [word]),
            ]:
                row = file.photo, word_id(db, each), accepted, step, *rest
                db.execute("REPLACE INTO decisions VALUES (?, ?, ?, ?, ?, ?)", row)
    query = "SELECT outlines.id, spelling, made FROM outlines JOIN words ON words.id = word"
    for outline, word, made in db.execute(f"{query} WHERE photo = ?", (file.photo,)).fetchall():
        if old.is_removed(word, made):
            db.execute("DELETE FROM outlines WHERE id = ?", (outline,))
        else:
            values = word_id(db, new.word(old.name(word))), step, outline
            db.execute("UPDATE outlines SET word = ?, made = ? WHERE id = ?", values)


def add_work(db: Connection, source: int, target: int, *, keep: bool) -> None:
    """Add the work on one file of a RAW+JPEG pair to the other's. The later decision stands.

    Unless it is to `keep` its own, the source is left only with outlines that do not fit the other.
    """
    for table in _DECIDED:
        columns = _PHOTO_TABLES[table]
        db.execute(
            f"INSERT INTO {table} SELECT ?, {columns} FROM {table} WHERE photo = ? "
            f"ON CONFLICT {_LATER_STANDS if table == 'decisions' else 'DO NOTHING'}",
            (target, source),
        )
        if not keep:
            db.execute(f"DELETE FROM {table} WHERE photo = ?", (source,))
    aspects = [one.width / one.height for one in (signature_of(db, p) for p in (source, target))]
    if math.isclose(*aspects, rel_tol=_SAME_ASPECT):
        outlines = outlines_of(db, [source, target])
        there = {replace(outline, id=0) for outline in outlines[target]}
        for outline in outlines[source]:
            if (copy := replace(outline, id=0, image=0)) not in there:
                put_outline(db, target, copy)
            if not keep:
                db.execute("DELETE FROM outlines WHERE id = ?", (outline.id,))
    decisions.touch(db, [target])


def _rebased(value: object, old: Path, new: Path) -> object:
    """A JSON value, with each path in the old folder made one in the new, if that exists."""
    if isinstance(value, dict):
        return {name: _rebased(each, old, new) for name, each in value.items()}
    if isinstance(value, str) and Path(value).is_relative_to(old):
        moved = new / Path(value).relative_to(old)
        return str(moved) if os.path.lexists(moved) else value
    return value
