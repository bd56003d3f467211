"""The catalog's tables. A change is a new step at the end of `migrations`, never an edit."""

from typing import Literal

from patchword_core.catalog.database import Connection, Database
from patchword_core.places import data_folder

_VERSION_1 = (
    # A picture, wherever it lies and whatever metadata surrounds it.
    """CREATE TABLE photos (
        id INTEGER PRIMARY KEY, digest TEXT NOT NULL,
        width INTEGER NOT NULL, height INTEGER NOT NULL,
        side INTEGER NOT NULL, checksum BLOB NOT NULL, miniature BLOB NOT NULL)""",
    # Each sequence of bytes that has been seen to hold a picture.
    """CREATE TABLE contents (
        digest TEXT PRIMARY KEY, size INTEGER NOT NULL,
        photo INTEGER NOT NULL REFERENCES photos) WITHOUT ROWID""",
    "CREATE INDEX contents_by_size ON contents (size)",
    # What lay at a path when it was last read. With a problem, `photo` is what lay there before.
    """CREATE TABLE files (
        serial INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB NOT NULL UNIQUE,
        size INTEGER NOT NULL, mtime INTEGER NOT NULL, inode INTEGER NOT NULL,
        photo INTEGER REFERENCES photos, problem TEXT)""",
    "CREATE INDEX files_by_inode ON files (inode, size, mtime)",
    "CREATE INDEX files_by_photo ON files (photo)",
    """CREATE TABLE lexicons (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, kind TEXT NOT NULL,
        words TEXT NOT NULL, arrays BLOB NOT NULL)""",
    """CREATE TABLE predictions (
        photo INTEGER PRIMARY KEY REFERENCES photos, word_arrays BLOB NOT NULL,
        distributions BLOB NOT NULL, segment_arrays BLOB NOT NULL)""",
    # The few words of a prediction that could be chosen, so that a search need not read the rest.
    """CREATE TABLE shortlists (
        serial INTEGER PRIMARY KEY AUTOINCREMENT, photo INTEGER NOT NULL UNIQUE REFERENCES photos,
        lexicon INTEGER NOT NULL REFERENCES lexicons, doubt REAL NOT NULL,
        entries BLOB NOT NULL)""",
    """CREATE TABLE word_decisions (
        photo INTEGER NOT NULL REFERENCES photos, key TEXT NOT NULL, word TEXT NOT NULL,
        accepted INTEGER NOT NULL, PRIMARY KEY (photo, key)) WITHOUT ROWID""",
    """CREATE TABLE segment_decisions (
        id INTEGER PRIMARY KEY AUTOINCREMENT, photo INTEGER NOT NULL REFERENCES photos,
        word TEXT NOT NULL, mask BLOB NOT NULL)""",
    "CREATE INDEX segment_decisions_by_photo ON segment_decisions (photo)",
    # When each photo's decisions last changed, so that an open window can follow a command.
    """CREATE TABLE reviews (
        serial INTEGER PRIMARY KEY AUTOINCREMENT,
        photo INTEGER NOT NULL UNIQUE REFERENCES photos)""",
)


class Catalog(Database):
    title = "catalog"
    application_id = int.from_bytes(b"PWct")
    migrations = (_VERSION_1,)
    remedy = (
        "Restore it from a backup, or move it aside to start a new one; "
        "your photos and models are not affected."
    )

    def __init__(self) -> None:
        super().__init__(data_folder() / "catalog.sqlite")


def last_serial(db: Connection, table: Literal["files", "shortlists", "reviews"]) -> int:
    """Every change to one of these tables gets a higher serial than all before it."""
    return int(db.execute(f"SELECT coalesce(max(serial), 0) FROM {table}").fetchone()[0])
