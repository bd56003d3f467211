"""The collections' photos: where each one's file lies, and which image it holds now.

A *photo* is one shot in one collection, and owns decisions, outlines and predictions. An *image*
is a picture, wherever it lies, and is shared by the photos that are copies of each other.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from patchword_core.folder.stamps import Stamp, stamp_of
from patchword_core.store.catalog.collections import Place
from patchword_core.store.catalog.folder_settings import put_setting
from patchword_core.store.database import Connection, select_among


class FileRecord(NamedTuple):
    """A photo's file as it was last seen. `path` is from the `root` of its collection.

    `image` is None until it has been read, and with a `problem` is the last that could be read.
    A `missing` photo has left its path, or has had it taken by another. A `stamp` that release
    0.1.0 stored has 0 for its `ctime`.
    """

    photo: int
    collection: int
    root: bytes
    path: bytes
    stamp: Stamp
    image: int | None
    problem: str | None
    missing: bool

    @property
    def full_path(self) -> bytes:
        return self.root + self.path

    @property
    def is_read(self) -> bool:
        return bool(self.image and not (self.problem or self.missing))

    def has_version_of(self, stamp: Stamp) -> bool:
        """Whether a file with this stamp is unchanged since it was recorded."""
        return self.stamp._replace(ctime=self.stamp.ctime or stamp.ctime).version == stamp.version

    def is_unchanged(self) -> bool:
        """Whether the file still lies where it was recorded, as it was."""
        stamp = stamp_of(self.full_path)
        return stamp is not None and self.has_version_of(stamp)


NEXT_SERIAL = "(SELECT coalesce(max(serial), 0) + 1 FROM photos)"
WITHIN = "collection = ? AND path >= ? AND path < ?"
_BATCH = 500
_FILE = (
    "SELECT photos.id, collection, root, path, size, mtime, inode, ctime, image, problem, missing "
    "FROM photos CROSS JOIN collections ON collections.id = collection WHERE "
)


def files_at(db: Connection, place: Place, files: Sequence[bytes]) -> list[FileRecord | None]:
    """What lies at each path within a folder, or failing that the last photo that did."""
    query = f"{_FILE} collection = {place.collection:d} AND path IN ({{}}) "
    paths = [place.subfolder + file for file in files]
    rows = select_among(db, query + "ORDER BY missing DESC, serial", paths)
    return list(map({one.path: one for one in map(_file, rows)}.get, paths))


def files_stamped(db: Connection, stamp: Stamp) -> list[FileRecord]:
    """The photos that this very file may have been, before it was moved or renamed."""
    return _files(db, "size = ? AND mtime = ? AND inode = ?", stamp.identity) if stamp.inode else []


def files_of_size(db: Connection, size: int, most: int) -> list[FileRecord]:
    """The latest few photos whose file had this size."""
    return _files(db, "size = ? AND NOT missing", (size,), most)


def files_of_image(db: Connection, image: int) -> list[FileRecord]:
    """The photos that hold the image or have held it, the latest seen first."""
    return _files(db, "photos.id IN (SELECT photo FROM versions WHERE image = ?)", (image,))


def files_like(db: Connection, photo: int) -> list[FileRecord]:
    """The photos that have ever held an image that this one has."""
    query = "SELECT its.photo FROM versions own JOIN versions its USING (image) WHERE own.photo = ?"
    return _files(db, f"photos.id IN ({query})", (photo,))


def files_of(db: Connection, photos: Sequence[int]) -> list[FileRecord]:
    return list(map(_file, select_among(db, _FILE + "photos.id IN ({})", photos)))


def files_within(db: Connection, place: Place) -> list[FileRecord]:
    """Every photo in a folder, the missing ones too."""
    return list(map(_file, db.execute(_FILE + WITHIN, place.span)))


def sample_files(db: Connection, place: Place, most: int) -> list[FileRecord]:
    """Up to `most` photos from all over a folder."""
    query = f"SELECT id FROM photos WHERE {WITHIN} AND NOT missing ORDER BY path"
    photos = [photo for (photo,) in db.execute(query, place.span)]
    return files_of(db, photos[:: 1 + len(photos) // most])


def first_and_last_files(db: Connection) -> list[FileRecord]:
    """The first and the last photo of every collection."""
    end = "(SELECT id FROM photos WHERE collection = c.id AND NOT missing ORDER BY path {} LIMIT 1)"
    ends = " UNION ".join(
        f"SELECT {end.format(order)} FROM collections c" for order in ("", "DESC")
    )
    return _files(db, f"photos.id IN ({ends})", ())


def reviewed_files(db: Connection, collection: int) -> list[FileRecord]:
    return _files(db, "photos.id IN (SELECT photo FROM reviews) AND collection = ?", (collection,))


def has_lookalike(db: Connection, file: FileRecord) -> bool:
    """Whether a file of the same size and date has held another image."""
    query = "SELECT 1 FROM photos WHERE size = ? AND mtime = ? AND image IS NOT ?"
    return db.execute(query, (file.stamp.size, file.stamp.mtime, file.image)).fetchone() is not None


def changed_files(
    db: Connection, place: Place, after: int
) -> Iterator[tuple[tuple[Any, ...], ...]]:
    """The photos in a folder that have changed since the serial `after`, the missing ones first.

    They come in batches, as the columns: path from the folder, the stamp's four, photo, image,
    twin, missing and problem.
    """
    # The unary plus keeps SQLite off the path index when only a few rows can be new.
    within = f"+{WITHIN}" if after else WITHIN
    for missing in (True, False):
        rows = db.execute(
            "SELECT substr(path, ?), size, mtime, inode, ctime, id, coalesce(image, 0), twin, "
            f"missing, problem FROM photos WHERE {within} AND missing = ? AND serial > ?",
            (len(place.subfolder) + 1, *place.span, missing, after),
        )
        while batch := rows.fetchmany(_BATCH):
            yield tuple(zip(*batch, strict=True))


def add_photo(db: Connection, place: Place, file: bytes, stamp: Stamp) -> int:
    """Add a photo whose file has not been read. No other may lie at its path."""
    added = db.execute(
        "INSERT INTO photos (collection, path, size, mtime, inode, ctime, serial) "
        f"VALUES (?, ?, ?, ?, ?, ?, {NEXT_SERIAL})",
        (place.collection, place.subfolder + file, *stamp),
    )
    # A subfolder keeps its inbox when it joins a collection that has none.
    db.execute(
        "INSERT INTO new_photos SELECT ? FROM settings WHERE collection = ? AND name = 'has_inbox' "
        "AND subfolder = substr(?, 1, length(subfolder)) LIMIT 1",
        (added.lastrowid, place.collection, place.subfolder + file),
    )
    return added.lastrowid or 0


def new_photos(db: Connection) -> list[int]:
    """The photos that have come since the user last finished with their collection."""
    return [photo for (photo,) in db.execute("SELECT photo FROM new_photos")]


def finish_with(db: Connection, place: Place, photos: Iterable[int]) -> None:
    """Take photos off the list of new ones. From now on, the collection keeps that list."""
    put_setting(db, place._replace(subfolder=b""), "has_inbox", True)
    db.executemany("DELETE FROM new_photos WHERE photo = ?", zip(photos))


def set_file(
    db: Connection, photo: int, place: Place, file: bytes, stamp: Stamp, problem: str | None = None
) -> None:
    """Record where a photo's file lies now. No other photo may lie there."""
    db.execute(
        "UPDATE photos SET collection = ?, path = ?, size = ?, mtime = ?, inode = ?, ctime = ?, "
        f"problem = ?, missing = 0, serial = {NEXT_SERIAL} WHERE id = ?",
        (place.collection, place.subfolder + file, *stamp, problem, photo),
    )


def set_missing(db: Connection, photos: Iterable[int]) -> None:
    query = f"UPDATE photos SET missing = 1, serial = {NEXT_SERIAL} WHERE id = ?"
    db.executemany(query, zip(photos))


def set_twin(db: Connection, raw: int, jpeg: int | None) -> None:
    """Record the photo that stands for a RAW file's shot, or that none does."""
    db.execute(f"UPDATE photos SET twin = ?, serial = {NEXT_SERIAL} WHERE id = ?", (jpeg, raw))


def touch_files(db: Connection, photos: Iterable[int]) -> None:
    """Have open libraries read these photos again, without counting them as reviewed."""
    db.executemany(f"UPDATE photos SET serial = {NEXT_SERIAL} WHERE id = ?", zip(photos))


def _files(
    db: Connection, condition: str, values: Sequence[object], most: int = -1
) -> list[FileRecord]:
    # A collection with a successor is only what that one was, and must not compete with it.
    query = f"{_FILE} {condition} AND successor IS NULL ORDER BY serial DESC LIMIT {most:d}"
    return list(map(_file, db.execute(query, values)))


def _file(row: Any) -> FileRecord:
    return FileRecord(
        row[0], row[1], row[2], row[3], Stamp._make(row[4:8]), row[8], row[9], bool(row[10])
    )
