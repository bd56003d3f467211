"""A short list of items for each of a folder's rows, all in one array."""

from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from patchword_core.arrays import Bools, Ints

Items: TypeAlias = NDArray[np.void]
NO_SOURCE = -1
_GONE = -1


def item_type(**fields: str) -> np.dtype[np.void]:
    """The type of an item that has these fields, besides a `row` and a `word`."""
    return np.dtype([("row", "<i4"), ("word", "<i4"), *fields.items()])


class RowItems:
    """The items of every row.

    A row's new items go at the end, so a change costs no more than its own size. It holds no Python
    object for a row, which keeps saving, loading and garbage collection quick.
    """

    def __init__(self, items: Items, rows: int) -> None:
        """Hold `items`, in which each row's must lie together."""
        self._starts, self._counts = np.zeros((2, rows), np.int64)
        self._end = self._gone = 0
        self._lay_out(items)

    @classmethod
    def of_bytes(cls, saved: NDArray[Any], dtype: np.dtype[np.void], sources: Ints) -> Self:
        """The items that `to_bytes` saved. Each row takes those of its row in `sources`, if any."""
        items = saved.view(dtype)
        old = cls(
            items, max(int(items["row"].max(initial=0)), int(sources.max()), len(sources)) + 1
        )
        moved = np.flatnonzero(sources != np.arange(len(sources)))
        rows = moved[sources[moved] != NO_SOURCE]
        at, arriving = old.of(sources[rows])
        arriving["row"] = rows[at]
        old.replace(np.r_[moved, len(sources) : len(old._counts)], arriving)
        old._starts, old._counts = old._starts[: len(sources)], old._counts[: len(sources)]
        return old

    def to_bytes(self) -> NDArray[np.uint8]:
        return self.all().view(np.uint8)

    @property
    def counts(self) -> Ints:
        return self._counts

    def all(self) -> Items:
        """All the items. They must not be changed, and are valid only until the next change."""
        used = self._items[: self._end]
        return used.compress(used["word"] != _GONE) if self._gone else used

    def at(self, row: int) -> Items:
        start = self._starts[row]
        return self._items[start : start + self._counts[row]]

    def of(self, rows: Ints) -> tuple[Ints, Items]:
        """Each item's place in `rows`, and the items."""
        at, positions = self._positions(rows)
        return at, self._items.take(positions)

    def having(self, wanted: Bools) -> Items:
        """The items of the words that are `wanted`."""
        used = self._items[: self._end]
        return used.take(np.flatnonzero(np.append(wanted, False).take(used["word"])))

    def replace(self, rows: Ints, items: Items) -> None:
        """Replace all the items of `rows`. In `items`, each row's must lie together."""
        positions = self._positions(rows)[1]
        self._items["word"][positions] = _GONE
        self._counts[rows], self._gone = 0, self._gone + len(positions)
        if self._end + len(items) > len(self._items):
            kept = self.all()
            roomy = np.empty((len(kept) + len(items)) * 3 // 2, items.dtype)
            roomy.view(np.uint8)[: kept.nbytes] = kept.view(np.uint8)
            self._lay_out(roomy, len(kept))
        self._items[self._end : self._end + len(items)] = items
        self._note(items)

    def set_where(self, word: int, field: str, value: int) -> None:
        used = self._items[: self._end]
        used[field][used["word"] == word] = value

    def _lay_out(self, items: Items, used: int | None = None) -> None:
        self._items, self._end, self._gone = items, 0, 0
        self._note(items[:used])

    def _note(self, items: Items) -> None:
        """Take in the items that follow the present end."""
        if len(rows := items["row"]):
            firsts = np.flatnonzero(np.r_[True, rows[1:] != rows[:-1]])
            self._starts[rows[firsts]] = self._end + firsts
            self._counts[rows[firsts]] = np.diff(firsts, append=len(rows))
            self._end += len(rows)

    def _positions(self, rows: Ints) -> tuple[Ints, Ints]:
        counts = self._counts[rows]
        at = np.repeat(np.arange(len(rows), dtype=np.int32), counts)
        return at, np.arange(len(at)) + (self._starts[rows] - np.cumsum(counts) + counts)[at]
