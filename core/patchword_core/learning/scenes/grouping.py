"""Finding the photos that belong together: copies, bursts, shoots and camera positions.

Distances are cosine distances. Unrelated photos lie 0.3 to 0.9 apart, depending on how varied the
folder is, so most limits are relative: to a typical pair, or to a photo's other neighbours.
"""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from patchword_core.arrays import Bools, Floats, Ints, Pixels
from patchword_core.learning.partitions import membership, renumbered
from patchword_core.learning.vectors import unit
from patchword_core.progress import Progress

Pairs = tuple[Ints, Ints]
_NEIGHBOURS = 8
# One view, whatever else is in the folder: the product of the distances in content and in layout.
_SAME_VIEW = 0.008
_SAME_POSITION = 0.05
_SAME_POSITION_LAYOUT = 0.3
# Each is (the furthest apart, the share of the distance to the last of the neighbours).
_COPY = 0.12, 0.25
_SAME_PLACE = 0.25, 0.4
# Each is (the furthest apart, the share of the distance within a typical pair).
_NEXT_NUMBER = 0.15, 0.25
_NEXT_MOMENT = 0.4, 0.7
_SAME_SHOOT = 0.35, 0.5
_EVEN_FOLDER = 0.4
_NUMBER_GAP = 10
_LONGEST_RUN = 50
_MOMENT_SECONDS = 5
_BURST_SECONDS = 120
_SHOOT_SECONDS = 1800
# Other photos may come between two frames, from a second camera or another day.
_LOOK_BACK = 3
# Up to this many vectors, every pair is compared.
_EXACT = 5000
_BLOCK = 256
_ORDERS = 10
_BITS = 20
_SKETCH = 96
_ROWS = 1024


@dataclass(frozen=True, eq=False)
class Clues:
    """What is known of N photos.

    `vectors` (N, D) have unit length. `miniatures` (N, side, side, 3) are the photos at a dozen
    pixels. `times` are seconds, or NaN. Files whose names differ only in their `numbers` share a
    number in `series`.
    """

    vectors: Floats
    miniatures: Pixels
    times: Floats
    series: Ints
    numbers: Ints

    def take(self, rows: Ints) -> "Clues":
        return Clues(*(getattr(self, field.name)[rows] for field in fields(self)))

    @cached_property
    def layouts(self) -> Floats:
        """Where each photo gets lighter and darker. The root keeps a frame's border from ruling."""
        grey = self.miniatures.mean(axis=3, dtype=np.float32)
        steps = np.hstack([np.diff(grey, axis=axis).reshape(len(grey), -1) for axis in (1, 2)])
        return unit(np.sign(steps) * np.sqrt(np.abs(steps)))


@dataclass(frozen=True, eq=False)
class Grouping:
    """Each photo's burst and group, numbered from 0 in order of first appearance.

    A burst is one moment, with its copies and crops. A group is one or more whole bursts from one
    shoot or camera position.
    """

    bursts: Ints
    groups: Ints


def find_groups(clues: Clues, progress: Progress, folders: Ints | None = None) -> Grouping:
    """The photos' bursts and groups. Each of `folders` is one group if its photos look alike."""
    vectors, everyone = clues.vectors, np.arange(len(clues.vectors))
    typical = _typical_distance(vectors)

    def alike(pairs: Pairs, limits: tuple[float, float]) -> Pairs:
        return _where(pairs, _distances(vectors, *pairs) < min(limits[0], limits[1] * typical))

    numbered = _successive(clues.numbers, _NUMBER_GAP, clues.series)
    timed = _successive(clues.times, _SHOOT_SECONDS, 0 * everyone)
    waits = clues.times[timed[1]] - clues.times[timed[0]]
    near = _Neighbourhood(clues, everyone, progress)
    views = join(
        everyone,
        near.links(near.apart * near.layout_apart < _SAME_VIEW),
        _where(numbered, _same_view(clues, numbered)),
        alike(numbered, _NEXT_NUMBER),
        alike(_where(timed, waits <= _MOMENT_SECONDS), _NEXT_MOMENT),
    )
    # A long burst fills its frames' lists of neighbours, so search again among whole ones.
    near = _Neighbourhood(clues, views, progress)
    views = join(
        views, near.links((near.apart * near.layout_apart < _SAME_VIEW) | near.stand_out(_COPY))
    )
    near = _Neighbourhood(clues, views, progress)
    fixed = (near.apart * near.layout_apart < _SAME_POSITION) & (
        near.layout_apart < _SAME_POSITION_LAYOUT
    )
    groups = join(views, near.links(fixed | near.stand_out(_SAME_PLACE)), alike(timed, _SAME_SHOOT))
    if folders is not None:
        groups = join(groups, _within_even_folders(vectors, renumbered(folders), typical))
    return Grouping(_split_by_time(views, clues.times), groups)


def find_runs(clues: Clues, fixed: bool = False) -> Ints:
    """Bursts as they can be told in a stream: rising numbers, for photos in order of name.

    Before `fixed` cameras one layout is enough, since an animal that comes close changes a vector.
    """
    rows = np.arange(len(clues.vectors))
    apart, waits = _distances(clues.vectors, rows[:-1], rows[1:]), np.abs(np.diff(clues.times))
    numbered = (np.diff(clues.series) == 0) & (np.abs(np.diff(clues.numbers)) <= _NUMBER_GAP)
    alike = apart < _NEXT_NUMBER[0]
    if fixed:
        alike |= _distances(clues.layouts, rows[:-1], rows[1:]) < _SAME_POSITION_LAYOUT
    follows = numbered & alike & ~(waits > _BURST_SECONDS)
    follows |= (waits <= _MOMENT_SECONDS) & (apart < _NEXT_MOMENT[0])
    firsts = np.maximum.accumulate(np.where(np.r_[False, follows], 0, rows))
    return np.asarray(np.cumsum((rows - firsts) % _LONGEST_RUN == 0) - 1)


def join(labels: Ints, *links: Pairs) -> Ints:
    """`labels` with those of each linked pair of rows made one."""
    first, second = (labels[np.concatenate(ends)] for ends in zip(*links, strict=True))
    size = int(labels.max()) + 1
    graph = sparse.coo_array((np.ones(len(first), bool), (first, second)), shape=(size, size))
    return renumbered(connected_components(graph, directed=False)[1][labels])


class _Neighbourhood:
    """The sets of photos with one label, each beside those with the nearest means."""

    def __init__(self, clues: Clues, labels: Ints, progress: Progress) -> None:
        vectors, layouts = clues.vectors, clues.layouts
        self._firsts = np.unique(labels, return_index=True)[1]
        if len(self._firsts) < len(labels):
            vectors, layouts = (unit(membership(labels) @ rows) for rows in (vectors, layouts))
        others, self.apart = nearest(vectors, _NEIGHBOURS, progress)
        self._pairs = np.arange(len(vectors)).repeat(others.shape[1]), others.ravel()
        self.layout_apart = _distances(layouts, *self._pairs).reshape(others.shape)

    def stand_out(self, limits: tuple[float, float]) -> Bools:
        """Which neighbours are near, and much nearer than the rest: a uniform crowd is no group."""
        return np.asarray(self.apart < np.minimum(limits[0], limits[1] * self.apart[:, -1:]))

    def links(self, chosen: Bools) -> Pairs:
        first, second = _where(self._pairs, chosen.ravel())
        return self._firsts[first], self._firsts[second]


def nearest(vectors: Floats, count: int, progress: Progress) -> tuple[Ints, Floats]:
    """The rows of up to `count` neighbours and their cosine distances, nearest first.

    `vectors` have unit length. Both results are shaped (vectors, neighbours).
    """
    count = min(count, len(vectors) - 1)
    search = _exact if len(vectors) <= _EXACT else _hashed
    others = search(vectors, count, progress)
    rows = np.arange(len(vectors))
    apart = _distances(vectors, rows.repeat(count), others.ravel()).reshape(others.shape)
    order = np.argsort(apart, axis=1)
    return np.take_along_axis(others, order, 1), np.take_along_axis(apart, order, 1)


def _within_even_folders(vectors: Floats, folders: Ints, typical: float) -> Pairs:
    sizes, totals = np.bincount(folders), membership(folders) @ vectors
    likeness = ((totals**2).sum(axis=1) - sizes) / np.maximum(sizes * (sizes - 1), 1)
    firsts = np.unique(folders, return_index=True)[1]
    even = 1 - likeness < _EVEN_FOLDER * typical
    return _where((np.arange(len(folders)), firsts[folders]), even[folders])


def _same_view(clues: Clues, pairs: Pairs) -> Bools:
    return _distances(clues.vectors, *pairs) * _distances(clues.layouts, *pairs) < _SAME_VIEW


def _typical_distance(vectors: Floats) -> float:
    sample = vectors[:: 1 + len(vectors) // 1000]
    return float(np.median(1 - sample @ sample.T))


def _successive(values: Floats | Ints, gap: float, within: Ints) -> Pairs:
    """Rows that follow each other closely in order of `values`, and share a label in `within`."""
    order = np.lexsort((values, within))
    steps = range(1, _LOOK_BACK + 1)
    first = np.concatenate([order[:-step] for step in steps])
    second = np.concatenate([order[step:] for step in steps])
    close = (within[first] == within[second]) & (values[second] - values[first] <= gap)
    return _where((first, second), close)


def _split_by_time(views: Ints, times: Floats) -> Ints:
    """The views split into bursts at long pauses. Photos with no time join their view's last."""
    order = np.lexsort((times, views))
    starts = (np.diff(views[order]) != 0) | (np.diff(times[order]) > _BURST_SECONDS)
    bursts = np.empty_like(views)
    bursts[order] = np.cumsum(np.r_[0, starts])
    return renumbered(bursts)


def _where(pairs: Pairs, chosen: Bools) -> Pairs:
    return pairs[0][chosen], pairs[1][chosen]


def _distances(vectors: Floats, first: Ints, second: Ints) -> Floats:
    """The cosine distance within each pair of rows."""
    result = np.empty(len(first), np.float32)
    for start in range(0, len(first), _ROWS):
        some = slice(start, start + _ROWS)
        result[some] = 1 - np.einsum("ij,ij->i", vectors[first[some]], vectors[second[some]])
    return np.maximum(result, 0)


def _exact(vectors: Floats, count: int, progress: Progress) -> Ints:
    found = []
    for start in range(0, len(vectors), _ROWS):
        progress.checkpoint()
        likeness = vectors[start : start + _ROWS] @ vectors.T
        np.fill_diagonal(likeness[:, start:], -np.inf)
        found.append(_largest(likeness, count))
    return np.vstack(found)


def _hashed(vectors: Floats, count: int, progress: Progress) -> Ints:
    """Approximate neighbours, from blocks of vectors sorted by their sides of random planes.

    Several such orders are tried (Charikar, 2002), on the vectors' leading principal components.
    """
    rng = np.random.default_rng(0)
    sample = vectors[:: len(vectors) // 2000]
    centre = sample.mean(axis=0)
    axes = np.linalg.eigh((sample - centre).T @ (sample - centre))[1][:, -_SKETCH:]
    sketch = unit(vectors @ axes - centre @ axes)
    best = np.zeros((len(vectors), count), np.intp)
    best_likeness = np.full(best.shape, -np.inf, np.float32)
    for _ in range(_ORDERS):
        progress.checkpoint()
        sides = sketch @ rng.normal(size=(sketch.shape[1], _BITS)).astype(np.float32) > 0
        order = np.argsort(sides @ (1 << np.arange(_BITS)), kind="stable")
        for rows in np.array_split(order, len(order) // _BLOCK):
            likeness = sketch[rows] @ sketch[rows].T
            np.fill_diagonal(likeness, -np.inf)
            # A neighbour from an earlier order must not be counted again.
            again = np.isin(best[rows], rows)
            likeness = np.hstack([likeness, np.where(again, -np.inf, best_likeness[rows])])
            known = np.hstack([np.broadcast_to(rows, (len(rows), len(rows))), best[rows]])
            kept = _largest(likeness, count)
            best[rows] = np.take_along_axis(known, kept, 1)
            best_likeness[rows] = np.take_along_axis(likeness, kept, 1)
    return best


def _largest(values: Floats, count: int) -> Ints:
    first = values.shape[1] - count
    return np.argpartition(values, first - 1, axis=1)[:, first:]
