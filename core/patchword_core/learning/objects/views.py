"""What a detector learns from: a photo's known objects, and views of the photo with their targets.

The backbone is frozen, so the way to more examples is to show it turned and rescaled crops.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageEnhance

from patchword_core.arrays import Bools, Floats, Ints, Pixels
from patchword_core.learning.objects.boxes import areas, centres, sizes

# A patch has this many cells each way that may hold an object's centre, and this many of a mask.
CELLS = 2
MASK_CELLS = 4
# A crop's side, in patches, unless that is most of the photo.
_CROP = 20
_MOST_ZOOM = 1.5
_MOST_STRETCH = 1.15
_MOST_TINT = 1.3
# An object with less of its box in a crop is neither an object there nor background.
_LEAST_SHOWN = 0.5
# The deviation of the bump at an object's centre: a share of its size, within limits in patches.
_SPREAD = 0.16
_SPREAD_LIMITS = (0.25, 1.2)
UNKNOWN = -1
# An object's mask is stretched over its box, with this many cells each way.
MASK_SIDE = 28
# In learning again, at least this share of the objects that are drawn come from new views.
_NEW_SHARE = 0.3


@dataclass(frozen=True, eq=False)
class Truth:
    """A photo's known objects. `boxes` (N, 4) run from 0 to 1 across it.

    `masks` are (N, MASK_SIDE, MASK_SIDE), and `shaped` (N) is false for a plain box.
    `empty` is a map of the photo, at any size, that is true where no other object can be.
    """

    words: Ints
    boxes: Floats
    masks: Bools
    shaped: Bools
    empty: Bools
    finished: bool

    @property
    def sides(self) -> Floats:
        """The root of each box's share of the photo."""
        return np.sqrt(areas(self.boxes))

    def checksum(self, words: Ints) -> int:
        """A number that changes with the truth, given each word's number in the vocabulary."""
        parts = words[self.words], self.boxes, self.masks, self.empty
        return zlib.crc32(b"".join(part.tobytes() for part in parts))

    def take(self, rows: Bools) -> "Truth":
        words, boxes, masks = self.words[rows], self.boxes[rows], self.masks[rows]
        return Truth(words, boxes, masks, self.shaped[rows], self.empty, self.finished)


@dataclass(frozen=True)
class Crop:
    """A `box` of a photo, from 0 to 1, that is mirrored, transposed and tinted, in that order."""

    box: tuple[float, float, float, float] = (0.0, 0.0, 1.0, 1.0)
    mirrored: tuple[bool, bool] = (False, False)
    transposed: bool = False
    tints: tuple[float, float, float] = (1.0, 1.0, 1.0)

    def pixels(self, photo: Image.Image, side: int) -> Pixels:
        box = np.multiply(self.box, photo.size * 2).tolist()
        image = photo.resize((side, side), Image.Resampling.BICUBIC, box)
        kinds = ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color
        for kind, factor in zip(kinds, self.tints, strict=True):
            image = kind(image).enhance(factor)
        return np.ascontiguousarray(self.turned(np.asarray(image)))

    def turned(self, image: NDArray[Any]) -> NDArray[Any]:
        across, down = (-1 if mirrored else 1 for mirrored in self.mirrored)
        return image[::down, ::across].swapaxes(0, int(self.transposed))

    def boxes(self, boxes: Floats) -> Floats:
        """Boxes of the photo, from 0 to 1 across the crop."""
        first, last = np.reshape(self.box, (2, 2))
        corners = (boxes.reshape(-1, 2, 2) - first) / (last - first)
        corners = np.sort(np.where(self.mirrored, 1 - corners, corners), axis=1)
        return (corners[..., ::-1] if self.transposed else corners).reshape(-1, 4)

    def sampled(self, image: Bools, shape: tuple[int, int]) -> Bools:
        """A map of the photo, as the crop shows it on a grid of `shape`."""
        left, top, right, bottom = self.box
        rows = _cells(top, bottom, shape[0], image.shape[0])
        return self.turned(image[rows][:, _cells(left, right, shape[1], image.shape[1])])


class Targets(NamedTuple):
    """What the first stage should give for a grid. Each is (rows, columns, …).

    `heat` (CELLS²) is 1 at an object's centre, and is not learned where it is UNKNOWN. Around a
    centre, `shares` sum to 1, `geometry` (CELLS², 4) is the offset to it and the log of the size in
    patches, and `words` is its word. `mask` (MASK_CELLS²) is 1, 0 or UNKNOWN.
    """

    heat: Floats
    shares: Floats
    geometry: Floats
    words: Ints
    mask: Ints


@dataclass(frozen=True, eq=False)
class View:
    """A grid of `tokens`, with the `words` of its objects and their `boxes`, in patches.

    One that is not new has been learned before, and is only rehearsed.
    """

    tokens: Floats
    words: Ints
    boxes: Floats
    targets: Targets
    is_new: bool

    @property
    def shape(self) -> Ints:
        return np.array(self.tokens.shape[:2])

    def is_known(self, points: Floats) -> Bools:
        """Whether it is known if an object lies at each (x, y) point."""
        rows, columns = points[:, ::-1].astype(int).clip(0, self.shape - 1).T
        return np.asarray((self.targets.heat[rows, columns] != UNKNOWN).all(axis=1))


def object_chances(views: Sequence[View]) -> Floats:
    """How often to train on each of the views' objects. Rare words and new views are favoured."""
    words = np.concatenate([view.words for view in views])
    is_new = np.repeat([view.is_new for view in views], [len(view.words) for view in views])
    weights = np.bincount(words)[words] ** -0.5
    if 0 < (share := weights[is_new].sum() / weights.sum()) < _NEW_SHARE:
        weights *= np.where(is_new, _NEW_SHARE / share, (1 - _NEW_SHARE) / (1 - share))
    return np.asarray(weights / weights.sum())


def crop_side(shape: tuple[int, int]) -> int:
    """The patches across a crop of a photo whose grid has `shape`. It leaves room to zoom out."""
    return min(_CROP, max(_CROP // 2, round(0.75 * min(shape))))


def random_crops(truth: Truth, shape: tuple[int, int], count: int, seed: int) -> list[Crop]:
    """Crops of a photo whose grid has `shape`, with each word in turn. More begin with the same."""
    rng, words, crops = np.random.default_rng(seed), np.unique(truth.words), []
    for number in range(count):
        zoom, stretch = _MOST_ZOOM ** rng.uniform(-1, 1), _MOST_STRETCH ** rng.uniform(-1, 1)
        size = zoom * crop_side(shape) / np.array(shape[::-1]) * (stretch, 1 / stretch)
        size /= max(1, size.max())
        middle = rng.random(2)
        if len(words):
            shown = rng.choice(truth.boxes[truth.words == words[number % len(words)]])
            middle = centres(shown) + (middle - 0.5) * (size - sizes(shown)).clip(0)
        first = (middle - size / 2).clip(0, 1 - size)
        across, down, transposed = (rng.random(3) < 0.5).tolist()
        box = tuple(np.concatenate([first, (first + size).clip(0, 1)]).tolist())
        tints = tuple((_MOST_TINT ** rng.uniform(-1, 1, 3)).tolist())
        crops.append(Crop(box, (across, down), transposed, tints))
    return crops


def view_of(tokens: Floats, truth: Truth, crop: Crop, is_new: bool = True) -> View:
    """The view of a crop, whose grid of `tokens` the backbone gave."""
    rows, columns = tokens.shape[:2]
    shape, extent = (rows * CELLS, columns * CELLS), np.array([columns, rows] * 2)
    whole = crop.boxes(truth.boxes) * extent
    boxes = whole.clip(0, extent)
    shown = areas(boxes) / areas(whole)
    kept, known = shown >= _LEAST_SHOWN, crop.sampled(truth.empty, shape).copy()
    for box in boxes[kept]:
        known[_window(box, CELLS)] = True
    for box in boxes[(shown > 0) & ~kept]:
        known[_window(box, CELLS)] = False

    heat, shares = np.zeros((2, *shape), np.float32)
    geometry, words = np.zeros((*shape, 4), np.float32), np.zeros(shape, np.int16)
    mask = np.full((rows * MASK_CELLS, columns * MASK_CELLS), UNKNOWN, np.int8)
    for number in np.flatnonzero(kept):
        box = boxes[number]
        window = _window(box, CELLS)
        offsets = centres(box) - (np.moveaxis(np.mgrid[window][::-1], 0, 2) + 0.5) / CELLS
        spread = (_SPREAD * sizes(box)).clip(*_SPREAD_LIMITS)
        distances = ((offsets / spread) ** 2).sum(axis=2)
        bump = np.exp((distances.min() - distances) / 2)
        own, core = bump > heat[window], np.where(bump > 0.2, bump, 0)
        heat[window][own], shares[window][own] = bump[own], core[own] / core.sum()
        geometry[window][own, :2], geometry[window][own, 2:] = offsets[own], np.log(sizes(box))
        words[window][own] = truth.words[number]
        if truth.shaped[number]:
            _draw(mask, crop.turned(truth.masks[number]), whole[number], box)
    heat[~known & (shares == 0)] = UNKNOWN
    cells = (_by_patch(each, CELLS) for each in (heat, shares, geometry, words))
    targets = Targets._make((*cells, _by_patch(mask, MASK_CELLS)))
    return View(tokens, truth.words[kept], boxes[kept], targets, is_new)


def as_map(patches: Floats, factor: int) -> Floats:
    """(rows, columns, factor², …) as a map (rows × factor, columns × factor, …)."""
    (rows, columns), rest = patches.shape[:2], patches.shape[3:]
    split = patches.reshape(rows, columns, factor, factor, *rest).swapaxes(1, 2)
    return split.reshape(rows * factor, columns * factor, *rest)


def _by_patch(fine: NDArray[Any], factor: int) -> NDArray[Any]:
    """The inverse of `as_map`."""
    rows, columns, rest = fine.shape[0] // factor, fine.shape[1] // factor, fine.shape[2:]
    split = fine.reshape(rows, factor, columns, factor, *rest).swapaxes(1, 2)
    return split.reshape(rows, columns, factor**2, *rest)


def _draw(mask: Ints, stretched: Bools, whole: Floats, shown: Floats) -> None:
    """Draw an object's mask, which fills the box `whole`, within the part that is `shown`."""
    window = _window(shown, MASK_CELLS)
    down, across = (
        ((np.r_[span] + 0.5) / MASK_CELLS - start) / length * len(stretched)
        for span, start, length in zip(window, whole[1::-1], sizes(whole)[::-1], strict=True)
    )
    last = len(stretched) - 1
    inside = stretched[down.astype(int).clip(0, last)][:, across.astype(int).clip(0, last)]
    mask[window] = np.maximum(mask[window], inside)


def _window(box: Floats, factor: int) -> tuple[slice, slice]:
    """The cells that a box in patches touches, with `factor` of them to a patch."""
    (left, top), (right, bottom) = np.floor(box[:2] * factor), np.ceil(box[2:] * factor)
    return np.s_[int(top) : int(bottom), int(left) : int(right)]


def _cells(start: float, stop: float, count: int, length: int) -> Ints:
    return ((start + (stop - start) * (np.arange(count) + 0.5) / count) * length).astype(np.intp)
