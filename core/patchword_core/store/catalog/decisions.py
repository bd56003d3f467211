"""The user's own work. Nothing that a model does writes to these tables."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from patchword_core.outlines.geometry.outline import Area, Outline
from patchword_core.store.catalog.outlines import outlines_of, put_outline, remove_outline
from patchword_core.store.catalog.versions import (
    Turn,
    all_versions,
    other_versions,
    record_versions,
)
from patchword_core.store.catalog.words import word_id
from patchword_core.store.database import Connection, select_among

# For one photo; for a selection of photos; or by accepting all of a photo's suggestions at once.
How = Literal["single", "bulk", "all"]
# All that `copy` carries from one photo to another, besides outlines.
_TABLES = ("decisions", "empty_photos", "done_photos")


class Decision(NamedTuple):
    """That a photo has a word, or lacks it.

    `made` is in seconds since 1970. Release 0.1.0 recorded neither it nor `how`: 0 and None.
    """

    word: str
    accepted: bool
    made: float = 0.0
    how: How | None = None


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
    """When the photo was marked as empty, or None."""

    photo: int
    before: float | None
    after: float | None


class DoneEdit(NamedTuple):
    """The id of the model whose suggestions the user is done with ("" for none), or None."""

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
            [edit._replace(before=edit.after, after=edit.before) for edit in self.words],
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
        "SELECT photo, key, spelling, accepted, made, how "
        "FROM decisions JOIN words ON words.id = word WHERE photo IN ({})"
    )
    for photo, key, word, accepted, made, how in select_among(db, query, photos):
        found[photo][key] = Decision(word, bool(accepted), made, how)
    return found


def marked_empty(db: Connection, photos: Sequence[int]) -> dict[int, float]:
    """When the user found nothing in each of the photos that are so marked."""
    query = "SELECT photo, made FROM empty_photos WHERE photo IN ({})"
    return {row[0]: row[1] for row in select_among(db, query, photos)}


def marked_done(db: Connection, photos: Sequence[int]) -> dict[int, str]:
    """For each of the photos that are so marked, the id of the model that it had then."""
    query = "SELECT photo, model FROM done_photos WHERE photo IN ({})"
    return {row[0]: row[1] for row in select_among(db, query, photos)}


def apply(db: Connection, edits: Edits) -> None:
    """An edit whose `before` no longer holds is passed over: a later decision stands."""
    current = decisions_of(db, [edit.photo for edit in edits.words])
    for photo, key, before, after in edits.words:
        if _substance(current[photo].get(key)) != _substance(before):
            continue
        if after is not None:
            _put(db, photo, after)
        elif before is not None:
            row = photo, word_id(db, before.word)
            db.execute("DELETE FROM decisions WHERE photo = ? AND word = ?", row)
    for photo, old, new in edits.outlines:
        if (old is None or remove_outline(db, old)) and new is not None:
            put_outline(db, photo, new)
    _mark(db, "empty_photos", edits.empties)
    _mark(db, "done_photos", edits.done)
    touch(db, edits.photos())
    _spread(db, edits.photos())


def share(db: Connection, earlier: int, photo: int, turn: Turn) -> None:
    """Make `photo` a version of `earlier`, from which `turn` leads to it. Their decisions merge."""
    turns = {version: turn.then(onward) for version, onward in all_versions(db, photo).items()}
    record_versions(db, earlier, turns | all_versions(db, earlier))
    if is_reviewed(db, earlier) or is_reviewed(db, photo):
        copy(db, photo, earlier, turn.back)
        touch(db, [earlier])
        _spread(db, {earlier})


def copy(db: Connection, source: int, target: int, turn: Turn) -> None:
    """Add the source's decisions to the target's. Of two on one word, the later stands."""
    decided, outlines = decisions_of(db, [source, target]), outlines_of(db, [source, target])
    there = {replace(outline, id=0) for outline in outlines[target]}
    for outline in outlines[source]:
        if (turned := _turned(outline, turn)) not in there:
            put_outline(db, target, turned)
    for key, decision in decided[source].items():
        if key not in decided[target] or decided[target][key].made < decision.made:
            _put(db, target, decision)
    for table, column in (("empty_photos", "made"), ("done_photos", "model")):
        query = f"INSERT OR IGNORE INTO {table} SELECT ?, {column} FROM {table} WHERE photo = ?"
        db.execute(query, (target, source))


def is_reviewed(db: Connection, photo: int) -> bool:
    return db.execute("SELECT 1 FROM reviews WHERE photo = ?", (photo,)).fetchone() is not None


def reviewed_since(db: Connection, serial: int) -> list[tuple[int, int]]:
    """The serials and photos of later changes, oldest first."""
    query = "SELECT serial, photo FROM reviews WHERE serial > ? ORDER BY serial"
    return db.execute(query, (serial,)).fetchall()


def _spread(db: Connection, edited: set[int]) -> None:
    """Give the other versions of the edited photos the same decisions."""
    done: set[int] = set()
    for photo, others in other_versions(db, sorted(edited)).items():
        if photo in done:
            continue
        for other in edited & others.keys():
            copy(db, other, photo, others[other].back)
        for other, turn in others.items():
            for table in _TABLES:
                db.execute(f"DELETE FROM {table} WHERE photo = ?", (other,))
            _remove_outlines_unlike(db, photo, other, turn)
            copy(db, photo, other, turn)
        touch(db, others)
        done.update(others)


def _remove_outlines_unlike(db: Connection, source: int, target: int, turn: Turn) -> None:
    """Leave the target those that the source's begin with. They keep the ids that undo goes by."""
    outlines = outlines_of(db, [source, target])
    wanted = [_turned(outline, turn) for outline in reversed(outlines[source])]
    for outline in outlines[target]:
        if wanted[-1:] == [replace(outline, id=0)]:
            wanted.pop()
        else:
            remove_outline(db, outline)


def _turned(outline: Outline, turn: Turn) -> Outline:
    """Only its box is turned, since every stroke on a photo with versions turns all outlines."""
    area = outline.area
    (height, width), (top, left, rows, columns) = area.shape, area.box
    if turn > 3:
        left = width - left - columns
    for _ in range(turn % 4):
        top, left = width - left - columns, top
        height, width, rows, columns = width, height, columns, rows
    inside = turn(area.window(area.shape)[1])
    return replace(outline, area=Area.of(inside, (height, width), (top, left)), id=0)


def _mark(db: Connection, table: str, edits: Sequence[EmptyEdit | DoneEdit]) -> None:
    for photo, before, after in edits:
        row = db.execute(f"SELECT * FROM {table} WHERE photo = ?", (photo,)).fetchone()
        if (row and row[1]) == before:
            db.execute(f"DELETE FROM {table} WHERE photo = ?", (photo,))
            if after is not None:
                db.execute(f"INSERT INTO {table} VALUES (?, ?)", (photo, after))


def _put(db: Connection, photo: int, decision: Decision) -> None:
    row = photo, word_id(db, decision.word), *decision[1:]
    db.execute("REPLACE INTO decisions VALUES (?, ?, ?, ?, ?)", row)


def _substance(decision: Decision | None) -> tuple[bool, float] | None:
    """All but the spelling, which belongs to the word and may have changed since."""
    return (decision.accepted, decision.made) if decision else None


def touch(db: Connection, photos: Iterable[int]) -> None:
    """Have open libraries read these photos again."""
    db.executemany("REPLACE INTO reviews (photo) VALUES (?)", ((photo,) for photo in photos))
