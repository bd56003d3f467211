"""Which photo lies at which path."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from patchword_core.folder.stamps import Stamp
from patchword_core.store.database import Connection, select_among


class Signature(NamedTuple):
    """A photo's upright size, and what tells its pixels apart when decoded at `side`."""

    width: int
    height: int
    side: int
    checksum: bytes
    miniature: bytes
    detail: bytes | None


class FileRecord(NamedTuple):
    """What lay at a path. With a problem, `photo` is the last one that could be read there.

    Release 0.1.0 kept no `ctime`.
    """

    path: bytes
    size: int
    mtime: int
    inode: int
    ctime: int | None
    photo: int | None
    problem: str | None

    @property
    def readable_photo(self) -> int | None:
        return None if self.problem else self.photo


_BATCH = 500
_FILE = "SELECT path, size, mtime, inode, ctime, photo, problem FROM files"


def files_at(db: Connection, paths: Sequence[bytes]) -> dict[bytes, FileRecord]:
    rows = select_among(db, _FILE + " WHERE path IN ({})", paths)
    return {row[0]: FileRecord._make(row) for row in rows}


def files_stamped(db: Connection, stamp: Stamp) -> list[FileRecord]:
    query = " WHERE size = ? AND mtime = ? AND inode = ? AND coalesce(ctime = ?, 1)"
    return [FileRecord._make(row) for row in db.execute(_FILE + query, stamp)]


def files_of(db: Connection, photos: Sequence[int]) -> list[FileRecord]:
    rows = select_among(db, _FILE + " WHERE problem IS NULL AND photo IN ({})", photos)
    return [FileRecord._make(row) for row in rows]


def has_twin(db: Connection, record: FileRecord) -> bool:
    """Whether a file of the same size and date has lain beside this one, or held another photo."""
    query = "SELECT path, photo FROM files WHERE size = ? AND mtime = ? AND path != ?"
    twins = db.execute(query, (record.size, record.mtime, record.path))
    folder = record.path.rpartition(b"/")[0]
    return any(photo != record.photo or path.rpartition(b"/")[0] == folder for path, photo in twins)


def files_under(db: Connection, prefix: bytes, after: int) -> Iterator[tuple[tuple[Any, ...], ...]]:
    """The records below a folder's prefix that are newer than the serial `after`.

    They come in batches, as a column for each field of a FileRecord. Paths lack the prefix.
    """
    # The unary plus keeps SQLite off the path index when only a few rows can be new.
    path = "+path" if after else "path"
    rows = db.execute(
        "SELECT substr(path, ?), size, mtime, inode, ctime, coalesce(photo, 0), problem FROM files "
        f"WHERE {path} > ? AND {path} < ? AND serial > ?",
        (len(prefix) + 1, prefix, _after(prefix), after),
    )
    while batch := rows.fetchmany(_BATCH):
        yield tuple(zip(*batch, strict=True))


def photos_under(db: Connection, prefix: bytes) -> set[int]:
    query = "SELECT photo FROM files WHERE path > ? AND path < ? AND photo NOT NULL"
    return {photo for (photo,) in db.execute(query, (prefix, _after(prefix)))}


def count_under(db: Connection, prefix: bytes) -> int:
    query = "SELECT count(*) FROM files WHERE path > ? AND path < ?"
    return int(db.execute(query, (prefix, _after(prefix))).fetchone()[0])


def paths_of_size(db: Connection, size: int) -> list[bytes]:
    """Where photos that have had a file of this size have been seen, the latest first."""
    query = (
        "SELECT path FROM files WHERE photo IN (SELECT photo FROM contents WHERE size = ?) "
        "ORDER BY serial DESC"
    )
    return [path for (path,) in db.execute(query, (size,))]


def contents_of(db: Connection, photos: Sequence[int]) -> defaultdict[int, dict[str, int]]:
    """For each photo, the sizes of the files that have held it, by their digests."""
    found: defaultdict[int, dict[str, int]] = defaultdict(dict)
    query = "SELECT photo, digest, size FROM contents WHERE photo IN ({})"
    for photo, digest, size in select_among(db, query, photos):
        found[photo][digest] = size
    return found


def reviewed_files(db: Connection) -> Iterator[tuple[bytes, int]]:
    return db.execute("SELECT path, photo FROM reviews CROSS JOIN files USING (photo)")


def record_files(db: Connection, records: Iterable[FileRecord]) -> None:
    db.executemany(
        "REPLACE INTO files (path, size, mtime, inode, ctime, photo, problem) "
        "VALUES (?, ?, ?, ?, ?, ?, ?)",
        records,
    )


def has_size(db: Connection, size: int) -> bool:
    return db.execute("SELECT 1 FROM contents WHERE size = ?", (size,)).fetchone() is not None


def photo_with(db: Connection, digest: str) -> int | None:
    row = db.execute("SELECT photo FROM contents WHERE digest = ?", (digest,)).fetchone()
    return row[0] if row else None


def add_content(db: Connection, digest: str, size: int, photo: int) -> None:
    db.execute("INSERT OR IGNORE INTO contents VALUES (?, ?, ?)", (digest, size, photo))


def add_photo(db: Connection, digest: str, look: Signature) -> int:
    query = "INSERT INTO photos VALUES (NULL, ?, ?, ?, ?, ?, ?)"
    photo = db.execute(query, (digest, *look[:-1])).lastrowid or 0
    db.execute("REPLACE INTO details VALUES (?, ?)", (photo, look.detail))
    return photo


def renew_look(db: Connection, photo: int, look: Signature) -> None:
    query = "UPDATE photos SET side = ?, checksum = ?, miniature = ? WHERE id = ?"
    db.execute(query, (look.side, look.checksum, look.miniature, photo))
    db.execute("REPLACE INTO details VALUES (?, ?)", (photo, look.detail))


def digest_of(db: Connection, photo: int) -> str:
    """The digest of the first file that held the photo. The cache is keyed by it."""
    return str(db.execute("SELECT digest FROM photos WHERE id = ?", (photo,)).fetchone()[0])


def signature_of(db: Connection, photo: int) -> Signature:
    query = (
        "SELECT width, height, side, checksum, miniature, detail "
        "FROM photos LEFT JOIN details ON photo = id WHERE id = ?"
    )
    return Signature._make(db.execute(query, (photo,)).fetchone())


def capture_times(db: Connection, photos: Sequence[int]) -> dict[int, float]:
    """Seconds since 1970 by the camera's clock, for the photos that have a time."""
    query = "SELECT photo, captured FROM capture_times WHERE photo IN ({})"
    return {row[0]: row[1] for row in select_among(db, query, photos)}


def set_capture_times(db: Connection, times: Mapping[int, float]) -> None:
    db.executemany("REPLACE INTO capture_times VALUES (?, ?)", times.items())


def _after(prefix: bytes) -> bytes:
    """What sorts just after every path that has the prefix."""
    return prefix[:-1] + bytes([prefix[-1] + 1])
