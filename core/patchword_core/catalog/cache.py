"""What can be computed again. The entries that have gone unused for longest make way."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from patchword_core.catalog.database import Connection, Database, UnusableDatabase
from patchword_core.errors import PatchwordError
from patchword_core.places import cache_folder

Kind = Literal["features", "thumbnails", "captions"]
# Noting every use would turn each read into a write.
_USE_RESOLUTION_SECONDS = 3600

_VERSION_1 = (
    """CREATE TABLE entries (
        id INTEGER PRIMARY KEY, key BLOB NOT NULL UNIQUE, kind TEXT NOT NULL,
        size INTEGER NOT NULL, used INTEGER NOT NULL)""",
    "CREATE INDEX entries_by_use ON entries (used)",
    "CREATE TABLE blobs (id INTEGER PRIMARY KEY, data BLOB NOT NULL)",
)


class _CacheFile(Database):
    title = "cache"
    application_id = int.from_bytes(b"PWca")
    migrations = (_VERSION_1,)
    remedy = "Run `patchword cache --clear`."

    def shrink(self) -> None:
        with self._connection() as db:
            db.execute("VACUUM")
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


class Cache:
    """A damaged cache is thrown away and begun again."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        try:
            self._file = _CacheFile(cache_file())
        except UnusableDatabase:
            self._start_again()

    def get(self, kind: Kind, key: str) -> bytes | None:
        row = None
        with self._healing(), self._file.reading() as db:
            query = "SELECT id, used, data FROM entries JOIN blobs USING (id) WHERE key = ?"
            row = db.execute(query, (_hashed(kind, key),)).fetchone()
        if row is None:
            return None
        number, used, data = row
        if time.time() - used > _USE_RESOLUTION_SECONDS:
            with suppress(PatchwordError), self._file.writing() as db:
                db.execute("UPDATE entries SET used = ? WHERE id = ?", (int(time.time()), number))
        return bytes(data)

    def put(self, kind: Kind, key: str, data: bytes) -> None:
        hashed = _hashed(kind, key)
        with self._healing(), self._file.writing() as db:
            for (stale,) in db.execute(
                "SELECT id FROM entries WHERE key = ?", (hashed,)
            ).fetchall():
                _delete(db, stale)
            entry = (hashed, kind, len(data), int(time.time()))
            number = db.execute("INSERT INTO entries VALUES (NULL, ?, ?, ?, ?)", entry).lastrowid
            db.execute("INSERT INTO blobs VALUES (?, ?)", (number, data))
            self._evict(db)

    def usage(self) -> dict[str, tuple[int, int]]:
        """The number of entries of each kind, and their bytes."""
        rows = []
        with self._healing(), self._file.reading() as db:
            rows = db.execute("SELECT kind, count(*), sum(size) FROM entries GROUP BY 1").fetchall()
        return {kind: (count, size) for kind, count, size in rows}

    def trim(self) -> None:
        """Come down to the limit, and give the freed space back to the disk."""
        with self._healing():
            with self._file.writing() as db:
                self._evict(db)
            if cache_file().stat().st_size > self._limit:
                self._file.shrink()

    def clear(self) -> None:
        """Emptied in place, since a window may have the file open."""
        with self._healing():
            with self._file.writing() as db:
                # Wiping the freed pages would write as much again as the cache holds.
                db.execute("PRAGMA secure_delete = OFF")
                db.execute("DELETE FROM entries")
                db.execute("DELETE FROM blobs")
            self._file.shrink()

    def _evict(self, db: Connection) -> None:
        while _bytes_in_use(db) > self._limit:
            oldest = db.execute("SELECT id FROM entries ORDER BY used, id LIMIT 1").fetchone()
            if oldest is None:
                return
            _delete(db, oldest[0])

    @contextmanager
    def _healing(self) -> Iterator[None]:
        try:
            yield
        except UnusableDatabase:
            self._file.close()
            self._start_again()

    def _start_again(self) -> None:
        delete_cache_file()
        self._file = _CacheFile(cache_file())


def delete_cache_file() -> None:
    path = cache_file()
    try:
        for suffix in ("", "-wal", "-shm"):
            path.with_name(path.name + suffix).unlink(missing_ok=True)
    except OSError as error:
        raise PatchwordError(
            f"The cache {path} must be deleted, but cannot be: {error.strerror}. "
            "Close Patchword and delete it."
        ) from error


def cache_file() -> Path:
    return cache_folder() / "cache.sqlite"


def _hashed(kind: Kind, key: str) -> bytes:
    return hashlib.sha256(f"{kind}:{key}".encode(errors="surrogatepass")).digest()


def _delete(db: Connection, number: int) -> None:
    db.execute("DELETE FROM entries WHERE id = ?", (number,))
    db.execute("DELETE FROM blobs WHERE id = ?", (number,))


def _bytes_in_use(db: Connection) -> int:
    pages, free, size = (
        db.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("page_count", "freelist_count", "page_size")
    )
    return int((pages - free) * size)
