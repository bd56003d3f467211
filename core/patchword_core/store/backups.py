"""Dated copies of the catalog. Each is a catalog itself, without what can be computed again."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from patchword_core.errors import PatchwordError
from patchword_core.places import Places
from patchword_core.progress import Progress
from patchword_core.store.catalog.schema import (
    BACKUP_NAMES,
    BACKUPS,
    SMALL_CATALOG_BYTES,
    Catalog,
    last_serial,
)
from patchword_core.store.checking import damaged_tables, table_names
from patchword_core.store.database import Connection, making

# Nine tenths of a catalog's bytes. They depend on each other, and go or stay together.
COMPUTED = frozenset({"predictions", "shortlists", "lexicons", "matrices", "vectors"})
KEPT_COPIES = 5
_HOUR = 3600
# Rows that a catalog only ever gains, so that it and its copies all begin alike.
_FIRST_ROWS = (
    "SELECT id, key FROM words ORDER BY id LIMIT 1000",
    "SELECT id, digest FROM images ORDER BY id LIMIT 1000",
)


class WorkState(NamedTuple):
    """What a catalog holds of the user's: the last review's serial, word choices and settings."""

    serial: int = 0
    choices: frozenset[object] = frozenset()
    settings: frozenset[object] = frozenset()

    @classmethod
    def of(cls, db: Connection) -> "WorkState":
        # A copy that an earlier release made lacks some tables.
        choices, settings = (
            frozenset(db.execute(f"SELECT * FROM {table}") if table in table_names(db) else ())
            for table in ("word_choices", "settings")
        )
        return cls(last_serial(db, "reviews"), choices, settings)

    @classmethod
    def of_copy(cls, copy: Path | None) -> "WorkState":
        if copy is not None:
            with suppress(sqlite3.DatabaseError), open_copy(copy) as db:
                return cls.of(db)
        return cls()

    def is_blank_beside(self, copied: "WorkState") -> bool:
        """Whether this looks like a new catalog in the place of the one that was copied."""
        return not self.serial and bool(copied.serial or (copied.choices and not self.choices))


def copies(places: Places) -> list[Path]:
    """The dated copies, the one with the latest work first: a wrong clock may have dated them."""
    today = _name_today()
    return sorted(
        _folder(places).glob(BACKUP_NAMES),
        key=lambda copy: (WorkState.of_copy(copy).serial, copy.name <= today, copy.name),
        reverse=True,
    )


def earlier_copies(places: Places) -> list[Path]:
    """The copies of catalogs that another has taken the place of."""
    return sorted(_folder(places).glob("earlier-*.sqlite"), reverse=True)


def set_copies_aside(places: Places) -> None:
    for copy in copies(places):
        made = datetime.fromtimestamp(copy.stat().st_mtime)
        copy.replace(copy.with_stem(f"earlier-{copy.stem}-{made:%H%M%S-%f}"))


def made_at(copy: Path) -> str:
    return f"{datetime.fromtimestamp(copy.stat().st_mtime):%Y-%m-%d %H:%M}"


def back_up_if_due(places: Places, progress: Progress | None = None) -> None:
    """Make today's copy if there is new work: at once, or hourly for a large catalog.

    What is copied is checked first, and a damaged catalog displaces no copy.
    """
    path, progress = Catalog.path_in(places), progress or Progress()
    if not path.is_file():
        return
    newest = next(iter(copies(places)), None)
    is_large = path.stat().st_size > SMALL_CATALOG_BYTES
    if newest and is_large and 0 <= time.time() - newest.stat().st_mtime < _HOUR:
        return
    # First, since another process may make a later copy than the catalog that is read here.
    copied = WorkState.of_copy(newest)
    with closing(Catalog(places)) as catalog, catalog.reading() as db:
        work = WorkState.of(db)
        is_another = work.serial < copied.serial or bool(newest and _is_of_another(newest, db))
        if (work == copied and not is_another) or work.is_blank_beside(copied):
            return
        if is_large:
            progress.note("Backing up the catalog…")
        tables = set(table_names(db)) - COMPUTED
        for table in tables:
            progress.checkpoint()
            if damaged_tables(db, [table]):
                raise catalog.found_damaged()
        if is_another:
            set_copies_aside(places)
        with building(made := _folder(places) / _name_today(), db) as new:
            for table in tables:
                progress.checkpoint()
                copy_table(db, new, table)
    if WorkState.of_copy(made) == WorkState() != work:
        raise PatchwordError(f"The backup {made} was written, but cannot be read.")
    for old in copies(places)[KEPT_COPIES:]:
        # Windows keeps one that another process is reading. It goes next time.
        with suppress(PermissionError):
            old.unlink(missing_ok=True)


@contextmanager
def building(path: Path, like: Connection) -> Iterator[Connection]:
    """An empty database with the tables of `like`, which becomes `path` when the block ends."""
    try:
        with making(path) as db:
            query = "SELECT sql FROM sqlite_master WHERE sql NOT NULL AND name NOT LIKE 'sqlite_%'"
            for (statement,) in like.execute(query):
                db.execute(statement)
            for name in ("application_id", "user_version"):
                db.execute(f"PRAGMA {name} = {like.execute(f'PRAGMA {name}').fetchone()[0]}")
            yield db
    except sqlite3.OperationalError as error:
        raise PatchwordError(f"Could not write {path}: {error}.") from error


def copy_table(source: Connection, target: Connection, table: str) -> None:
    rows = source.execute(f"SELECT * FROM {table}")
    target.executemany(
        f"INSERT INTO {table} VALUES ({','.join('?' * len(rows.description))})", rows
    )


def open_copy(copy: Path) -> closing[Connection]:
    # SQLite refuses the `file://server/` that `as_uri` makes of a path on a network share.
    address = f"file:{quote(os.fsencode(copy), safe='')}?immutable=1"
    return closing(sqlite3.connect(address, uri=True))


def _is_of_another(copy: Path, db: Connection) -> bool:
    with suppress(sqlite3.DatabaseError), open_copy(copy) as copied:
        return any(
            own != other
            for query in _FIRST_ROWS
            for own, other in zip(db.execute(query), copied.execute(query), strict=False)
        )
    return False


def _name_today() -> str:
    return f"catalog-{date.today()}.sqlite"


def _folder(places: Places) -> Path:
    return places.data / BACKUPS
