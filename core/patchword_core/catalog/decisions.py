"""The user's own work. Nothing that a model does writes to these tables."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from patchword_core.arrays import Bools
from patchword_core.catalog.database import Connection, select_among
from patchword_core.catalog.packing import pack, unpack
from patchword_core.catalog.words import word_id
from patchword_core.vocabulary.spelling import word_key

# For one photo; for a selection of photos; or by accepting all of a photo's suggestions at once.
How = Literal["single", "bulk", "all"]


class Decision(NamedTuple):
    """That a photo has a word, or lacks it.

    `made` is in seconds since 1970. Release 0.1.0 recorded neither it nor `how`: 0 and None.
    """

    word: str
    accepted: bool
    made: float = 0.0
    how: How | None = None


class Region(NamedTuple):
    """A part of a photo that the user named. A later id lies on top of an earlier one."""

    id: int
    word: str
    packed_mask: bytes
    made: float

    @property
    def mask(self) -> Bools:
        return unpack(self.packed_mask)["mask"]


class WordEdit(NamedTuple):
    photo: int
    key: str
    before: Decision | None
    after: Decision | None


class RegionEdit(NamedTuple):
    photo: int
    before: Region | None
    after: Region | None


class EmptyEdit(NamedTuple):
    """When the photo was marked as empty, or None."""

    photo: int
    before: float | None
    after: float | None


@dataclass
class Edits:
    words: list[WordEdit] = field(default_factory=list)
    regions: list[RegionEdit] = field(default_factory=list)
    empties: list[EmptyEdit] = field(default_factory=list)

    def reversed(self) -> "Edits":
        return Edits(
            [edit._replace(before=edit.after, after=edit.before) for edit in self.words],
            [edit._replace(before=edit.after, after=edit.before) for edit in self.regions],
            [edit._replace(before=edit.after, after=edit.before) for edit in self.empties],
        )

    def photos(self) -> set[int]:
        return {edit[0] for edits in (self.words, self.regions, self.empties) for edit in edits}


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


def regions_of(db: Connection, photos: Sequence[int]) -> defaultdict[int, list[Region]]:
    found: defaultdict[int, list[Region]] = defaultdict(list)
    query = (
        "SELECT photo, regions.id, spelling, mask, made "
        "FROM regions JOIN words ON words.id = word WHERE photo IN ({}) ORDER BY regions.id"
    )
    for photo, *region in select_among(db, query, photos):
        found[photo].append(Region._make(region))
    return found


def marked_empty(db: Connection, photos: Sequence[int]) -> dict[int, float]:
    """When the user found nothing in each of the photos that are so marked."""
    query = "SELECT photo, made FROM empty_photos WHERE photo IN ({})"
    return {row[0]: row[1] for row in select_among(db, query, photos)}


def add_region(db: Connection, photo: int, word: str, mask: Bools, made: float) -> Region:
    row = photo, word_id(db, word), pack({"mask": mask}), made
    number = db.execute("INSERT INTO regions VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
    return Region(number or 0, word, row[2], made)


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
    for photo, old, new in edits.regions:
        if old and not db.execute("DELETE FROM regions WHERE id = ?", (old.id,)).rowcount:
            continue
        if new:
            db.execute(
                "REPLACE INTO regions VALUES (?, ?, ?, ?, ?)",
                (new.id, photo, word_id(db, new.word), new.packed_mask, new.made),
            )
    marked = marked_empty(db, [edit.photo for edit in edits.empties])
    for photo, was, made in edits.empties:
        if marked.get(photo) == was:
            db.execute("DELETE FROM empty_photos WHERE photo = ?", (photo,))
            if made is not None:
                db.execute("INSERT INTO empty_photos VALUES (?, ?)", (photo, made))
    touch(db, edits.photos())


def copy(db: Connection, source: int, target: int, turn: Callable[[Bools], Bools]) -> None:
    decided, regions = decisions_of(db, [source, target]), regions_of(db, [source])[source]
    for region in regions:
        add_region(db, target, region.word, turn(region.mask), region.made)
    for decision in decided[source].values():
        if word_key(decision.word) not in decided[target]:
            _put(db, target, decision)
    query = "INSERT OR IGNORE INTO empty_photos SELECT ?, made FROM empty_photos WHERE photo = ?"
    if db.execute(query, (target, source)).rowcount or decided[source] or regions:
        touch(db, [target])


def reviewed_since(db: Connection, serial: int) -> list[tuple[int, int]]:
    """The serials and photos of later changes, oldest first."""
    query = "SELECT serial, photo FROM reviews WHERE serial > ? ORDER BY serial"
    return db.execute(query, (serial,)).fetchall()


def _put(db: Connection, photo: int, decision: Decision) -> None:
    row = photo, word_id(db, decision.word), *decision[1:]
    db.execute("REPLACE INTO decisions VALUES (?, ?, ?, ?, ?)", row)


def _substance(decision: Decision | None) -> tuple[bool, float] | None:
    """All but the spelling, which belongs to the word and may have changed since."""
    return (decision.accepted, decision.made) if decision else None


def touch(db: Connection, photos: Iterable[int]) -> None:
    """Have open libraries read these photos again."""
    db.executemany("REPLACE INTO reviews (photo) VALUES (?)", ((photo,) for photo in photos))
