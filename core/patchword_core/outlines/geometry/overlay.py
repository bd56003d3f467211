"""Laying the user's outlines over whichever segments a photo has now, and joining those."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from patchword_core.arrays import Floats, Ints, Pixels
from patchword_core.outlines.geometry.outline import Outline, fitted, stacked
from patchword_core.outlines.geometry.upsampling import upsample_labels
from patchword_core.predictions import MAP_SIDE, UNLABELLED, Prediction

# A named segment takes the whole of one that it covers this much of, so as to leave no slivers.
_SWALLOWED = 0.9
# With this many cells along its longer side, a map's steps no longer show on a screen.
_SMOOTH_SIDE = 768


class _Showing(NamedTuple):
    """An outline's part of the photo, and one point of that part, from 0 to 1 across the photo."""

    share: float
    down: float
    across: float


@dataclass(frozen=True, eq=False)
class OutlineOverlay:
    """A prediction in which each outline that shows is one segment; `outlines` are by segment id.

    The map is too coarse for drawn outlines, so it is kept apart from them too: it is `beneath`
    with the segments of `on_top` painted over it, in that order. `exact_shares` then has each
    segment's part of the photo, with drawn outlines counted pixel by pixel.
    """

    prediction: Prediction
    outlines: Mapping[int, Outline] = field(default_factory=dict)
    beneath: Ints | None = None
    on_top: tuple[int, ...] = ()
    exact_shares: Floats | None = None

    @property
    def shares(self) -> Floats:
        """Each segment's part of the photo."""
        if self.exact_shares is not None:
            return self.exact_shares
        segments, count = self.prediction.segment_map, len(self.prediction.distributions)
        return np.bincount(segments.ravel(), minlength=count) / max(segments.size, 1)

    def map_at(self, shape: tuple[int, int], values: Ints, pixels: Pixels | None = None) -> Ints:
        """Each segment's value at (rows, columns), with borders on the edges of any `pixels`."""
        segments = self.prediction.segment_map if self.beneath is None else self.beneath
        labels = values.astype(np.min_scalar_type(int(values.max())))[segments]
        if pixels is not None and pixels.shape[:2] == shape:
            from patchword_core.extraction.segmentation.edges import along_edges

            labels = along_edges(labels, pixels)
        else:
            labels = upsample_labels(labels, shape[1], shape[0])
        labels = labels.astype(np.min_scalar_type(int(values.max())), copy=False)
        for segment in self.on_top:
            window, inside = self.outlines[segment].area.window(shape)
            labels[window][inside] = values[segment]
        return labels

    def ids_at(self, down: Floats, across: Floats) -> Ints:
        """The segments where some rows and columns cross, which rise within 0 to 1."""
        segments = self._smooth
        rows, columns = (down * len(segments)).astype(int), (across * segments.shape[1]).astype(int)
        ids = segments[rows][:, columns].astype(np.int32)
        for segment in self.on_top:
            window, inside = self.outlines[segment].area.sampled(down, across)
            ids[window][inside] = segment
        return np.asarray(ids)

    @cached_property
    def _smooth(self) -> Ints:
        segments = self.prediction.segment_map if self.beneath is None else self.beneath
        if any(self.outlines[segment].kind == "rest" for segment in self.on_top):
            return segments
        (rows, columns), factor = segments.shape, -(-_SMOOTH_SIDE // max(segments.shape))
        return upsample_labels(segments, factor * columns, factor * rows)

    def joined(self, regions: Ints) -> "OutlineOverlay":
        """The overlay with its segments renumbered by `regions`. Outlines stay apart."""
        prediction = self.prediction
        areas = np.bincount(prediction.segment_map.ravel(), minlength=len(regions))
        shares = areas / np.bincount(regions, areas)[regions]
        distributions = np.zeros((regions.max() + 1, prediction.distributions.shape[1]), np.float32)
        np.add.at(distributions, regions, shares[:, None] * prediction.distributions)
        background = prediction.background
        merged = replace(
            prediction,
            segment_map=regions.astype(np.int32)[prediction.segment_map],
            distributions=distributions,
            segment_words=prediction.segment_words[np.unique(regions, return_index=True)[1]],
            background=None
            if background is None
            else np.bincount(regions, shares * background).astype(np.float32),
        )
        return OutlineOverlay(
            merged,
            {int(regions[segment]): outline for segment, outline in self.outlines.items()},
            None if self.beneath is None else regions[self.beneath],
            tuple(int(regions[segment]) for segment in self.on_top),
            None
            if self.exact_shares is None
            else np.bincount(regions, self.exact_shares).astype(float),
        )


def overlay_outlines(prediction: Prediction, outlines: Sequence[Outline]) -> OutlineOverlay:
    if not outlines:
        return OutlineOverlay(prediction)
    prediction = _with_room(prediction, outlines)
    original, count = prediction.segment_map, len(prediction.distributions)
    areas = np.bincount(original.ravel(), minlength=count)
    painted: Ints = original.astype(np.int32)
    beneath: Ints | None = None
    on_top = []
    # Each segment's mixture of the original ones.
    mixtures: dict[int, Floats] = {}
    named: dict[int, Outline] = {}
    for number in stacked(outlines):
        outline, target = outlines[number], count + number
        window, inside = outline.area.cells(original.shape)
        covered = np.bincount(original[window][inside], minlength=count)
        if outline.kind != "segment" and beneath is None:
            beneath = painted.copy()
        elif beneath is None:
            nearly_all = np.flatnonzero(covered >= _SWALLOWED * areas.clip(1)).tolist()
            swallowed = [segment for segment in nearly_all if segment not in named]
            # Taking a swallowed segment's id keeps the ids steady while the segmentation stands.
            target = next(iter(swallowed), target)
            painted[np.isin(painted, swallowed)] = target
        painted[window][inside] = target
        mixtures[target], named[target] = covered / covered.sum(), outline
        on_top += [target] * (beneath is not None)
    showing: dict[int, _Showing] = {}
    if beneath is not None:
        painted, beneath = _without_slivers(painted, beneath)
        size = (prediction.height, prediction.width) if prediction.width else original.shape
        showing = _showing({segment: named[segment] for segment in on_top}, size)
        _give_each_a_cell(painted, showing)
    cells = np.bincount(painted.ravel())
    kept = np.flatnonzero(cells)
    ids = np.full(count + len(outlines), -1, np.int32)
    ids[kept] = np.arange(len(kept))

    def mixed(values: Floats) -> Floats:
        rows = [mixtures[old] @ values if old in mixtures else values[old] for old in kept.tolist()]
        return np.array(rows, np.float32)

    overlay = replace(
        prediction,
        segment_map=ids[painted],
        distributions=mixed(prediction.distributions),
        segment_words=np.append(prediction.segment_words, [UNLABELLED] * len(outlines))[kept],
        background=None if prediction.background is None else mixed(prediction.background),
    )
    return OutlineOverlay(
        overlay,
        {int(ids[old]): outline for old, outline in named.items() if ids[old] >= 0},
        None if beneath is None else ids[beneath],
        tuple(int(ids[old]) for old in on_top if ids[old] >= 0),
        _shares(kept, cells, showing) if showing else None,
    )


def _showing(outlines: dict[int, Outline], shape: tuple[int, int]) -> dict[int, _Showing]:
    """What later outlines leave of each, on a grid of the photo's pixels."""
    covered, total, found = np.zeros(shape, bool), shape[0] * shape[1], {}
    left = total
    for segment, outline in reversed(outlines.items()):
        if outline.kind == "rest":
            count, row, column = left, *divmod(int(covered.argmin()), shape[1])
        else:
            window, inside = outline.area.window(shape)
            own = inside > covered[window]
            covered[window] |= inside
            count = int(np.count_nonzero(own))
            row, column = divmod(int(own.argmax()), own.shape[1]) if count else (0, 0)
            row, column = row + window[0].start, column + window[1].start
        found[segment] = _Showing(count / total, row / shape[0], column / shape[1])
        left -= count
    return found


def _give_each_a_cell(painted: Ints, showing: Mapping[int, _Showing]) -> None:
    """Give each outline that shows only between the map's cells the nearest spare cell."""
    cells = np.bincount(painted.ravel(), minlength=max(showing) + 1)
    for segment, (share, down, across) in showing.items():
        row, column, reach = int(down * painted.shape[0]), int(across * painted.shape[1]), 0
        while share and not cells[segment] and reach < 2 * max(painted.shape):
            top, left = max(row - reach, 0), max(column - reach, 0)
            near = painted[top : row + reach + 1, left : column + reach + 1]
            if len(spare := np.argwhere(cells[near] > 1)):
                cells[near[tuple(spare[0])]] -= 1
                near[tuple(spare[0])], cells[segment] = segment, 1
            reach = 2 * reach + 1


def _shares(segments: Ints, cells: Ints, showing: Mapping[int, _Showing]) -> Floats:
    """Each segment's part of the photo. Undrawn ones divide what is left by their cells."""
    drawn = np.array([showing[s].share if s in showing else 0.0 for s in segments.tolist()])
    others = cells[segments] * ~np.isin(segments, list(showing))
    return np.asarray(drawn + others / max(others.sum(), 1) * max(0.0, 1 - drawn.sum()))


def _with_room(prediction: Prediction, outlines: Sequence[Outline]) -> Prediction:
    """The prediction with a map that is fine enough for the outlines, even if it had none."""
    shape = fitted(max(outline.area.shape for outline in outlines), MAP_SIDE)
    if not len(prediction.distributions):
        whole = fitted((prediction.height, prediction.width), MAP_SIDE)
        return replace(
            prediction,
            segment_map=np.zeros(whole if outlines[0].kind != "segment" else shape, np.int32),
            distributions=np.zeros((1, len(prediction.scores)), np.float32),
            segment_words=np.array([UNLABELLED]),
        )
    if shape[0] <= prediction.segment_map.shape[0]:
        return prediction
    larger = upsample_labels(prediction.segment_map, shape[1], shape[0])
    return replace(prediction, segment_map=larger)


def _without_slivers(painted: Ints, beneath: Ints) -> tuple[Ints, Ints]:
    """Both maps, with each segment that outlines leave almost nothing of given to its neighbours.

    What lay wholly under an outline would otherwise show past that outline's exact edge.
    """
    from scipy.ndimage import distance_transform_edt

    showing = painted == beneath
    whole = np.bincount(beneath.ravel())
    left = np.bincount(beneath[showing], minlength=len(whole))
    gone = (left == 0) | (2 * left < whole) & ~np.isin(np.arange(len(whole)), _thick(painted))
    if gone.all():
        return painted, np.where(left[beneath] > 0, beneath, painted)
    if gone[whole > 0].any():
        nearest = distance_transform_edt(gone[beneath], return_distances=False, return_indices=True)
        beneath = beneath[tuple(nearest)]
    return np.where(showing, beneath, painted), beneath


def _thick(labels: Ints) -> Ints:
    """The labels that fill some square of three cells by three."""
    middle = labels[1:-1, 1:-1]
    in_a_row = (labels[:, :-2] == labels[:, 1:-1]) & (labels[:, 2:] == labels[:, 1:-1])
    in_a_column = (labels[:-2, 1:-1] == middle) & (labels[2:, 1:-1] == middle)
    filled = in_a_column & in_a_row[:-2] & in_a_row[1:-1] & in_a_row[2:]
    return np.flatnonzero(np.bincount(middle[filled]))
