"""The files that exports wrote, to tell them from the user's own."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from patchword_core.store.database import Database

_VERSION_1 = (
    "CREATE TABLE exported (path BLOB, digest TEXT, PRIMARY KEY (path, digest)) WITHOUT ROWID",
)
_VERSION_2 = (
    """CREATE TABLE companions (
        picture TEXT, digest TEXT, words TEXT NOT NULL, guesses TEXT NOT NULL,
        PRIMARY KEY (picture, digest)) WITHOUT ROWID""",
)
_VERSION_3 = ("CREATE INDEX companions_by_digest ON companions (digest)",)
_VERSION_4 = (
    # The export that last wrote to a path.
    """CREATE TABLE writers (
        path BLOB PRIMARY KEY, folder BLOB NOT NULL, format TEXT NOT NULL,
        destination BLOB NOT NULL) WITHOUT ROWID""",
    "ALTER TABLE companions RENAME COLUMN picture TO photo",
)
_VERSION_5 = (
    # The digest of the photo that a file was written for.
    "ALTER TABLE writers ADD COLUMN photo TEXT",
    # The word behind each class of a data set, by which it is followed through renames.
    """CREATE TABLE classes (
        destination BLOB, folder BLOB, name TEXT, word TEXT NOT NULL,
        PRIMARY KEY (destination, folder, name)) WITHOUT ROWID""",
)


class Export(NamedTuple):
    """A folder of photos, exported in one format to one place."""

    folder: Path
    format: str
    destination: Path

    def row(self) -> tuple[bytes, str, bytes]:
        return os.fsencode(self.folder), self.format, os.fsencode(self.destination)


class Source(NamedTuple):
    """The folder that a file was exported from, and the digest of its photo if that is known."""

    folder: Path
    photo: str | None


class Companion(NamedTuple):
    """A file exported beside the `photo` of that digest. Nobody accepted its `guesses`."""

    photo: str
    digest: str
    words: list[str]
    guesses: list[str]


class ExportLedger(Database):
    title = "list of exports"
    file_name = "exports.sqlite"
    application_id = int.from_bytes(b"PWex")
    migrations = (_VERSION_1, _VERSION_2, _VERSION_3, _VERSION_4, _VERSION_5)
    remedy = "Move it aside to start a new one; earlier exports then count as your own files."

    def record(self, digests: Mapping[Path, str]) -> None:
        """Note the digests of files that an export writes.

        A path keeps every digest it has had, as a kill may leave either the old or the new.
        """
        rows = [(os.fsencode(path), digest) for path, digest in digests.items()]
        with self.writing() as db:
            db.executemany("INSERT OR IGNORE INTO exported VALUES (?, ?)", rows)

    def claim(self, photos: Mapping[Path, str | None], export: Export) -> None:
        """Note that the paths are this export's, each with the digest of the photo it is for."""
        rows = [(os.fsencode(path), *export.row(), photo) for path, photo in photos.items()]
        with self.writing() as db:
            db.executemany("REPLACE INTO writers VALUES (?, ?, ?, ?, ?)", rows)

    def sources(self, place: Path, other_than: Path) -> dict[Path, Source]:
        """The paths at or below a place that were last exported from other folders."""
        query = """SELECT path, folder, photo FROM writers
            WHERE (path = ? OR path > ? AND path < ?) AND folder != ?"""
        at, below = os.fsencode(place), os.fsencode(f"{place}{os.sep}")
        rows = self.select(query, at, below, below + b"\xff", os.fsencode(other_than))
        return {_path(path): Source(_path(folder), photo) for path, folder, photo in rows}

    def record_classes(self, words: Mapping[str, str], export: Export) -> None:
        """Note the word behind each name."""
        folder, _, destination = export.row()
        rows = [(destination, folder, name, word) for name, word in words.items()]
        with self.writing() as db:
            query = "DELETE FROM classes WHERE destination = ? AND folder = ?"
            db.execute(query, [destination, folder])
            db.executemany("INSERT INTO classes VALUES (?, ?, ?, ?)", rows)

    def classes(self, destination: Path) -> list[tuple[Path, str, str]]:
        """The (folder, name, word) of each class that a folder has in a data set."""
        query = "SELECT folder, name, word FROM classes WHERE destination = ?"
        rows = self.select(query, os.fsencode(destination))
        return [(_path(folder), name, word) for folder, name, word in rows]

    def written_by(self, export: Export) -> list[str]:
        query = "SELECT path FROM writers WHERE folder = ? AND format = ? AND destination = ?"
        return [os.fsdecode(path) for (path,) in self.select(query, *export.row())]

    def photos_of(self, folder: Path) -> dict[Path, str | None]:
        """For each path exported from a folder, its photo's digest. Release 0.2.0 noted none."""
        query = "SELECT path, photo FROM writers WHERE folder = ?"
        return {_path(path): photo for path, photo in self.select(query, os.fsencode(folder))}

    def knows(self, path: Path, digest: str) -> bool:
        query = "SELECT 1 FROM exported WHERE path = ? AND digest = ?"
        return bool(self.select(query, os.fsencode(path), digest))

    def wrote(self, path: Path) -> bool:
        """Whether an export has ever written to the path, whatever is there now."""
        return bool(self.select("SELECT 1 FROM exported WHERE path = ?", os.fsencode(path)))

    def exported(self, digests: Sequence[str]) -> set[str]:
        """Those of the digests that an export wrote, wherever the files are now."""
        with self.reading() as db:
            written = db.execute("SELECT digest FROM exported")
            return set(digests).intersection(digest for (digest,) in written)

    def record_companions(self, companions: Iterable[Companion]) -> None:
        rows = [
            (*each[:2], json.dumps(each.words), json.dumps(each.guesses)) for each in companions
        ]
        with self.writing() as db:
            db.executemany("REPLACE INTO companions VALUES (?, ?, ?, ?)", rows)

    def count_companions(self) -> int:
        return int(self.select("SELECT count(*) FROM companions")[0][0])

    def companion(self, photo: str, path: Path, digest: str) -> Companion | None:
        """The record of a file that was exported beside a photo, if there is one.

        It is found by its photo's digest or, as that changes when a photo is turned, by its own
        path.
        """
        query = "SELECT * FROM companions WHERE digest = ?"
        rows = self.select(f"{query} AND photo = ?", digest, photo)
        if not rows and self.knows(path, digest):
            rows = self.select(f"{query} ORDER BY length(guesses) DESC LIMIT 1", digest)
        with self.decoding():
            return Companion(rows[0][0], digest, *map(json.loads, rows[0][2:])) if rows else None


def _path(stored: bytes) -> Path:
    return Path(os.fsdecode(stored))
