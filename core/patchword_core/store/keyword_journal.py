"""What each write of keywords changed in each file, noted before the file is touched."""

import json
import os
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from patchword_core.store.database import Database

_VERSION_1 = (
    "CREATE TABLE writes (id INTEGER PRIMARY KEY AUTOINCREMENT, folder BLOB NOT NULL)",
    """CREATE TABLE entries (
        write INTEGER NOT NULL REFERENCES writes, target TEXT NOT NULL, file TEXT NOT NULL,
        words TEXT NOT NULL, items TEXT NOT NULL, guesses TEXT NOT NULL, photos TEXT NOT NULL,
        before BLOB, digest TEXT NOT NULL, PRIMARY KEY (write, target))""",
)
_VERSION_2 = (
    # Null in the entries of release 0.1.0, where every word was new to its file.
    "ALTER TABLE entries ADD COLUMN new_words TEXT",
    # An entry that can no longer be undone still tells which keywords were guesses.
    "ALTER TABLE entries ADD COLUMN undoable INTEGER NOT NULL DEFAULT 1",
)
_VERSION_3 = (
    "ALTER TABLE entries ADD COLUMN removed_items TEXT NOT NULL DEFAULT '{}'",
    "ALTER TABLE entries ADD COLUMN outdated TEXT NOT NULL DEFAULT '{}'",
)
_NEW_WORDS = "coalesce(new_words, words)"
_PAGE = 200


@dataclass(frozen=True)
class JournalEntry:
    """What one write changed in one file.

    `words` of the photo `file` went into `target` as `items`, by the name of each list. `new_words`
    were in none of its lists before, and `guesses` are those that were only suggested. `photos` has
    the catalog's digest for each photo that gave the words, or "". `before` is the earlier sidecar,
    if there was one. `digest` is the SHA-256 of the new target. The `outdated` keywords, each with
    its new name or None, went out as `removed_items`.
    """

    target: str
    file: str
    words: tuple[str, ...]
    items: Mapping[str, Sequence[str]]
    new_words: Sequence[str]
    guesses: Sequence[str]
    photos: Mapping[str, str]
    before: bytes | None
    digest: str
    removed_items: Mapping[str, Sequence[str]]
    outdated: Mapping[str, str | None]

    @property
    def embedded(self) -> bool:
        return self.target == self.file

    @property
    def created(self) -> bool:
        return self.before is None and not self.embedded


class KeywordJournal(Database):
    title = "keyword journal"
    file_name = "keyword-journal.sqlite"
    application_id = int.from_bytes(b"PWkj")
    migrations = (_VERSION_1, _VERSION_2, _VERSION_3)
    remedy = "Move it aside to start a new one; earlier writes can then no longer be undone."

    def begin(self, folder: Path) -> int:
        with self.writing() as db:
            query = "INSERT INTO writes (folder) VALUES (?) RETURNING id"
            return int(db.execute(query, [os.fsencode(folder)]).fetchall()[0][0])

    def note(self, write: int, entries: Iterable[JournalEntry]) -> None:
        rows = []
        for entry in entries:
            before = None if entry.before is None else zlib.compress(entry.before)
            lists = map(json.dumps, (entry.words, entry.items, entry.guesses, entry.photos))
            later = map(json.dumps, (entry.new_words, entry.removed_items, entry.outdated))
            rows.append([write, entry.target, entry.file, *lists, before, entry.digest, *later])
        with self.writing(durable=True) as db:
            query = "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 1, ?, ?)"
            db.executemany(query, rows)

    def forget(self, write: int, target: str) -> None:
        with self.writing() as db:
            db.execute("DELETE FROM entries WHERE write = ? AND target = ?", [write, target])

    def retire(self, write: int, targets: Iterable[str]) -> None:
        """Keep these entries only for what they say about guesses."""
        with self.writing() as db:
            db.executemany(
                "UPDATE entries SET undoable = 0, before = NULL WHERE write = ? AND target = ?",
                [(write, target) for target in targets],
            )

    def move(self, write: int, folder: Path) -> None:
        """Note the new name of a write's folder, for it and the earlier writes made there.

        A later one may be of a new folder that has taken the old name.
        """
        with self.writing(durable=True) as db:
            db.execute(
                """UPDATE writes SET folder = ?
                WHERE id <= ? AND folder = (SELECT folder FROM writes WHERE id = ?)""",
                [os.fsencode(folder), write, write],
            )

    def writes(self) -> list[tuple[int, Path]]:
        """The writes that have entries, newest first, each with its folder."""
        query = """SELECT id, folder FROM writes
            WHERE EXISTS (SELECT 1 FROM entries WHERE write = id) ORDER BY id DESC"""
        return [(write, Path(os.fsdecode(folder))) for write, folder in self.select(query)]

    def size(self, write: int) -> int:
        """How many entries are left to undo."""
        query = "SELECT count(*) FROM entries WHERE write = ? AND undoable"
        return int(self.select(query, write)[0][0])

    def extent(self, write: int) -> tuple[int, int]:
        """A value that changes whenever the write gains or loses an entry."""
        query = "SELECT count(*), max(rowid) FROM entries WHERE write = ?"
        return tuple(self.select(query, write)[0])

    def files(self, write: int) -> list[str]:
        return [file for (file,) in self.select("SELECT file FROM entries WHERE write = ?", write)]

    def entries(self, write: int) -> Iterator[JournalEntry]:
        """The entries left to undo, a page at a time, so the caller may forget them as it goes."""
        query = f"""SELECT target, file, words, items, {_NEW_WORDS}, guesses, photos,
            removed_items, outdated, before, digest
            FROM entries WHERE write = ? AND target > ? AND undoable ORDER BY target LIMIT ?"""
        target = ""
        while rows := self.select(query, write, target, _PAGE):
            for target, file, *lists, packed, digest in rows:
                with self.decoding():
                    words, items, new_words, guesses, photos, *gone = map(json.loads, lists)
                    before = None if packed is None else zlib.decompress(packed)
                added = tuple(words), items, new_words, guesses, photos
                yield JournalEntry(target, file, *added, before, digest, *gone)

    def unseeded_sidecars(self, write: int, limit: int) -> list[tuple[str, str]]:
        """Sidecars that release 0.1.0 made in this write, each with its photo."""
        query = """SELECT target, file FROM entries WHERE write = ? AND new_words IS NULL
            AND before IS NULL AND target != file LIMIT ?"""
        return self.select(query, write, limit)

    def written(self) -> Iterator[tuple[str, str, list[str], list[str]]]:
        """For each photo of each write: its full path with "/", digest, new words and guesses."""
        query = f"SELECT {_NEW_WORDS}, guesses, photos FROM entries WHERE write = ?"
        for write, place in self.writes():
            base = f"{place.as_posix().rstrip('/')}/"
            with self.decoding():
                for row in self.select(query, write):
                    words, guesses, photos = map(json.loads, row)
                    for file, photo_digest in photos.items():
                        yield base + file, photo_digest, words, guesses
