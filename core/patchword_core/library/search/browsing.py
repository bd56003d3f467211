"""Narrowing a list of photos by subfolder, dates or stars, sorting it, and folding its stacks."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Literal, TypeAlias

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints

Order: TypeAlias = Literal["score", "name", "oldest", "newest"]
# The first and the last day, or the photos that have no date.
Dates: TypeAlias = tuple[date, date] | Literal["undated"]
# The fewest and the most stars. A rejected photo has -1.
Stars: TypeAlias = tuple[int, int]
# Each row's capture time, which is read only if it is needed.
Times: TypeAlias = Callable[[], Floats]
_DAY_SECONDS = 86_400


@dataclass(frozen=True)
class Scope:
    """Which photos to keep, and how to lay them out. A `subfolder` includes its own.

    With `bursts`, the stacks are a camera trap's whole bursts.
    """

    subfolder: str = ""
    dates: Dates | None = None
    order: Order = "score"
    stacked: bool = False
    bursts: bool = False
    stars: Stars | None = None


@dataclass(frozen=True)
class Tiles:
    """Photos in order. One that stands for a stack has all its frames in `stacks`."""

    files: list[str]
    stacks: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


def in_scope(files: Sequence[str], times: Times, stars: Ints, scope: Scope) -> Bools:
    kept = np.ones(len(files), bool)
    if scope.subfolder:
        prefix = f"{scope.subfolder}/"
        kept = np.fromiter((file.startswith(prefix) for file in files), bool, len(files))
    if scope.dates == "undated":
        kept &= np.isnan(times())
    elif scope.dates:
        first, last = (np.datetime64(day, "s").astype(float) for day in scope.dates)
        kept &= (first <= times()) & (times() < last + _DAY_SECONDS)
    return kept & with_stars(stars, scope.stars) if scope.stars else kept


def with_stars(stars: Ints, wanted: Stars) -> Bools:
    return (wanted[0] <= stars) & (stars <= wanted[1])


def in_order(rows: Ints, times: Times, order: Order) -> Ints:
    """The `rows`, which come best first, in the given order. Photos with no date go last."""
    if order == "score":
        return rows
    rows = np.sort(rows)
    if order == "name":
        return rows
    return rows[np.argsort(times()[rows] * (1 if order == "oldest" else -1), kind="stable")]


def folded(
    files: Sequence[str], rows: Ints, stacks: Ints | None, clearness: Floats | None = None
) -> Tiles:
    """The rows with each stack as one tile.

    Each stack takes the place of its first frame, and holds only frames that are in `rows`.
    That frame is its tile. Given each row's `clearness`, the clearest is, and frames go by name.
    """
    if stacks is None:
        return Tiles([files[row] for row in rows.tolist()])
    _, firsts, labels, sizes = np.unique(
        stacks[rows], return_index=True, return_inverse=True, return_counts=True
    )
    starts, tiles, order = np.cumsum(sizes) - sizes, rows[firsts], np.argsort(labels, kind="stable")
    if clearness is not None:
        tiles = rows[np.lexsort((rows, -clearness[rows], labels))[starts]]
        order = np.lexsort((rows, labels))
    frames = [files[row] for row in rows[order].tolist()]
    spans = zip(tiles.tolist(), starts.tolist(), sizes.tolist(), strict=True)
    return Tiles(
        [files[row] for row in tiles[np.argsort(firsts)].tolist()],
        {files[row]: tuple(frames[start : start + size]) for row, start, size in spans if size > 1},
    )


def subfolder_counts(files: Sequence[str]) -> dict[str, int]:
    """Each subfolder's photos, with those of the folders below it. Parents come first."""
    counts: Counter[str] = Counter()
    for folder, photos in Counter(file.rpartition("/")[0] for file in files).items():
        parts = folder.split("/") if folder else []
        for depth in range(1, len(parts) + 1):
            counts["/".join(parts[:depth])] += photos
    return dict(counts)


def month_counts(times: Floats) -> dict[date, int]:
    """The photos taken in each month, by its first day, oldest first."""
    months = times[~np.isnan(times)].astype("datetime64[s]").astype("datetime64[M]")
    firsts, counts = np.unique(months, return_counts=True)
    return dict(zip(firsts.tolist(), counts.tolist(), strict=True))
