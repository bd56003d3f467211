"""Rebuilding a damaged catalog from its own sound tables and from the last good copy."""

import shutil
import sqlite3
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from patchword_core.errors import PatchwordError
from patchword_core.places import Places
from patchword_core.store.backups import (
    COMPUTED,
    WorkState,
    building,
    copies,
    copy_table,
    open_copy,
)
from patchword_core.store.catalog.schema import Catalog
from patchword_core.store.checking import SCHEMA, damaged_tables, sound_rows, table_names
from patchword_core.store.database import Connection, delete_database, is_damage, log_files

# Tables that are worked out again from the photos and from the others.
_REDUNDANT = {"files", "contents", "details", "capture_times", "reviews", SCHEMA}
# By which column the rows that are newer than a copy can be picked from a damaged table.
_GROWS_BY = {"photos": "id", "words": "id", "decisions": "made", "outlines": "made"}
_WORK_OUT_AGAIN = (
    "INSERT OR IGNORE INTO contents SELECT digest, size, id FROM photos JOIN files ON photo = id",
    "INSERT OR IGNORE INTO reviews (photo) SELECT photo FROM decisions",
)
# What a damaged file can make of a query, or of the text in SQLite's answer.
_FAILURES = (sqlite3.DatabaseError, UnicodeDecodeError)


@dataclass(frozen=True)
class Restored:
    """What a restoring did. `kept` is the file that it replaced.

    Unless `is_complete`, decisions that were made after `copy` may be missing.
    """

    kept: Path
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
    """None if there is nothing to restore. Nobody may have the catalog open."""
    path, copy = Catalog.path_in(places), last_good_copy(places)
    if not path.exists() and copy is None:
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
            whole = sound | COMPUTED | _REDUNDANT >= {*table_names(live)}
            sound, backup, copy = (sound, None, None) if whole else (set(), backup, copy)
        if not (like := live if sound else backup):
            opened.close()
            delete_database(path)
            return Restored(kept, None, is_complete=False, has_predictions=False)
        lost = set(table_names(like)) - sound
        if lost & {*COMPUTED, "photos"}:
            sound -= COMPUTED
        with building(path, like) as new:
            _fill(new, live, sound, backup)
            opened.close()
    return Restored(kept, copy, lost <= COMPUTED | _REDUNDANT, "predictions" in sound)


def _keep(path: Path) -> Path:
    """Copy it before SQLite opens it, which folds its log into it or throws that away."""
    kept = path.with_name("damaged") / f"catalog-{datetime.now():%Y-%m-%d-%H%M%S-%f}.sqlite"
    kept.parent.mkdir(exist_ok=True)
    for file, copy in zip((path, *log_files(path)), (kept, *log_files(kept)), strict=True):
        with suppress(FileNotFoundError):
            shutil.copyfile(file, copy)
    return kept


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
    """Takes the file for itself, which fails while another process has it open."""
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
    query = (
        "SELECT digest, id FROM photos"
        if "photos" in sound
        else "SELECT digest, photo FROM contents"
    )
    return not sound & {"photos", "contents"} or {*backup.execute(query)} <= {*live.execute(query)}


def _pick_newer_rows(damaged: Connection, new: Connection, table: str) -> None:
    """As far as the table can be read."""
    column = _GROWS_BY[table]
    newest = new.execute(f"SELECT coalesce(max({column}), -1) FROM {table}").fetchone()
    with suppress(*_FAILURES):
        for row in damaged.execute(f"{sound_rows(damaged, table)} AND {column} > ?", newest):
            with suppress(sqlite3.IntegrityError):
                new.execute(f"REPLACE INTO {table} VALUES ({','.join('?' * len(row))})", row)


def _tie_up(db: Connection) -> None:
    """A row that names a lost photo or word would fall to the next one to get its number."""
    for table in table_names(db):
        for _, _, parent, column, *_ in db.execute(f"PRAGMA foreign_key_list({table})").fetchall():
            db.execute(f"DELETE FROM {table} WHERE {column} NOT IN (SELECT rowid FROM {parent})")
    for statement in _WORK_OUT_AGAIN:
        # A catalog that is yet to be upgraded lacks some tables.
        with suppress(sqlite3.OperationalError):
            db.execute(statement)
