"""Finding damage in the catalog, also where SQLite would hand out the wrong values in silence."""

import sqlite3
import zlib
from collections.abc import Iterable

from patchword_core.store.database import Connection, is_damage

# Together with the list of free pages.
SCHEMA = "sqlite_master"
# SQLite's own check notices damage that spans rows. A long row can hold all of it.
_SOUND_ROW = {
    "images": "length(digest) = 64 AND min(width, height, side) > 0",
    "lexicons": "json_valid(words) AND intact(arrays)",
    "predictions": "intact(word_arrays) AND intact(distributions) AND intact(segment_arrays)",
    "shortlists": "NOT instr(entries, zeroblob(16))",
    "settings": "json_valid(value)",
    "outlines": "intact(area)",
}
_LARGE_ROWS = {"predictions", "details", "outlines", "lexicons", SCHEMA}
_ROWS_CHECKED_QUICKLY = 10_000


def table_names(db: Connection) -> list[str]:
    query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
    return [name for (name,) in db.execute(query)]


def small_tables(db: Connection) -> list[str]:
    """The tables that can be checked without a noticeable wait."""
    beyond = f"SELECT 1 FROM {{}} LIMIT 1 OFFSET {_ROWS_CHECKED_QUICKLY}"
    names = (name for name in table_names(db) if name not in _LARGE_ROWS)
    return [name for name in names if not db.execute(beyond.format(name)).fetchone()]


def damaged_tables(db: Connection, tables: Iterable[str]) -> set[str]:
    return {table for table in tables if not _is_sound(db, table)}


def sound_rows(db: Connection, table: str) -> str:
    """The query for a table's rows that show no damage, to which conditions can be added."""
    db.create_function("intact", 1, _is_intact, deterministic=True)
    return f"SELECT * FROM {table} WHERE {_SOUND_ROW.get(table, '1')}"


def _is_sound(db: Connection, table: str) -> bool:
    try:
        if db.execute(f"PRAGMA integrity_check({table})").fetchall() != [("ok",)]:
            return False
        counts = f"SELECT count(*) = (SELECT count(*) FROM {table}) FROM ({sound_rows(db, table)})"
        return table not in _SOUND_ROW or bool(db.execute(counts).fetchone()[0])
    except sqlite3.DatabaseError as error:
        if is_damage(error):
            return False
        raise


def _is_intact(packed: bytes) -> bool:
    try:
        zlib.decompress(packed)
    except (zlib.error, TypeError):
        return False
    return True
