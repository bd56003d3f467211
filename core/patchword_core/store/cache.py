"""What can be computed again. The entries that have gone unused for longest make way."""

import hashlib
import json
import threading
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal

from patchword_core.arrays import Arrays
from patchword_core.errors import PatchwordError
from patchword_core.places import Places
from patchword_core.remedies import Message, Remedy
from patchword_core.store.database import (
    Connection,
    Database,
    UnusableDatabase,
    chunks,
    delete_database,
)
from patchword_core.store.packing import DamagedRecord, pack_large, unpack, unpack_large
from patchword_core.store.settings import Settings

Kind = Literal["features", "patches", "thumbnails", "captions", "indexes"]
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
    file_name = "cache.sqlite"
    application_id = int.from_bytes(b"PWca")
    migrations = (_VERSION_1,)
    remedy = Message(Remedy.CLEAR_CACHE, ".")

    @classmethod
    def path_in(cls, places: Places) -> Path:
        return places.cache / cls.file_name

    def shrink(self) -> None:
        with self._connection() as db:
            db.execute("VACUUM")
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


class Cache:
    """Features, thumbnails, scans and indexes, by key. A damaged file is begun again."""

    def __init__(self, places: Places, settings: Settings) -> None:
        self.path = _CacheFile.path_in(places)
        self._places, self._settings = places, settings
        self._opened: _CacheFile | None = None
        self._lock = threading.Lock()

    def arrays(self, key: str, kind: Kind = "features") -> Arrays | None:
        """The arrays under a key, or None if they are missing or damaged."""
        with suppress(DamagedRecord):
            if packed := self.get(kind, key):
                return unpack(packed)
        return None

    def spare_arrays(self, kind: Kind, key: str) -> Arrays | None:
        """The arrays that `put_spare_arrays` kept, or None. A failing cache counts as a miss."""
        with suppress(PatchwordError):
            if packed := self.get(kind, key):
                return unpack_large(packed)
        return None

    def put_spare_arrays(self, kind: Kind, key: str, arrays: Arrays) -> None:
        """Keep arrays that work can do without, unless they would crowd out much else."""
        if sum(array.nbytes for array in arrays.values()) < self._settings.cache_limit() / 4:
            with suppress(PatchwordError):
                self.put(kind, key, pack_large(arrays))

    def rows(self, key: str) -> list[Any] | None:
        """What `put_rows` kept. Reading captions needs no cache, so a failing one is a miss."""
        with suppress(PatchwordError, zlib.error):
            if packed := self.get("captions", key):
                lines = zlib.decompress(packed).splitlines()
                return [row for line in lines for row in json.loads(line)]
        return None

    def put_rows(self, key: str, rows: Sequence[object]) -> None:
        # In pieces, because one call for a large folder would hold up the window's thread.
        lines = b"\n".join(json.dumps(some).encode() for some in chunks(rows))
        with suppress(PatchwordError):
            self.put("captions", key, zlib.compress(lines, level=1))

    def get(self, kind: Kind, key: str) -> bytes | None:
        found = None
        with self._healing(), self._file.reading() as db:
            query = "SELECT id, used FROM entries JOIN blobs USING (id) WHERE key = ?"
            if row := db.execute(query, (_hashed(kind, key),)).fetchone():
                # A query would copy a large entry with Python's lock held.
                with db.blobopen("blobs", "data", row[0], readonly=True) as blob:
                    found = row[0], row[1], blob.read()
        if found is None:
            return None
        number, used, data = found
        if time.time() - used > _USE_RESOLUTION_SECONDS:
            with suppress(PatchwordError), self._file.writing() as db:
                db.execute("UPDATE entries SET used = ? WHERE id = ?", (int(time.time()), number))
        return data

    def put(self, kind: Kind, key: str, data: bytes) -> None:
        hashed = _hashed(kind, key)
        with self._healing(), self._file.writing() as db:
            for (stale,) in db.execute(
                "SELECT id FROM entries WHERE key = ?", (hashed,)
            ).fetchall():
                _delete(db, stale)
            entry = (hashed, kind, len(data), int(time.time()))
            number = db.execute("INSERT INTO entries VALUES (NULL, ?, ?, ?, ?)", entry).lastrowid
            assert number is not None
            db.execute("INSERT INTO blobs VALUES (?, zeroblob(?))", (number, len(data)))
            with db.blobopen("blobs", "data", number) as blob:
                blob.write(data)
            self._evict(db)

    def renew(self, kind: Kind, keys: Sequence[str]) -> int:
        """Count these entries as just used, so that they make way last. Returns their bytes."""
        size, query = 0, "UPDATE entries SET used = ? WHERE key = ? RETURNING size"
        with self._healing(), self._file.writing() as db:
            for key in keys:
                rows = db.execute(query, (int(time.time()), _hashed(kind, key)))
                size += sum(row[0] for row in rows)
        return size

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
            if self.path.stat().st_size > self._settings.cache_limit():
                self._file.shrink()

    def clear(self) -> None:
        """Empty the cache in place, since a window may have the file open."""
        try:
            with self._file.writing() as db:
                # Wiping the freed pages would write as much again as the cache holds.
                db.execute("PRAGMA secure_delete = OFF")
                db.execute("DELETE FROM entries")
                db.execute("DELETE FROM blobs")
            self._file.shrink()
        except PatchwordError:
            # On a full disk there is no room even to note a deletion.
            self._delete_file()

    @property
    def _file(self) -> _CacheFile:
        with self._lock:
            try:
                self._opened = self._opened or _CacheFile(self._places)
            except UnusableDatabase:
                self._delete_file()
                self._opened = _CacheFile(self._places)
            return self._opened

    def _evict(self, db: Connection) -> None:
        limit = self._settings.cache_limit()
        while _bytes_in_use(db) > limit:
            oldest = db.execute("SELECT id FROM entries ORDER BY used, id LIMIT 1").fetchone()
            if oldest is None:
                return
            _delete(db, oldest[0])

    @contextmanager
    def _healing(self) -> Iterator[None]:
        try:
            yield
        except UnusableDatabase:
            self._delete_file()

    def _delete_file(self) -> None:
        opened, self._opened = self._opened, None
        if opened is not None:
            opened.close()
        try:
            delete_database(self.path)
        except OSError as error:
            raise PatchwordError(
                f"The cache {self.path} must be deleted, but cannot be: {error.strerror}. "
                "Close Patchword and delete it."
            ) from error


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
