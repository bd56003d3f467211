"""Photos that are one photo turned or saved again.

Each version has its own prediction. Whatever is decided for one is decided for all.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from patchword_core.store.database import Connection, select_among

_Array = TypeVar("_Array", bound=NDArray[Any])


class Turn(int):
    """0 to 3 quarter turns to the left. 4 to 7 are the same after a mirroring from side to side."""

    def __call__(self, array: _Array) -> _Array:
        turned: _Array = np.rot90(array[:, ::-1] if self > 3 else array, self % 4)  # type: ignore[assignment]
        return turned

    @property
    def back(self) -> "Turn":
        return self if self > 3 else Turn(-self % 4)

    def then(self, other: "Turn") -> "Turn":
        quarters = other - self if other > 3 else other + self
        return Turn(quarters % 4 + 4 * ((self > 3) != (other > 3)))


TURNS = tuple(map(Turn, range(8)))
NO_TURN = TURNS[0]


def other_versions(db: Connection, photos: Sequence[int]) -> defaultdict[int, dict[int, Turn]]:
    """By photo, its other versions, each with the turn that leads to it."""
    query = (
        "SELECT own.photo, own.turn, other.photo, other.turn FROM versions own JOIN versions other "
        "USING (original) WHERE own.photo IN ({}) AND other.photo != own.photo"
    )
    found: defaultdict[int, dict[int, Turn]] = defaultdict(dict)
    for photo, own_turn, other, turn in select_among(db, query, photos):
        found[photo][other] = Turn(own_turn).back.then(Turn(turn))
    return found


def all_versions(db: Connection, photo: int) -> dict[int, Turn]:
    return {photo: NO_TURN} | other_versions(db, [photo])[photo]


def record_versions(db: Connection, original: int, turns: dict[int, Turn]) -> None:
    rows = [(photo, original, int(turn)) for photo, turn in turns.items()]
    db.executemany("REPLACE INTO versions VALUES (?, ?, ?)", rows)
