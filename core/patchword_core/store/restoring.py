"""Rebuilding a damaged catalog from its own sound tables and from the last good copy."""

import shutil
import sqlite3
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from patchword_core.errors import PatchwordError
from patchword_core.files import replacing
from patchword_core.places import Places
from patchword_core.store.backups import (
    COMPUTED,
    WorkState,
    building,
    copies,
    copy_table,
    open_copy,
    set_copies_aside,
)
from patchword_core.store.catalog.schema import Catalog
from patchword_core.store.checking import SCHEMA, damaged_tables, sound_rows, table_names
from patchword_core.store.database import Connection, delete_database, is_damage, log_files

# Tables that are worked out again from the photos and from the others.
_REDUNDANT = {
    "contents",
    "details",
    "capture_times",
    "reviews",
    "counter",
    "notices",
    "work_files",
    "earlier_choices",
    SCHEMA,
}
# By which column the rows that are newer than a copy can be picked from a damaged table.
_GROWS_BY = {
    "collections": "id",
    "images": "id",
    "photos": "id",
    "words": "id",
    "decisions": "made",
    "outlines": "made",
}
# A photo whose row is lost is still known by its image, and finds its file again by that.
_FIND_PHOTOS_AGAIN = (
    "INSERT INTO collections (root, current) SELECT x'', 0 FROM versions "
    "WHERE photo NOT IN (SELECT id FROM photos) LIMIT 1",
    "INSERT OR IGNORE INTO photos SELECT photo, (SELECT max(id) FROM collections), x'', "
    "0, 0, 0, 0, 0, NULL, NULL, 1, NULL FROM versions",
    "UPDATE photos SET image = (SELECT max(image) FROM versions WHERE photo = id) "
    "WHERE image IS NULL",
)
_WORK_OUT_AGAIN = (
    # A work file may now hold more than the catalog does.
    "DELETE FROM work_files",
    "INSERT OR IGNORE INTO contents SELECT digest, size, image FROM images JOIN photos "
    "ON image = images.id",
    "INSERT OR IGNORE INTO versions SELECT id, image, image, 0 FROM photos WHERE image NOT NULL",
    "INSERT INTO counter SELECT 0 WHERE NOT EXISTS (SELECT 1 FROM counter)",
    "INSERT OR IGNORE INTO reviews (photo) SELECT photo FROM decisions",
)
# What a damaged file can make of a query, or of the text in SQLite's answer.
_FAILURES = (sqlite3.DatabaseError, UnicodeDecodeError)


@dataclass(frozen=True)
class Restored:
    """What a restoring did. `kept` is the file that it replaced, if there was one.

    Unless `is_complete`, decisions that were made after `copy` may be missing.
    """

    kept: Path | None
    copy: Path | None
    is_complete: bool
    has_predictions: bool


def last_good_copy(places: Places) -> Path | None:
    for copy in copies(places):
        with suppress(*_FAILURES), open_copy(copy) as db:
            if _is_catalog(db) and not damaged_tables(db, table_names(db)):
                return copy
    return None


def restore(places: Places) -> Restored | None:
    """Rebuild the catalog, or return None if it needs none. Nobody may have it open."""
    path, copy = Catalog.path_in(places), last_good_copy(places)
    if not (was_there := path.exists()) and not copies(places):
        return None
    path.touch()
    kept = _keep(path)
    with ExitStack() as opened:
        live = opened.enter_context(closing(sqlite3.connect(path, 1.0, isolation_level=None)))
        try:
            sound = _sound_tables(live, WorkState.of_copy(copy))
        except sqlite3.OperationalError as error:
            delete_database(kept)
            raise PatchwordError(
                f"The catalog cannot be restored now: {error}. Close Patchword's other windows "
                "and commands, and try again."
            ) from error
        if SCHEMA in sound and sound.issuperset(table_names(live)):
            delete_database(kept)
            return None
        backup = opened.enter_context(open_copy(copy)) if copy else None
        if backup and sound and not _belong_together(live, backup, sound):
            # Their numbers for photos and words do not match, so only one of them can be used.
            whole = sound | _redundant(live) >= {*table_names(live)}
            sound, backup, copy = (sound, None, None) if whole else (set(), backup, copy)
        if not (like := live if sound else backup):
            opened.close()
            delete_database(path)
            set_copies_aside(places)
            return Restored(kept, None, is_complete=False, has_predictions=False)
        lost = set(table_names(like)) - sound
        is_complete = lost <= _redundant(like)
        if lost & {*COMPUTED, "images", "photos"}:
            sound -= COMPUTED
        with building(path, like) as new:
            _fill(new, live, sound, backup)
            opened.close()
    if not was_there:
        delete_database(kept)
    return Restored(kept if was_there else None, copy, is_complete, "predictions" in sound)


def _keep(path: Path) -> Path:
    """Copy the file aside, before SQLite opens it and folds its log into it or throws that away."""
    kept = path.with_name("damaged") / f"catalog-{datetime.now():%Y-%m-%d-%H%M%S-%f}.sqlite"
    for file, copy in zip((path, *log_files(path)), (kept, *log_files(kept)), strict=True):
        with suppress(FileNotFoundError), file.open("rb") as source, replacing(copy) as stream:
            shutil.copyfileobj(source, stream)
    return kept


def _redundant(db: Connection) -> set[str]:
    """The tables that are worked out again. Up to version 2, `files` said where photos lay."""
    return {*COMPUTED, *_REDUNDANT, "files" if "files" in table_names(db) else "photos"}


def _fill(new: Connection, live: Connection, sound: set[str], backup: Connection | None) -> None:
    for table in table_names(new):
        if table in sound:
            copy_table(live, new, table)
        elif table not in COMPUTED:
            if backup:
                copy_table(backup, new, table)
            if sound and table in _GROWS_BY:
                _pick_newer_rows(live, new, table)
    _tie_up(new)


def _sound_tables(db: Connection, copied: WorkState) -> set[str]:
    """The tables with no damage. It locks the file, which fails while another has it open."""
    try:
        db.execute("PRAGMA locking_mode = EXCLUSIVE")
        db.execute("BEGIN EXCLUSIVE")
        if not _is_catalog(db):
            return set()
        tables = {*table_names(db), SCHEMA}
        damaged = damaged_tables(db, tables)
        return (
            set() if not damaged and WorkState.of(db).is_blank_beside(copied) else tables - damaged
        )
    except _FAILURES as error:
        if isinstance(error, sqlite3.Error) and not is_damage(error):
            raise
        return set()


def _is_catalog(db: Connection) -> bool:
    return bool(db.execute("PRAGMA application_id").fetchone()[0] == Catalog.application_id)


def _belong_together(live: Connection, backup: Connection, sound: set[str]) -> bool:
    if len({db.execute("PRAGMA user_version").fetchone() for db in (live, backup)}) > 1:
        return False
    tables = sound & {"images", "contents"}
    query = "SELECT digest, id FROM images" if "images" in sound else "SELECT * FROM contents"
    return not tables or {*backup.execute(query)} <= {*live.execute(query)}


def _pick_newer_rows(damaged: Connection, new: Connection, table: str) -> None:
    """Add the rows that are newer than the copy's, as far as the damaged table can be read."""
    column = _GROWS_BY[table]
    newest = new.execute(f"SELECT coalesce(max({column}), -1) FROM {table}").fetchone()
    with suppress(*_FAILURES):
        for row in damaged.execute(f"{sound_rows(damaged, table)} AND {column} > ?", newest):
            with suppress(sqlite3.IntegrityError):
                new.execute(f"REPLACE INTO {table} VALUES ({','.join('?' * len(row))})", row)


def _tie_up(db: Connection) -> None:
    """Delete the rows that name a lost photo or word, lest they fall to the next with its id."""
    _run_where_possible(db, _FIND_PHOTOS_AGAIN)
    for table in table_names(db):
        for _, _, parent, column, *_ in db.execute(f"PRAGMA foreign_key_list({table})").fetchall():
            db.execute(f"DELETE FROM {table} WHERE {column} NOT IN (SELECT rowid FROM {parent})")
    _run_where_possible(db, _WORK_OUT_AGAIN)


def _run_where_possible(db: Connection, statements: Sequence[str]) -> None:
    for statement in statements:
        # A catalog that is yet to be upgraded lacks some tables.
        with suppress(sqlite3.OperationalError):
            db.execute(statement)
