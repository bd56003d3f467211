"""The user's own work. Nothing that a model does writes to these tables."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from patchword_core.arrays import Bools
from patchword_core.catalog.database import Connection, select_among
from patchword_core.catalog.packing import pack, unpack
from patchword_core.vocabulary.spelling import word_key


class Verdict(NamedTuple):
    word: str
    accepted: bool


class Region(NamedTuple):
    """A part of a photo that the user named. A later id lies on top of an earlier one."""

    id: int
    word: str
    packed_mask: bytes

    @property
    def mask(self) -> Bools:
        return unpack(self.packed_mask)["mask"]


class WordEdit(NamedTuple):
    photo: int
    key: str
    before: Verdict | None
    after: Verdict | None


class RegionEdit(NamedTuple):
    photo: int
    before: Region | None
    after: Region | None


@dataclass
class Edits:
    words: list[WordEdit] = field(default_factory=list)
    regions: list[RegionEdit] = field(default_factory=list)

    def reversed(self) -> "Edits":
        return Edits(
            [edit._replace(before=edit.after, after=edit.before) for edit in self.words],
            [edit._replace(before=edit.after, after=edit.before) for edit in self.regions],
        )

    def photos(self) -> set[int]:
        return {edit.photo for edit in self.words} | {edit.photo for edit in self.regions}


def verdicts_of(db: Connection, photos: Sequence[int]) -> defaultdict[int, dict[str, Verdict]]:
    """Each photo's verdicts by word key."""
    found: defaultdict[int, dict[str, Verdict]] = defaultdict(dict)
    query = "SELECT photo, key, word, accepted FROM word_decisions WHERE photo IN ({})"
    for photo, key, word, accepted in select_among(db, query, photos):
        found[photo][key] = Verdict(word, bool(accepted))
    return found


def regions_of(db: Connection, photos: Sequence[int]) -> defaultdict[int, list[Region]]:
    found: defaultdict[int, list[Region]] = defaultdict(list)
    query = "SELECT photo, id, word, mask FROM segment_decisions WHERE photo IN ({}) ORDER BY id"
    for photo, *region in select_among(db, query, photos):
        found[photo].append(Region._make(region))
    return found


def region_words(db: Connection, photos: Sequence[int]) -> dict[int, list[str]]:
    found = defaultdict(list)
    query = "SELECT photo, word FROM segment_decisions WHERE photo IN ({})"
    for photo, word in select_among(db, query, photos):
        found[photo].append(word)
    return found


def add_region(db: Connection, photo: int, word: str, mask: Bools) -> Region:
    packed = pack({"mask": mask})
    query = "INSERT INTO segment_decisions VALUES (NULL, ?, ?, ?)"
    return Region(db.execute(query, (photo, word, packed)).lastrowid or 0, word, packed)


def edit_words(
    db: Connection, photos: Sequence[int], wanted: dict[str, Verdict | None]
) -> list[WordEdit]:
    """The edits that would give every photo the wanted verdicts, by word key."""
    current = verdicts_of(db, photos)
    return [
        WordEdit(photo, key, current[photo].get(key), verdict)
        for photo in dict.fromkeys(photos)
        for key, verdict in wanted.items()
        if current[photo].get(key) != verdict
    ]


def apply(db: Connection, edits: Edits) -> None:
    """An edit whose `before` no longer holds is passed over: a later decision stands."""
    current = verdicts_of(db, [edit.photo for edit in edits.words])
    for photo, key, before, after in edits.words:
        if current[photo].get(key) != before:
            continue
        if after is None:
            db.execute("DELETE FROM word_decisions WHERE photo = ? AND key = ?", (photo, key))
        else:
            db.execute("REPLACE INTO word_decisions VALUES (?, ?, ?, ?)", (photo, key, *after))
    for photo, old, new in edits.regions:
        if old and not db.execute("DELETE FROM segment_decisions WHERE id = ?", (old.id,)).rowcount:
            continue
        if new:
            db.execute(
                "REPLACE INTO segment_decisions VALUES (?, ?, ?, ?)",
                (new.id, photo, new.word, new.packed_mask),
            )
    _touch(db, edits.photos())


def copy(db: Connection, source: int, target: int, turn: Callable[[Bools], Bools]) -> None:
    verdicts, regions = verdicts_of(db, [source])[source], regions_of(db, [source])[source]
    for region in regions:
        add_region(db, target, region.word, turn(region.mask))
    for verdict in verdicts.values():
        row = (target, word_key(verdict.word), *verdict)
        db.execute("INSERT OR IGNORE INTO word_decisions VALUES (?, ?, ?, ?)", row)
    if verdicts or regions:
        _touch(db, [target])


def reviewed_since(db: Connection, serial: int) -> list[tuple[int, int]]:
    """The serials and photos of later changes, oldest first."""
    query = "SELECT serial, photo FROM reviews WHERE serial > ? ORDER BY serial"
    return db.execute(query, (serial,)).fetchall()


def _touch(db: Connection, photos: Iterable[int]) -> None:
    db.executemany("REPLACE INTO reviews (photo) VALUES (?)", ((photo,) for photo in photos))
