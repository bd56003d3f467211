"""When and where photos were taken, and the occasions into which that divides them."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints

DAY = 86_400
# An occasion ends with a pause of this many seconds, or a move of this many kilometres.
_PAUSE, FAR = 2 * 3600, 5.0
_EARTH_RADIUS = 6371.0


@dataclass(frozen=True, eq=False)
class Context:
    """N photos' `times` in seconds, `positions` (N, 2) in degrees, and numbered `folders`.

    What is unknown is NaN.
    """

    times: Floats
    positions: Floats
    folders: Ints

    @cached_property
    def dated(self) -> Bools:
        return np.asarray(~np.isnan(self.times))

    @cached_property
    def located(self) -> Bools:
        return np.asarray(~np.isnan(self.positions[:, 0]))

    @cached_property
    def points(self) -> Floats:
        """The positions in space (N, 3), in kilometres. Distances then hold anywhere on Earth."""
        latitude, longitude = np.radians(self.positions).T
        flat = np.cos(latitude) * [np.cos(longitude), np.sin(longitude)]
        return np.asarray(_EARTH_RADIUS * np.column_stack([*flat, np.sin(latitude)]))

    @cached_property
    def order(self) -> Ints:
        """The rows by folder, and then by time."""
        return np.lexsort([self.times, self.folders])

    @cached_property
    def by_time(self) -> Ints:
        return np.argsort(self.times, kind="stable")

    @cached_property
    def occasions(self) -> Ints:
        """Each photo's occasion: a run of one folder's photos, or all of its undated ones."""
        order = self.order
        starts = np.ones(len(order), bool)
        starts[1:] = (np.diff(self.folders[order]) != 0) | np.diff(self.dated[order])
        starts[1:] |= np.diff(self.times[order]) > _PAUSE
        tracked = np.flatnonzero((self.located & self.dated)[order])
        moved = np.linalg.norm(np.diff(self.points[order[tracked]], axis=0), axis=1) > FAR
        is_unbroken = np.diff(starts.cumsum()[tracked]) == 0
        starts[tracked[1:][moved & is_unbroken]] = True
        occasions = np.empty(len(order), np.intp)
        occasions[order] = starts.cumsum() - 1
        return occasions

    @cached_property
    def days(self) -> Ints:
        """Each photo's day since 1970, or a day long before any for an undated one."""
        return np.nan_to_num(self.times // DAY, nan=-1e7).astype(np.int64)


def numbered(names: Iterable[Hashable]) -> Ints:
    """A number for each name, from 0 in order of first appearance."""
    known: dict[Hashable, int] = {}
    return np.array([known.setdefault(name, len(known)) for name in names], np.intp)
