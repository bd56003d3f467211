"""Collections: the folders that the user works in, each of which owns all the work within it.

Paths here are bytes with forward slashes, and a folder's path ends in one. No current collection
lies within another.
"""

import math
import os
import time
from collections import defaultdict
from pathlib import Path
from typing import Literal, NamedTuple

from patchword_core.folder.stamps import device_of
from patchword_core.phrasing import some
from patchword_core.store.database import Connection, select_among

WorkFileUse = Literal["saved", "loaded"]


class Place(NamedTuple):
    """A folder, as a collection and a `subfolder` of that collection's `root`, perhaps empty."""

    collection: int
    root: bytes
    subfolder: bytes = b""

    @property
    def path(self) -> bytes:
        return self.root + self.subfolder

    @property
    def span(self) -> tuple[int, bytes, bytes]:
        """The values for `collection = ? AND path >= ? AND path < ?`, for all that lies within."""
        return self.collection, self.subfolder, path_after(self.subfolder)

    @property
    def layers(self) -> list[bytes]:
        """The subfolders from the root down to this one."""
        return [b"", *folders_above(self.subfolder)]


def folder_bytes(folder: Path) -> bytes:
    """An absolute folder's path, as the catalog stores it."""
    return os.fsencode(folder.as_posix().rstrip("/") + "/")


def as_path(path: bytes) -> Path:
    return Path(os.fsdecode(path))


def folders_above(path: bytes) -> list[bytes]:
    """Each start of the path that ends in a slash, shortest first."""
    return [path[: at + 1] for at, sign in enumerate(path) if sign == ord("/")]


def path_after(folder: bytes) -> bytes:
    """What sorts just after every path within the folder."""
    return folder[:-1] + b"0" if folder else b"\xff"


def place_of(db: Connection, folder: bytes) -> Place | None:
    """The folder's place in the outermost collection that holds it, if there is one."""
    query = "SELECT id, root FROM collections WHERE current AND root IN ({})"
    rows = select_among(db, query, folders_above(folder))
    if row := min(rows, key=lambda row: (len(row[1]), row[0]), default=None):
        return Place(row[0], row[1], folder.removeprefix(row[1]))
    return None


def is_current(db: Connection, place: Place) -> bool:
    """Whether a place's collection has neither moved nor joined another since it was found."""
    query = "SELECT 1 FROM collections WHERE id = ? AND root = ? AND current"
    return db.execute(query, (place.collection, place.root)).fetchone() is not None


def collections_within(db: Connection, folder: bytes) -> list[Place]:
    """The current collections whose root is the folder or lies below it, outermost first."""
    query = (
        "SELECT id, root FROM collections WHERE current AND root >= ? AND root < ? "
        "ORDER BY root, id"
    )
    return [Place(*row) for row in db.execute(query, (folder, path_after(folder)))]


def add_collection(db: Connection, root: bytes) -> Place:
    return Place(
        db.execute("INSERT INTO collections (root) VALUES (?)", (root,)).lastrowid or 0, root
    )


def set_aside(db: Connection, collection: int) -> None:
    """Free a collection's root for another folder. It is found again if its photos turn up."""
    db.execute("UPDATE collections SET current = 0 WHERE id = ?", (collection,))


def successor_of(db: Connection, collection: int) -> int | None:
    """The collection that carried this one's work on when its folder could not be found."""
    query = "SELECT successor FROM collections WHERE id = ?"
    successor: int | None = db.execute(query, (collection,)).fetchone()[0]
    return successor


def set_successor(db: Connection, collection: int, successor: int) -> None:
    db.execute("UPDATE collections SET successor = ? WHERE id = ?", (successor, collection))


def opened_since(db: Connection, collection: int) -> int:
    """How many other collections have been opened since this one was."""
    query = (
        "SELECT count(*) FROM collections "
        "WHERE id != ?1 AND used >= (SELECT used FROM collections WHERE id = ?1)"
    )
    return int(db.execute(query, (collection,)).fetchone()[0])


def note_opened(db: Connection, place: Place) -> None:
    """Make the collection the latest one used. Its folder is there, so it needs no successor."""
    db.execute(
        "UPDATE collections SET successor = NULL, device = ?, "
        "used = (SELECT max(used) + 1 FROM collections) WHERE id = ?",
        (device_of(as_path(place.root)), place.collection),
    )


def last_device(db: Connection, collection: int) -> int:
    """The drive that the collection was on when it was last opened, or 0 if that is not known."""
    query = "SELECT device FROM collections WHERE id = ?"
    return int(db.execute(query, (collection,)).fetchone()[0])


def note_work_file(db: Connection, collection: int, digest: str, how: WorkFileUse) -> None:
    db.execute("INSERT OR IGNORE INTO work_files VALUES (?, ?, ?)", (collection, digest, how))


def work_file_history(db: Connection, collection: int, digest: str) -> WorkFileUse | None:
    """Whether the collection saved the work file with this digest, or loaded it in agreement."""
    query = "SELECT how FROM work_files WHERE collection = ? AND digest = ?"
    return next((how for (how,) in db.execute(query, (collection, digest))), None)


def latest_step(db: Connection) -> float:
    return float(db.execute("SELECT latest FROM counter").fetchone()[0])


def next_step(db: Connection, after: float = 0.0) -> float:
    """The counter's next value, which orders the user's steps. It is higher than `after` too.

    It never falls behind the clock, so that it is comparable with the times that earlier releases
    and other computers have stored. No wrong clock can put a step before an earlier one.
    """
    step = max(time.time(), math.nextafter(max(latest_step(db), after), math.inf))
    db.execute("UPDATE counter SET latest = ?", (step,))
    return step


def add_notice(db: Connection, collection: int, text: str, photo: int | None = None) -> None:
    """Keep a sentence for the user. One about a photo has `{}` where the files' names belong."""
    db.execute("INSERT INTO notices VALUES (?, ?, ?)", (collection, photo, text))


def has_notices(db: Connection, collection: int) -> bool:
    return bool(db.execute("SELECT 1 FROM notices WHERE collection = ?", (collection,)).fetchone())


def take_notices(db: Connection, collection: int) -> list[str]:
    """Remove and return the collection's notices, with one sentence for all photos of a kind."""
    files: defaultdict[str, list[str]] = defaultdict(list)
    for text, path in db.execute(
        "SELECT text, path FROM notices LEFT JOIN photos ON photos.id = photo "
        "WHERE notices.collection = ? ORDER BY notices.rowid",
        (collection,),
    ):
        files[text] += [os.fsdecode(path)] if path else []
    db.execute("DELETE FROM notices WHERE collection = ?", (collection,))
    return [text.format(some(names)) if names else text for text, names in files.items()]
