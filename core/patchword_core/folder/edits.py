"""Finding the edit that leads from a photo's earlier signature to its present pixels.

An edit is estimated and then undone: a turn, a crop, and one rising tone curve for the whole
picture. A curve cannot add or remove a thing in one place, so another frame of the same scene is
not taken for an edit.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image

from patchword_core.arrays import Bools, Floats, Pixels
from patchword_core.folder.signatures import (
    CELLS,
    COLOUR_TOLERANCE,
    FINE_CELLS,
    FINE_TOLERANCE,
    LUMA,
    TILES,
    TOLERANCE_WITHOUT_DETAIL,
    difference,
    grey_cells,
    miniature_of,
    signatures_turned_back,
    spot_tolerances,
    spots_a_tile,
    spots_of,
)
from patchword_core.images.loading import LoadedImage
from patchword_core.store.catalog.images import NO_TURN, TURNS, Signature, Turn

# The tone curve is straight between these levels. Each ramp is a table that rises between two.
_KNOTS = np.array([0, 8, 24, 48, 80, 120, 160, 200, 230, 255])
_RAMPS = np.clip(np.arange(256) - _KNOTS[:-1, None], 0, np.diff(_KNOTS)[:, None]).astype(np.float32)
# The curve's greatest slope, and the weight in its fit of a change of slope.
_STEEPEST, _STIFFNESS = 4, 15
# For each level, how likely it is to hide pixels that were clipped to white before shrinking.
_MAYBE_CLIPPED = np.interp(np.arange(256), (225, 252), (0, 1)).astype(np.float32) ** 2
# Vivid colours shift more under an edit than greys do.
_SHARE_OF_CHROMA = 0.2
# Crops are sought in pictures of about this side, at these shares of the largest that would fit.
_SEARCH_SIDE, _CROP_SCALES, _CROPS_TRIED = 48, np.geomspace(1, 0.4, 19), 3
# Frames that differ by less than this share of a side show a camera that moved, not a crop.
_SHAKE = 0.015
# A corner is a second difference, across and down, of more than so many levels.
_CORNER, _FEWEST_CORNERS = 2, 30


class Edit(NamedTuple):
    """The turn that leads from the earlier picture, and whether the frame has changed."""

    turn: Turn
    cropped: bool


class _Span(NamedTuple):
    """Where the earlier frame lies along one side of the new picture, which runs from 0 to 1."""

    start: float
    length: float

    def weights(self, cells: int, pixels: int, box: bool = False) -> Floats:
        """The matrix (cells, pixels) that shrinks the span like Pillow's bilinear or box filter."""
        places = ((np.arange(pixels) + 0.5) / pixels - self.start) / self.length * cells
        step = cells / (pixels * self.length)
        away = abs(places - np.arange(cells)[:, None] - 0.5)
        weights = (0.5 - away) / step + 0.5 if box else 1 - away / max(step, 1)
        weights = weights.clip(0, 1) * ((cells / 2 - abs(places - cells / 2)) / step + 0.5).clip(
            0, 1
        )
        return np.asarray(weights / (weights.sum(1, keepdims=True) + 1e-9), np.float32)

    def shown(self, cells: int) -> Bools:
        """Which cells the new picture shows, with the margin that their filter reaches."""
        edges = np.arange(cells + 1) / cells
        reach = 0.5 / FINE_CELLS
        first, last = (edges[:-1] - reach).clip(0, 1), (edges[1:] + reach).clip(0, 1)
        starts, ends = self.start + first * self.length, self.start + last * self.length
        return np.asarray((starts > -0.003) & (ends < 1.003))


class _Frame(NamedTuple):
    """Where the earlier frame lies in the new picture. After a crop it reaches beyond it."""

    rows: _Span = _Span(0, 1)
    columns: _Span = _Span(0, 1)

    def shrink(self, planes: Floats | Pixels, cells: int, box: bool = False) -> Floats:
        height, width = planes.shape[-2:]
        across = self.columns.weights(cells, width, box).T
        return self.rows.weights(cells, height, box) @ planes @ across

    def shown(self, cells: int) -> Bools:
        return np.outer(self.rows.shown(cells), self.columns.shown(cells))


def find_edit(earlier: Signature, image: LoadedImage, same_time: bool = False) -> Edit | None:
    """The edit that leads from `earlier` to `image`, or None if that is another picture.

    `image` is decoded at `earlier.side`. With `same_time`, for equal capture times, colours may
    have changed more, and so may the tones of a nearly flat picture.
    """
    misfit, turn = _best_turn(earlier, image, same_time)
    if misfit <= 1:
        return Edit(turn, cropped=False)
    for turn, frame in _crops(earlier, image):
        if _misfit(earlier, turn.back(image.pixels), frame, same_time) <= 1:
            return Edit(turn, cropped=True)
    return None


def likeliest_edit(earlier: Signature, image: LoadedImage) -> Edit:
    """The edit that leads to `image`, which is known to be the same shot however it looks."""
    if edit := find_edit(earlier, image, same_time=True):
        return edit
    if crop := next(_crops(earlier, image), None):
        return Edit(crop[0], cropped=True)
    # Retouching leaves most edges in their places, where a crop moves nearly all.
    cells, grey = grey_cells(earlier), image.pixels @ LUMA
    likeness = {
        turn: _edges(cells) @ _edges(_Frame().shrink(turn.back(grey), len(cells)))
        for turn in _turns_that_fit(earlier, image)
    }
    best = max(likeness, key=lambda turn: float(likeness[turn]), default=NO_TURN)
    return Edit(best, cropped=bool(likeness.get(best, 0) < 0.8))


def _turns_that_fit(earlier: Signature, image: LoadedImage) -> Iterator[Turn]:
    """The turns after which the proportions are the same, but for rounding to whole pixels."""
    for turn in TURNS:
        width, height = (image.width, image.height)[:: -1 if turn % 2 else 1]
        rounding = max(width, height, earlier.width, earlier.height)
        if abs(width * earlier.height - height * earlier.width) <= rounding:
            yield turn


def _best_turn(earlier: Signature, image: LoadedImage, same_time: bool) -> tuple[float, Turn]:
    """The least misfit of the whole frame, and its turn. A symmetrical picture is not turned."""
    turned = signatures_turned_back(image, earlier)
    strict = [(difference(earlier, turned[turn]), turn) for turn in turned]
    if strict and min(strict)[0] <= 1:
        return min(strict)
    misfits = [
        (round(_misfit(earlier, turn.back(image.pixels), _Frame(), same_time), 1), turn)
        for turn in _turns_that_fit(earlier, image)
    ]
    return min(misfits, default=(np.inf, NO_TURN))


def _misfit(earlier: Signature, pixels: Pixels, frame: _Frame, same_time: bool) -> float:
    """What a change of tones leaves unexplained. At most 1 where saving again could explain it."""
    channels = np.ascontiguousarray(np.moveaxis(pixels, 2, 0))
    cells = grey_cells(earlier)
    count, box = len(cells), not earlier.detail
    curve, tint = _fit_tones(earlier, channels, frame)
    # A drawing is taken as it is, unless it has the same capture time and the same hues.
    if _is_drawing(pixels) and (not same_time or _colour_misfit(earlier, channels, frame) > 1):
        curve, tint = np.arange(256, dtype=np.float32), 0 * tint
    # A clipped level stands for any beyond it, so the earlier grey lies between two pictures.
    low = curve - max(curve[0], 0) * _MAYBE_CLIPPED[::-1]
    high = curve + max(255 - curve[-1], 0) * _MAYBE_CLIPPED
    greys = np.stack([np.tensordot(LUMA, table[channels], 1) for table in (low, high)])
    greys = (greys + np.tensordot(tint, _chroma(channels), 1)).clip(0, 255)
    off = _beyond(cells, frame.shrink(greys, count, box))
    tolerance = TOLERANCE_WITHOUT_DETAIL if box else FINE_TOLERANCE
    unknown = frame.shrink((high - low)[channels], CELLS, box=True).max(0)[frame.shown(CELLS)]
    misfits = [
        off[frame.shown(count)].max() / tolerance,
        _colour_misfit(earlier, curve[channels], frame, unknown) / (2 if same_time else 1),
        _spot_misfit(earlier, greys, frame) if earlier.detail else 0,
    ]
    return float(max(misfits))


def _fit_tones(earlier: Signature, channels: Pixels, frame: _Frame) -> tuple[Floats, Floats]:
    """The curve (256,) that leads back to the earlier levels, and each chroma's share in the grey.

    The curve acts on pixels and not on the cells' means, which are still linear in its slopes.
    """
    from scipy.optimize import lsq_linear

    cells = grey_cells(earlier)
    clipped = (_MAYBE_CLIPPED + _MAYBE_CLIPPED[::-1])[channels]
    greys = [np.tensordot(LUMA, ramp[channels], 1) for ramp in _RAMPS]
    planes = np.stack([*greys, *_chroma(channels), np.tensordot(LUMA, clipped, 1)])
    shown = frame.shown(len(cells))
    *terms, share_clipped = frame.shrink(planes, len(cells), not earlier.detail)[:, shown]
    trust = 1 / (1 + 30 * share_clipped)
    design = np.column_stack([*terms, np.ones_like(trust)]) * trust[:, None]
    # Where the picture has few levels, the curve goes straight on, and so cannot hide a bird.
    ramps, unknowns = len(_RAMPS), np.eye(design.shape[1])
    bends = _STIFFNESS * np.diff(unknowns[:ramps], axis=0)
    unchanged = np.r_[np.ones(ramps), 0, 0, 0, 0]
    fitted = lsq_linear(
        np.vstack([design, bends, unknowns[:-1]]),
        np.r_[cells[shown] * trust, bends @ unchanged, unchanged[:-1]],
        ([1 / _STEEPEST] * ramps + [-0.5] * 3 + [-128], [_STEEPEST] * ramps + [0.5] * 3 + [128]),
        "bvls",
    ).x.astype(np.float32)
    return fitted[:ramps] @ _RAMPS + fitted[-1], fitted[ramps:-1]


def _colour_misfit(
    earlier: Signature, channels: Floats | Pixels, frame: _Frame, unknown: Floats | float = 0
) -> float:
    """What a change of saturation and of white balance leaves unexplained in the miniature.

    `unknown` is how many levels clipping may have hidden in each cell that is shown.
    """
    from scipy.optimize import lsq_linear

    shown = frame.shown(CELLS)
    before = miniature_of(earlier)[shown].T.astype(np.float32)
    now = _chroma(frame.shrink(channels, CELLS, box=True)[:, shown])
    casts = [_chroma(np.outer(primary, LUMA @ before)) for primary in np.eye(3)]
    design = np.stack([_chroma(before), *casts]).reshape(4, -1).T
    fitted = lsq_linear(design, now.ravel(), ([0, -0.3, -0.3, -0.3], [3, 0.3, 0.3, 0.3]), "bvls")
    allowed = COLOUR_TOLERANCE + _SHARE_OF_CHROMA * np.ptp(now, axis=0) + unknown
    return float((abs(fitted.fun.reshape(3, -1)) / allowed).max())


def _spot_misfit(earlier: Signature, greys: Floats, frame: _Frame) -> float:
    """How far the tiles' darkest and lightest spots are off, at the sharpness that fits best."""
    from scipy.ndimage import gaussian_filter

    before, shown = spots_of(earlier), frame.shown(TILES)
    count = spots_a_tile(min(earlier.width, earlier.height))
    spots = frame.shrink(greys, TILES * count)
    crisp = spots - gaussian_filter(spots, (0, 1, 1))
    misfits = []
    for sharpening in (-0.6, -0.3, 0, 0.3, 0.6, 1, 1.5):
        tiles = (spots + sharpening * crisp).clip(0, 255).reshape(2, TILES, count, TILES, count)
        now = np.stack([tiles.min((2, 4)), tiles.max((2, 4))], axis=1)
        off = _beyond(before, now) / spot_tolerances(before)
        misfits.append(off[:, shown].max())
    return float(min(misfits))


def _crops(earlier: Signature, image: LoadedImage) -> Iterator[tuple[Turn, _Frame]]:
    """The likeliest ways in which either picture is a part of the other, best first."""
    if not earlier.detail:
        return
    cells, grey = grey_cells(earlier), image.pixels @ LUMA
    found = [
        (score, turn, frame)
        for turn in TURNS
        for score, frame in _search(cells, (earlier.height, earlier.width), turn.back(grey))
    ]
    # Sky and plain walls match anywhere. Only corners tie a part to one place.
    corners = abs(np.diff(np.diff(cells, axis=0), axis=1)) > _CORNER
    for _, turn, rough in sorted(found, reverse=True)[:_CROPS_TRIED]:
        frame = _refine(cells, turn.back(grey), rough)
        ends = np.array([(-span.start, span.start + span.length - 1) for span in frame])
        is_nested = ends.min() > -_SHAKE or ends.max() < _SHAKE
        is_shake = abs(ends.sum(1)).max() < _SHAKE and turn in _turns_that_fit(earlier, image)
        if is_shake:
            return
        is_tied = corners[frame.shown(FINE_CELLS)[1:, 1:]].sum() >= _FEWEST_CORNERS
        if is_nested and is_tied and frame.shown(CELLS).any():
            yield turn, frame


def _search(cells: Floats, shape: tuple[int, int], grey: Floats) -> Iterator[tuple[float, _Frame]]:
    """For each scale, the best normalised cross-correlation of one picture inside the other."""
    from skimage.feature import match_template

    sizes = np.array([shape, grey.shape])
    pictures = Image.fromarray(cells), Image.fromarray(np.ascontiguousarray(grey)).reduce(2)
    for outer, inner in ((0, 1), (1, 0)):
        size = np.ceil(sizes[outer] * _SEARCH_SIDE / np.sqrt(sizes[outer].prod())).astype(int)
        whole = _resized(pictures[outer], size)
        shares = sizes[inner] / sizes[outer]
        for scale in _CROP_SCALES:
            extent = size * shares / shares.max() * scale
            if extent.min() < _SEARCH_SIDE / 6:
                break
            scores = match_template(whole, _resized(pictures[inner], extent))
            middle = np.unravel_index(scores.argmax(), scores.shape) + extent.round() / 2
            start, length = (middle - extent / 2) / size, extent / size
            if outer == 0:
                start, length = -start / length, 1 / length
            yield scores.max(), _Frame(*map(_Span, start, length))


def _refine(cells: Floats, grey: Floats, rough: _Frame) -> _Frame:
    """The frame, moved and scaled by fractions of a cell until the cells agree best."""
    from scipy.optimize import least_squares

    shown = rough.shown(FINE_CELLS)
    powers = np.stack([(grey / 255) ** power for power in range(4)])

    def moved(change: Floats) -> _Frame:
        starts, lengths = np.array(rough).T
        return _Frame(*map(_Span, starts + change[:2] - 1, lengths * change[2]))

    def residuals(change: Floats) -> Floats:
        terms = moved(change).shrink(powers, FINE_CELLS)[:, shown].T.astype(float)
        return np.asarray(terms @ np.linalg.lstsq(terms, cells[shown])[0] - cells[shown])

    return moved(
        least_squares(
            residuals, np.ones(3), bounds=(0.8, 1.2), diff_step=1e-3, max_nfev=12, xtol=1e-4
        ).x
    )


def _is_drawing(pixels: Pixels) -> bool:
    """Whether a few flat tones fill the picture. Some curve leads from those to any others."""
    counts = np.bincount((pixels @ LUMA).astype(int).ravel() // 2)
    return bool(np.sort(counts)[-5:].sum() > 0.9 * counts.sum())


def _chroma(channels: Floats | Pixels) -> Floats:
    return np.asarray(channels - np.tensordot(LUMA, channels, 1))


def _beyond(values: Floats, bounds: Floats) -> Floats:
    """How far each value lies outside its lower and upper bound."""
    return np.asarray(abs(values - values.clip(*bounds)))


def _resized(picture: Image.Image, shape: Floats) -> Floats:
    return np.asarray(picture.resize((round(shape[1]), round(shape[0])), Image.Resampling.BILINEAR))


def _edges(cells: Floats) -> Floats:
    """The gradients, as a vector of length 1."""
    gradients = np.ravel(np.gradient(cells))
    return np.asarray(gradients / (np.linalg.norm(gradients) + 1e-9))
