"""Packs a forest of discs so that children lie near their parents and few links cross."""

import numpy as np

from patchword.gui.tree.forest import NO_PARENT
from patchword_core.arrays import Floats, Ints

_DIRECTIONS = np.exp(2j * np.pi * np.arange(40) / 40)
_RING_GAP = 22.0
_RINGS_AT_ONCE = 6
# A place costs the length of its link, plus these, all in pixels.
_PULL_TO_CENTRE = 0.7
_PULL_TO_WEDGE = 0.6
_CROSSING_COST = 220.0


def pack_discs(parents: Ints, radii: Floats) -> Floats:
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
