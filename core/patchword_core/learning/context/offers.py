"""Offering events and places to photos, from the photos that have them already."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.context.occasions import DAY, FAR, Context

NO_WORD = -1
# A trip goes on over a gap of this many seconds, and a folder this long is one outing's.
_TRIP, _SHORT_FOLDER = 3 * DAY, 7 * DAY
# A photo speaks for at most this many others of its folder, and a lasting one needs so many days.
_MOST_A_PHOTO, _FEWEST_DAYS = 50, 4
# In kilometres: the least reach of a place, and the size of the cells that save looking twice.
_LEAST_REACH, _CELL = 0.5, 0.05


class Reason(IntEnum):
    """Why a photo is offered a word. An earlier reason is a surer one."""

    OCCASION = 0
    POSITION = 1
    BETWEEN = 2
    DAY = 3
    FOLDER = 4


class Offers(NamedTuple):
    """Pairs of a row and a word, each with its `Reason`."""

    rows: Ints
    words: Ints
    reasons: Ints

    def where(self, kept: Bools | Ints) -> "Offers":
        return Offers._make(array[kept] for array in self)


def offer(
    context: Context, rows: Ints, words: Ints, captioned: Bools, nested: Bools, *, are_places: bool
) -> list[Offers]:
    """Offers of one kind's `words`, which the `rows` have, to the rows that lack them.

    `captioned` rows have keywords of any kind, and `nested` ones lie in a subfolder.
    """
    worded = np.zeros(len(captioned), bool)
    worded[rows] = True
    occasions = context.occasions
    # An occasion that was keyworded with no such word takes none from other occasions.
    is_free = (np.bincount(occasions, captioned | worded) == 0)[occasions]
    is_free = np.where(context.dated, is_free, ~worded)
    days = context.days
    if are_places:
        # Cameras at different sites take photos on the same day.
        days = days * len(days) + context.folders
        is_free &= ~(context.located & context.located[rows].any())
    days, found = np.unique(days, return_inverse=True)[1], []
    for labels in _layers(rows, words, len(captioned)):
        candidates = np.full((len(Reason), len(labels)), NO_WORD)
        candidates[Reason.OCCASION] = _by_occasion(context, labels)
        if are_places:
            candidates[Reason.POSITION] = _by_position(context, labels)
        else:
            candidates[Reason.BETWEEN] = _between(context, labels)
        candidates[Reason.DAY, context.dated] = _shared(days, labels, worded)[context.dated]
        candidates[Reason.FOLDER, nested] = _by_folder(context, labels, worded, are_places)[nested]
        candidates[Reason.BETWEEN :, ~is_free] = NO_WORD
        offered = np.flatnonzero((candidates != NO_WORD).any(axis=0) & (labels == NO_WORD))
        reasons = (candidates[:, offered] != NO_WORD).argmax(axis=0)
        found.append(Offers(offered, candidates[reasons, offered], reasons))
    return found


def _layers(rows: Ints, words: Ints, count: int) -> list[Ints]:
    """Each row's word or NO_WORD, in as many layers as it takes.

    The words of one layer are rivals: no photo has two. So a country and its town are offered
    side by side.
    """
    order = np.argsort(words, kind="stable")
    each, starts = np.unique(words[order], return_index=True)
    layers: list[Ints] = []
    having = zip(each, np.split(rows[order], starts[1:]), strict=False)
    for word, own in sorted(having, key=lambda pair: -len(pair[1])):
        layer = next((one for one in layers if (one[own] == NO_WORD).all()), None)
        if layer is None:
            layers.append(layer := np.full(count, NO_WORD, np.int32))
        layer[own] = word
    return layers


def _neighbours(order: Ints, labels: Ints, step: int) -> Ints:
    """For each row, the last one before it in `order` that has a word, or else the first of all.

    A `step` of -1 looks the other way.
    """
    order = order[::step]
    places = np.where(labels[order] != NO_WORD, np.arange(len(order)), 0)
    neighbours = np.empty_like(order)
    neighbours[order] = order[np.maximum.accumulate(places)]
    return neighbours


def _by_occasion(context: Context, labels: Ints) -> Ints:
    """The word of the nearest photo in time that has one, on the same occasion."""
    before, after = (_neighbours(context.order, labels, step) for step in (1, -1))
    sides, times = np.array([before, after]), context.times
    is_near = (context.occasions[sides] == context.occasions) & (labels[sides] != NO_WORD)
    gaps = np.where(is_near & context.dated, abs(times[sides] - times), np.inf)
    nearest = np.where(gaps[0] <= gaps[1], before, after)
    return np.where(np.isfinite(gaps.min(axis=0)), labels[nearest], NO_WORD)


def _between(context: Context, labels: Ints) -> Ints:
    """The word that photos have on both sides in time, as on a trip's days without keywords."""
    before, after = (_neighbours(context.by_time, labels, step) for step in (1, -1))
    is_within = context.times[after] - context.times[before] <= _TRIP
    return np.where(is_within & (labels[before] == labels[after]), labels[before], NO_WORD)


def _shared(groups: Ints, labels: Ints, worded: Bools) -> Ints:
    """For each row, the word of nine in ten of its group's `worded` rows, or NO_WORD."""
    has, size = labels != NO_WORD, labels.max() + 1
    pairs, counts = np.unique(groups[has] * size + labels[has], return_counts=True)
    totals = np.bincount(groups, worded)
    pairs = pairs[counts >= 0.9 * totals[pairs // size]]
    shared = np.full(len(totals), NO_WORD)
    shared[pairs // size] = pairs % size
    return shared[groups]


def _by_folder(context: Context, labels: Ints, worded: Bools, are_places: bool) -> Ints:
    """The word of a folder that stands for one outing, or for a site that lasts."""
    folders, has = context.folders, labels != NO_WORD
    count = folders.max() + 1
    first, last = np.full(count, np.inf), np.full(count, -np.inf)
    np.fmin.at(first, folders, context.times)
    np.fmax.at(last, folders, context.times)
    is_one = last - first <= _SHORT_FOLDER
    if are_places:
        visits = np.unique((context.days * count + folders)[has & context.dated])
        is_one |= np.bincount(visits % count, minlength=count) >= _FEWEST_DAYS
    is_one &= np.bincount(folders) <= _MOST_A_PHOTO * np.bincount(folders, has)
    return np.where(is_one[folders], _shared(folders, labels, worded), NO_WORD)


def _by_position(context: Context, labels: Ints) -> Ints:
    """The word of the nearest photo that has one, within twice that place's own spread."""
    found = np.full_like(labels, NO_WORD)
    has, lacks = (context.located & own for own in (labels != NO_WORD, labels == NO_WORD))
    if not (has.any() and lacks.any()):
        return found
    # Slow to import, and most folders have no places.
    from scipy.spatial import KDTree

    (sources, _), (asking, cells) = _cells(context.points, has), _cells(context.points, lacks)
    points, words = context.points[sources], labels[sources]
    counts = np.maximum(np.bincount(words), 1)
    centres = np.column_stack([np.bincount(words, axis) / counts for axis in points.T])
    spreads = np.sqrt(np.bincount(words, ((points - centres[words]) ** 2).sum(axis=1)) / counts)
    distances, nearest = KDTree(points).query(context.points[asking], distance_upper_bound=FAR)
    near = words[np.minimum(nearest, len(words) - 1)]
    is_within = distances <= np.maximum(2 * spreads[near], _LEAST_REACH)
    found[lacks] = np.where(is_within, near, NO_WORD)[cells]
    return found


def _cells(points: Floats, among: Bools) -> tuple[Ints, Ints]:
    """One row for each small cell that holds some of the points, and each point's cell."""
    keys = (points[among] // _CELL).astype(np.int64) @ [1 << 40, 1 << 20, 1]
    _, firsts, cells = np.unique(keys, return_index=True, return_inverse=True)
    return np.flatnonzero(among)[firsts], cells
