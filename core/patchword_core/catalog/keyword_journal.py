"""What each write of keywords added to each file, noted before the file is touched."""

import json
import os
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from patchword_core.catalog.database import Database

_VERSION_1 = (
    "CREATE TABLE writes (id INTEGER PRIMARY KEY AUTOINCREMENT, folder BLOB NOT NULL)",
    """CREATE TABLE entries (
        write INTEGER NOT NULL REFERENCES writes, target TEXT NOT NULL, file TEXT NOT NULL,
        words TEXT NOT NULL, items TEXT NOT NULL, guesses TEXT NOT NULL, photos TEXT NOT NULL,
        before BLOB, digest TEXT NOT NULL, PRIMARY KEY (write, target))""",
)
_PAGE = 200


@dataclass(frozen=True)
class JournalEntry:
    """`words` of the photo `file` went into `target` as `items`, by the name of each XMP list.

    `guesses` are those of the words that were only suggested. `photos` names the picture in
    each file that shares the target, or holds "" for one that the catalog does not know.
    `before` is the earlier sidecar, if there was one. `digest` is the SHA-256 of the new target.
    """

    target: str
    file: str
    words: tuple[str, ...]
    items: Mapping[str, Sequence[str]]
    guesses: Sequence[str]
    photos: Mapping[str, str]
    before: bytes | None
    digest: str


class KeywordJournal(Database):
    title = "keyword journal"
    file_name = "keyword-journal.sqlite"
    application_id = int.from_bytes(b"PWkj")
    migrations = (_VERSION_1,)
    remedy = "Move it aside to start a new one; earlier writes can then no longer be undone."

    def begin(self, folder: Path) -> int:
        with self.writing() as db:
            query = "INSERT INTO writes (folder) VALUES (?) RETURNING id"
            return int(db.execute(query, [os.fsencode(folder)]).fetchall()[0][0])

    def note(self, write: int, entry: JournalEntry) -> None:
        before = None if entry.before is None else zlib.compress(entry.before)
        lists = map(json.dumps, (entry.words, entry.items, entry.guesses, entry.photos))
        with self.writing(durable=True) as db:
            db.execute(
                "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                [write, entry.target, entry.file, *lists, before, entry.digest],
            )

    def forget(self, write: int, target: str) -> None:
        with self.writing() as db:
            db.execute("DELETE FROM entries WHERE write = ? AND target = ?", [write, target])

    def move(self, write: int, folder: Path) -> None:
        with self.writing(durable=True) as db:
            db.execute("UPDATE writes SET folder = ? WHERE id = ?", [os.fsencode(folder), write])

    def writes(self) -> list[tuple[int, Path]]:
        """Those with something left to undo, newest first, each with its folder."""
        with self.reading() as db:
            rows = db.execute(
                """SELECT id, folder FROM writes
                WHERE EXISTS (SELECT 1 FROM entries WHERE write = id) ORDER BY id DESC"""
            )
            return [(write, Path(os.fsdecode(folder))) for write, folder in rows]

    def size(self, write: int) -> int:
        with self.reading() as db:
            query = "SELECT count(*) FROM entries WHERE write = ?"
            return int(db.execute(query, [write]).fetchone()[0])

    def entries(self, write: int) -> Iterator[JournalEntry]:
        """A page at a time, so that the caller may forget entries as it goes."""
        target = ""
        while rows := self._page(write, after=target):
            for target, file, *lists, packed, digest in rows:
                words, items, guesses, photos = map(json.loads, lists)
                before = None if packed is None else zlib.decompress(packed)
                yield JournalEntry(
                    target, file, tuple(words), items, guesses, photos, before, digest
                )

    def written(self) -> Iterator[tuple[str, str, list[str], list[str]]]:
        """For each photo of each write: its full path with "/", picture, words and guesses."""
        for write, place in self.writes():
            base = f"{place.as_posix().rstrip('/')}/"
            with self.reading() as db:
                query = "SELECT words, guesses, photos FROM entries WHERE write = ?"
                rows = db.execute(query, [write]).fetchall()
            for row in rows:
                words, guesses, photos = map(json.loads, row)
                for file, picture in photos.items():
                    yield base + file, picture, words, guesses

    def _page(self, write: int, after: str) -> list[Any]:
        with self.reading() as db:
            return db.execute(
                """SELECT target, file, words, items, guesses, photos, before, digest FROM entries
                WHERE write = ? AND target > ? ORDER BY target LIMIT ?""",
                [write, after, _PAGE],
            ).fetchall()
