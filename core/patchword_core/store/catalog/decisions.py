"""The user's own work. Nothing that a model does writes to these tables."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Literal, NamedTuple

from patchword_core.outlines.geometry.outline import Outline
from patchword_core.store.catalog.outlines import put_outline, remove_outline
from patchword_core.store.catalog.words import word_id
from patchword_core.store.database import Connection, chunks, select_among
from patchword_core.vocabulary.spelling import word_key

# For one photo; for a selection of photos; by accepting all of a photo's suggestions at once; by
# reading a shape from a file among the captions; or unseen, as the sure words or many photos are.
How = Literal["single", "bulk", "all", "file", "unseen"]


class Decision(NamedTuple):
    """That a photo has a word, or lacks it.

    `made` is the step at which it was decided. Release 0.1.0 recorded neither that nor `how`.
    `individuals` is the greatest number that the user saw at once, if they counted.
    """

    word: str
    accepted: bool
    made: float = 0.0
    how: How | None = None
    individuals: int | None = None


class WordEdit(NamedTuple):
    photo: int
    key: str
    before: Decision | None
    after: Decision | None


class OutlineEdit(NamedTuple):
    photo: int
    before: Outline | None
    after: Outline | None


class EmptyEdit(NamedTuple):
    """A change to the step at which a photo was marked as empty. None is no mark."""

    photo: int
    before: float | None
    after: float | None


class DoneEdit(NamedTuple):
    """A change to the id of the model whose suggestions the user is done with, or "" for none."""

    photo: int
    before: str | None
    after: str | None


@dataclass
class Edits:
    words: list[WordEdit] = field(default_factory=list)
    outlines: list[OutlineEdit] = field(default_factory=list)
    empties: list[EmptyEdit] = field(default_factory=list)
    done: list[DoneEdit] = field(default_factory=list)

    def reversed(self) -> "Edits":
        return Edits(
            [WordEdit(photo, key, after, before) for photo, key, before, after in self.words],
            # Last first: an outline that was changed in place went, and came again with its id.
            [edit._replace(before=edit.after, after=edit.before) for edit in self.outlines[::-1]],
            [edit._replace(before=edit.after, after=edit.before) for edit in self.empties],
            [edit._replace(before=edit.after, after=edit.before) for edit in self.done],
        )

    def photos(self) -> set[int]:
        kinds = self.words, self.outlines, self.empties, self.done
        return {edit[0] for edits in kinds for edit in edits}


def decisions_of(db: Connection, photos: Sequence[int]) -> defaultdict[int, dict[str, Decision]]:
    """Each photo's decisions by word key."""
    found: defaultdict[int, dict[str, Decision]] = defaultdict(dict)
    query = (
        "SELECT photo, key, spelling, accepted, made, how, individuals "
        "FROM decisions JOIN words ON words.id = word WHERE photo IN ({})"
    )
    # Photos that were decided together share one object.
    decision = cache(lambda row: Decision(row[0], bool(row[1]), *row[2:]))
    for row in select_among(db, query, photos):
        found[row[0]][row[1]] = decision(row[2:])
    return found


def individuals_in(decided: Iterable[Decision]) -> int:
    """The sum of the user's numbers for some words, such as those merged into one name, or 0."""
    return sum(one.individuals or 0 for one in decided)


def marked_empty(db: Connection, photos: Sequence[int]) -> dict[int, float]:
    """For each of the photos that are marked as empty, the step at which it was."""
    query = "SELECT photo, made FROM empty_photos WHERE photo IN ({})"
    return {row[0]: row[1] for row in select_among(db, query, photos)}


def marked_done(db: Connection, photos: Sequence[int]) -> dict[int, str]:
    """For each of the photos that are marked as done, the id of the model that it had then."""
    query = "SELECT photo, model FROM done_photos WHERE photo IN ({})"
    return {row[0]: row[1] for row in select_among(db, query, photos)}


def apply(db: Connection, edits: Edits) -> None:
    """Save edits. One whose `before` no longer holds is passed over: a later decision stands."""
    for some in chunks(edits.words):
        _apply_words(db, some)
    for photo, old, new in edits.outlines:
        if (old is None or remove_outline(db, old)) and new is not None:
            put_outline(db, photo, new)
    _mark(db, "empty_photos", edits.empties)
    _mark(db, "done_photos", edits.done)
    touch(db, edits.photos())


def forget_rejections(db: Connection, photo: int, words: Iterable[str]) -> None:
    query = (
        "DELETE FROM decisions WHERE photo = ? AND NOT accepted "
        "AND word = (SELECT id FROM words WHERE key = ?)"
    )
    if db.executemany(query, ((photo, word_key(word)) for word in words)).rowcount:
        touch(db, [photo])


def is_reviewed(db: Connection, photo: int) -> bool:
    return db.execute("SELECT 1 FROM reviews WHERE photo = ?", (photo,)).fetchone() is not None


def reviewed_since(db: Connection, serial: int, most: int = -1) -> list[tuple[int, int]]:
    """The serials and photos of later changes, oldest first."""
    query = "SELECT serial, photo FROM reviews WHERE serial > ? ORDER BY serial LIMIT ?"
    return db.execute(query, (serial, most)).fetchall()


def touch(db: Connection, photos: Iterable[int]) -> None:
    """Have open libraries read these photos again."""
    db.executemany("REPLACE INTO reviews (photo) VALUES (?)", zip(photos))


def _mark(db: Connection, table: str, edits: Sequence[EmptyEdit | DoneEdit]) -> None:
    for photo, before, after in edits:
        row = db.execute(f"SELECT * FROM {table} WHERE photo = ?", (photo,)).fetchone()
        if (row and row[1]) == before:
            db.execute(f"DELETE FROM {table} WHERE photo = ?", (photo,))
            if after is not None:
                db.execute(f"INSERT INTO {table} VALUES (?, ?)", (photo, after))


def _apply_words(db: Connection, edits: Sequence[WordEdit]) -> None:
    current, number = decisions_of(db, [edit.photo for edit in edits]), cache(partial(word_id, db))
    put, deleted = [], []
    for photo, key, before, after in edits:
        if _substance(current[photo].get(key)) != _substance(before):
            continue
        if after is not None:
            put.append((photo, number(after.word), *after[1:]))
        elif before is not None:
            deleted.append((photo, number(before.word)))
    db.executemany("DELETE FROM decisions WHERE photo = ? AND word = ?", deleted)
    db.executemany("REPLACE INTO decisions VALUES (?, ?, ?, ?, ?, ?)", put)


def _substance(decision: Decision | None) -> tuple[bool, float] | None:
    """A decision without its spelling, which belongs to the word and may have changed since."""
    return (decision.accepted, decision.made) if decision else None
