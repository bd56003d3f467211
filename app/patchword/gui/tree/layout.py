"""Where each word goes.

Co-occurrence trees are mostly a few hubs with dozens of leaves, which makes layered and radial
drawings too large to read. So hubs are packed as discs big enough for their leaves, and each
leaf then takes the nearest free place to its hub.
"""

from dataclasses import dataclass

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.progress import Progress

RIGHT, LEFT, BELOW, ABOVE = range(4)
_NAME_GAP = 2.0
# The share of a hub's disc that its words fill.
_FILL = 0.72
# Small trees have room to spare, and their links should be long enough to see and click.
_ROOMY_WORDS = 60
_DIRECTIONS = np.exp(2j * np.pi * np.arange(40) / 40)
_RING_GAP = 22.0
_RINGS_AT_ONCE = 6
# A place costs the length of its link, plus these, all in pixels.
_PULL_TO_CENTRE = 0.7
_PULL_TO_WEDGE = 0.6
_CROSSING_COST = 220.0
NO_PARENT = -1
_CELL = np.array([8.0, 6.0])
_FIRST_REACH = 40.0


@dataclass(frozen=True, eq=False)
class Layout:
    """Each word's dot, and the side of it on which the name stands."""

    centres: Floats
    sides: Ints


def name_offsets(radii: Floats, sizes: Floats) -> Floats:
    """The offsets from a dot's centre to its name's top left corner: (words, side, 2)."""
    clear = radii + _NAME_GAP
    width, height = sizes.T
    corners = [
        (clear, -height / 2),
        (-clear - width, -height / 2),
        (-width / 2, clear),
        (-width / 2, -clear - height),
    ]
    return np.asarray(np.transpose(corners, (2, 0, 1)))


def arrange(
    forest: Ints, counts: Ints, radii: Floats, sizes: Floats, stretch: float, progress: Progress
) -> Layout:
    """Lay out dots of `radii` with names of `sizes`, about `stretch` times as wide as high."""
    parents, order = _rooted(forest, counts)
    is_hub = np.isin(np.arange(len(counts)), parents) | (parents == NO_PARENT)
    hubs = np.array([word for word in order if is_hub[word]])
    roomy = min(1.0, _ROOMY_WORDS / len(counts)) ** 2
    boxes = _footprints(radii, sizes, padding=1 + 5 * roomy)
    boxes[hubs] += np.array([-1, -1, 1, 1]) * 4

    footprints = boxes[np.arange(len(counts)), np.where(is_hub, BELOW, RIGHT)]
    areas = np.prod(footprints[:, 2:] - footprints[:, :2], axis=1)
    owners = np.where(is_hub, np.arange(len(counts)), parents)
    cluster_areas = np.bincount(owners, areas, minlength=len(counts))[hubs]
    disc_of = {word: disc for disc, word in enumerate(hubs.tolist())} | {NO_PARENT: NO_PARENT}
    targets = _pack_discs(
        np.array([disc_of[parent] for parent in parents[hubs].tolist()]),
        np.sqrt(cluster_areas / (np.pi * stretch * _FILL)),
    ) * (stretch, 1)

    taken = _Occupancy(stretch)
    centres, sides = np.zeros((len(counts), 2)), np.full(len(counts), BELOW)
    for hub, target in zip(hubs, targets, strict=True):
        progress.checkpoint()
        centres[hub], _ = taken.take(target, boxes[hub, [BELOW, BELOW]])
    for hub in hubs[parents[hubs] != NO_PARENT]:
        taken.keep_clear(centres[hub], centres[parents[hub]])
    reaches = np.zeros(len(counts))
    for leaf in _leaves_in_turn(np.flatnonzero(~is_hub), parents, counts):
        progress.checkpoint()
        hub = parents[leaf]
        centres[leaf], sides[leaf] = taken.take(centres[hub], boxes[leaf, :2], reaches[hub])
        reaches[hub] = taken.distance(centres[leaf], centres[hub])
    return Layout(centres, sides)


def strongest_forest(words: int, edges: Ints, strengths: Floats) -> Bools:
    """Which edges belong to a maximum spanning forest (Kruskal)."""
    # Imported here, off the window's thread, to keep it out of the start-up.
    from scipy.cluster.hierarchy import DisjointSet

    trees = DisjointSet(range(words))
    kept = np.zeros(len(edges), dtype=bool)
    for edge in np.argsort(-strengths.astype(float), kind="stable"):
        kept[edge] = trees.merge(*edges[edge].tolist())
        if trees.n_subsets == 1:
            break
    return kept


class _Occupancy:
    """The cells that are taken, on a grid that grows as it is needed.

    Boxes are (left, top, right, bottom) about an anchor.
    """

    def __init__(self, stretch: float) -> None:
        self._stretch = stretch
        self._taken = np.zeros((1, 1), dtype=bool)
        self._origin = np.zeros(2, dtype=int)

    def keep_clear(self, start: Floats, end: Floats) -> None:
        """Reserve a line, so that no later box sits on it."""
        steps = int(np.abs((end - start) / _CELL).max()) + 2
        cells = np.floor(np.linspace(start, end, steps) / _CELL).astype(int)
        low = cells.min(axis=0)
        self._window(low, cells.max(axis=0) + 1)[*(cells - low).T] = True

    def take(self, target: Floats, boxes: Floats, reach: float = 0.0) -> tuple[Floats, int]:
        """Claim the free anchor nearest to `target`, searching from `reach` pixels outwards.

        `boxes[0]` is used right of the target and `boxes[1]` left of it, so that a name points
        away from its link. Returns the anchor and the index of the box.
        """
        centre = np.round(target / _CELL).astype(int)
        spans = np.hstack([np.floor(boxes[:, :2] / _CELL), np.ceil(boxes[:, 2:] / _CELL)])
        spans = spans.astype(int)
        reach += _FIRST_REACH
        while (found := self._nearest(centre, spans, reach)) is None:
            reach *= 1.5
        cell, side = found
        self._window(cell + spans[side, :2], cell + spans[side, 2:])[:] = True
        return cell * _CELL, side

    def distance(self, first: Floats, second: Floats) -> float:
        return float(np.hypot(*((first - second) / (self._stretch, 1))))

    def _nearest(
        self, centre: np.ndarray, spans: np.ndarray, reach: float
    ) -> tuple[np.ndarray, int] | None:
        half = np.ceil(reach * np.array([self._stretch, 1]) / _CELL).astype(int)
        margin = np.abs(spans).reshape(-1, 2).max(axis=0)
        window = self._window(centre - half - margin, centre + half + margin + 1)
        sums = np.zeros(np.add(window.shape, 1), dtype=np.int32)
        sums[1:, 1:] = window.cumsum(axis=0, dtype=np.int32).cumsum(axis=1)
        best, least = None, reach
        for side, span in enumerate(spans):
            left, top, right, bottom = span + np.tile(np.add(margin, (half[0] * (1 - side), 0)), 2)
            width, height = half[0] + 1, 2 * half[1] + 1
            strips = sums[right : right + width] - sums[left : left + width]
            free = strips[:, bottom : bottom + height] == strips[:, top : top + height]
            offsets = np.argwhere(free) - (half[0] * side, half[1])
            distances = np.hypot(*(offsets * _CELL / (self._stretch, 1)).T)
            if distances.min(initial=np.inf) < least:
                best, least = (centre + offsets[distances.argmin()], side), distances.min()
        return best

    def _window(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        before = np.maximum(self._origin - low, 0)
        after = np.maximum(high - self._origin - self._taken.shape, 0)
        if before.any() or after.any():
            before, after = 2 * before, 2 * after
            self._taken = np.pad(self._taken, np.column_stack([before, after]))
            self._origin -= before
        (left, top), (right, bottom) = low - self._origin, high - self._origin
        return self._taken[left:right, top:bottom]


def _footprints(radii: Floats, sizes: Floats, padding: float) -> Floats:
    """The box round a dot and its name, about the dot's centre: (words, side, 4)."""
    corners, dots = name_offsets(radii, sizes), radii[:, None, None]
    low = np.minimum(corners, -dots) - padding
    high = np.maximum(corners + sizes[:, None], dots) + padding
    return np.concatenate([low, high], axis=2)


def _leaves_in_turn(leaves: Ints, parents: Ints, counts: Ints) -> Ints:
    """Every hub's commonest leaf, then every hub's second, so that no hub is crowded out."""
    grouped = leaves[np.lexsort((-counts[leaves].astype(float), parents[leaves]))]
    turns = np.arange(len(grouped)) - np.searchsorted(parents[grouped], parents[grouped])
    return grouped[np.argsort(turns, kind="stable")]


def _pack_discs(parents: Ints, radii: Floats) -> Floats:
    """Centres, (n, 2), for discs that are listed with parents before their children.

    Each subtree is given a wedge of the plane in proportion to its area, and is finished before
    its neighbour is begun, so that it is never walled in.
    """
    order, bearings = _wedges(parents, radii**2)
    centres = np.zeros(len(radii), dtype=complex)
    for position, disc in enumerate(order[1:], start=1):
        placed = order[:position]
        linked = parents[disc] != NO_PARENT
        origin = centres[parents[disc]] if linked else 0j
        nearest = radii[disc] + radii[parents[disc] if linked else order[0]]
        places = _free_places(origin, nearest, centres[placed], radii[placed] + radii[disc])
        away = np.abs(places)
        cost = np.abs(places - origin) + _PULL_TO_CENTRE * away
        cost += _PULL_TO_WEDGE * np.abs(places - away * bearings[disc]) * linked
        if linked:
            links = placed[parents[placed] != NO_PARENT]
            cost += _CROSSING_COST * _crossings(
                origin, places, centres[links], centres[parents[links]]
            )
        centres[disc] = places[cost.argmin()]
    return np.column_stack([centres.real, centres.imag])


def _wedges(parents: Ints, areas: Floats) -> tuple[Ints, np.ndarray]:
    """The discs depth first, larger subtrees first, and the direction of each one's wedge."""
    weights = areas.astype(float)
    children: dict[int, list[int]] = {}
    for disc in reversed(range(len(parents))):
        children.setdefault(int(parents[disc]), []).append(disc)
        if parents[disc] != NO_PARENT:
            weights[parents[disc]] += weights[disc]
    order, angles = [], np.zeros(len(parents))
    waiting = [(root, 0.0, 2 * np.pi) for root in sorted(children[NO_PARENT], key=weights.item)]
    while waiting:
        disc, start, width = waiting.pop()
        order.append(disc)
        angles[disc] = start + width / 2
        family = sorted(children.get(disc, []), key=weights.item)
        total = weights[family].sum()
        for child in family:
            waiting.append((child, start, width * weights[child] / total))
            start += width * weights[child] / total
    return np.array(order), np.exp(1j * angles)


def _free_places(
    origin: complex, nearest: float, others: np.ndarray, clearances: Floats
) -> np.ndarray:
    """Free points on the closest few rings round `origin` that have any."""
    distances = np.abs(others - origin)
    while True:
        rings = nearest + 1 + _RING_GAP * np.arange(_RINGS_AT_ONCE)
        # Turning each ring a little keeps far rings from all sampling the same directions.
        places = (origin + (rings * np.exp(1j * rings))[:, None] * _DIRECTIONS).ravel()
        near = (distances - clearances < rings[-1]) & (distances + clearances > rings[0])
        free = (np.abs(places[:, None] - others[near]) >= clearances[near]).all(axis=1)
        if free.any():
            return np.asarray(places[free])
        nearest = rings[-1]


def _crossings(origin: complex, places: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> Ints:
    """How many of the links a line from `origin` to each place would cross."""
    starts, ends, lines = starts - origin, ends - origin, (places - origin)[:, None]
    near = np.abs(starts) - np.abs(ends - starts) < np.abs(lines).max()
    near &= (starts != 0) & (ends != 0)
    starts, ends = starts[near], ends[near]
    along = (ends - starts).conj()
    straddled = (lines.conj() * starts).imag * (lines.conj() * ends).imag < 0
    reached = (along * -starts).imag * (along * (lines - starts)).imag < 0
    return np.asarray((straddled & reached).sum(axis=1))


def _rooted(edges: Ints, counts: Ints) -> tuple[Ints, list[int]]:
    """Hang each tree from its commonest word.

    Returns each word's parent, and the words with every parent before its children.
    """
    neighbours: list[list[int]] = [[] for _ in counts]
    for first, second in edges.tolist():
        neighbours[first].append(second)
        neighbours[second].append(first)
    parents = np.full(len(counts), NO_PARENT)
    seen = np.zeros(len(counts), dtype=bool)
    order: list[int] = []
    for root in np.argsort(-counts.astype(float), kind="stable").tolist():
        waiting = [] if seen[root] else [root]
        while waiting:
            word = waiting.pop()
            seen[word] = True
            order.append(word)
            children = [other for other in neighbours[word] if not seen[other]]
            parents[children] = word
            waiting += children
    return parents, order
