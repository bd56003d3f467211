"""Parts of a photo, and what the user or a file says that they show."""

import hashlib
import zlib
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.vocabulary.spelling import word_key

# segment: a model's segment or region, named as it stood. drawn: exact. box: the thing is
# somewhere inside. answer: one patch of a question. rest: whatever no other outline covers.
# others: denies its word to whatever is not outlined with it, and says nothing of other words.
OutlineKind = Literal["segment", "drawn", "box", "answer", "rest", "others"]
# In masks and shapes, this label means "none of the words".
BACKGROUND_LABEL = "background"
# What follows the user's own word of that spelling, in a label.
_AS_WORD = " (word)"
NO_OUTLINE = -1

Window = tuple[slice, slice]
# Each is (x, y).
Points = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Area:
    """Some cells of a grid that covers the upright photo, at the photo's full size or any other.

    `shape` is the grid's (rows, columns). Only `box`, (top, left, rows, columns), is stored, as
    compressed bits, so that a small thing in a large photo costs little.

    An area that was given as one polygon keeps its `corners`, and one that was given with a box
    keeps that box's two opposite corners as its `bounds`. Areas made from it have neither.
    """

    shape: tuple[int, int]
    box: tuple[int, int, int, int]
    bits: bytes
    corners: Points = field(default=(), compare=False)
    bounds: Points = field(default=(), compare=False)

    @classmethod
    def of(
        cls, mask: Bools, shape: tuple[int, int] | None = None, corner: tuple[int, int] = (0, 0)
    ) -> "Area":
        """The area of `mask`: a whole grid, or part of one of `shape` from (top, left) `corner`."""
        rows, columns = (np.flatnonzero(mask.any(axis=axis)).tolist() for axis in (1, 0))
        top, left = (rows[0], columns[0]) if rows else (0, 0)
        inside = mask[top : rows[-1] + 1, left : columns[-1] + 1] if rows else mask[:0, :0]
        return cls(
            shape or (mask.shape[0], mask.shape[1]),
            (corner[0] + top, corner[1] + left, inside.shape[0], inside.shape[1]),
            zlib.compress(np.packbits(inside).tobytes(), 1),
        )

    def __bool__(self) -> bool:
        return self.box[2] > 0

    @property
    def centre(self) -> Floats:
        """The middle of the box, as (y, x) from 0 to 1 across the photo."""
        top, left, rows, columns = self.box
        return np.divide([top + rows / 2, left + columns / 2], self.shape, dtype=float)

    def box_on(self, shape: tuple[int, int]) -> tuple[float, float, float, float]:
        """The area's (x, y, width, height) on a grid of `shape`, from any `bounds` it has."""
        top, left, rows, columns = self.box
        xs, ys = zip(*(self.bounds or ((left, top), (left + columns, top + rows))), strict=True)
        down, across = shape[0] / self.shape[0], shape[1] / self.shape[1]
        x, y = min(xs) * across, min(ys) * down
        return x, y, max(xs) * across - x, max(ys) * down - y

    def on(self, shape: tuple[int, int]) -> "Area":
        """The area on another grid, where it has at least one cell."""
        if shape == self.shape:
            return self
        window, inside = self.cells(shape)
        area = Area.of(inside, shape, (window[0].start, window[1].start))
        down, across = shape[0] / self.shape[0], shape[1] / self.shape[1]
        corners, bounds = (
            tuple((x * across, y * down) for x, y in points)
            for points in (self.corners, self.bounds)
        )
        return replace(area, corners=corners, bounds=bounds)

    def turned(self, turn: int) -> "Area":
        """The area after 0 to 3 quarter turns to the left, or 4 to 7 for a mirroring and those."""
        if not turn:
            return self
        (height, width), (top, left, rows, columns) = self.shape, self.box
        inside, points = self.window(self.shape)[1], [*self.corners, *self.bounds]
        if turn > 3:
            left, inside = width - left - columns, inside[:, ::-1]
            points = [(width - x, y) for x, y in points]
        for _ in range(turn % 4):
            top, left, points = width - left - columns, top, [(y, width - x) for x, y in points]
            height, width, rows, columns = width, height, columns, rows
        area = Area.of(np.rot90(inside, turn), (height, width), (top, left))
        count = len(self.corners)
        return replace(area, corners=tuple(points[:count]), bounds=tuple(points[count:]))

    def mask(self, shape: tuple[int, int] | None = None) -> Bools:
        """The whole grid, at its own size or at `shape`."""
        mask = np.zeros(shape or self.shape, bool)
        window, inside = self.window(shape or self.shape)
        mask[window] = inside
        return mask

    def window(self, shape: tuple[int, int]) -> tuple[Window, Bools]:
        """Where the box lies on a grid of `shape`, and which cells there have their centres in."""
        top, left, rows, columns = self.box
        bits = np.frombuffer(zlib.decompress(self.bits), np.uint8)
        inside = np.unpackbits(bits, count=rows * columns).reshape(rows, columns).view(bool)
        if shape == self.shape:
            return np.s_[top : top + rows, left : left + columns], inside
        down, from_rows = _span(top, rows, nearest_cells(self.shape[0], shape[0]))
        across, from_columns = _span(left, columns, nearest_cells(self.shape[1], shape[1]))
        return (down, across), inside[from_rows][:, from_columns]

    def cells(self, shape: tuple[int, int]) -> tuple[Window, Bools]:
        """The area's `window`, with at least one cell even if it falls between their centres."""
        window, inside = self.window(shape)
        if inside.any():
            return window, inside
        row, column = (self.centre * shape).astype(int).tolist()
        return np.s_[row : row + 1, column : column + 1], np.ones((1, 1), bool)

    def sampled(self, down: Floats, across: Floats) -> tuple[Window, Bools]:
        """The area's `window` on the points where rows and columns cross. Both rise from 0 to 1."""
        top, left, rows, columns = self.box
        ys, from_rows = _span(top, rows, (down * self.shape[0]).astype(int))
        xs, from_columns = _span(left, columns, (across * self.shape[1]).astype(int))
        return (ys, xs), self.window(self.shape)[1][from_rows][:, from_columns]


@dataclass(frozen=True)
class Outline:
    """One object or stretch of a photo, and its word. It says nothing of the photo's other pixels.

    A `word` of None is the background. `denied` turns it round: the area does not show the word.
    `id` is the catalog's, and 0 for an outline that is not stored there. `made` is the step at
    which it was made. Its `source` is the user, or a file of shapes among the captions. `image` is
    the version of the photo that the area is upright for, or 0 for the present one.

    A `crowd` is no single object: it has many things that are not told apart, or is some stuff.
    """

    word: str | None
    area: Area
    kind: OutlineKind = "drawn"
    denied: bool = False
    id: int = 0
    made: float = 0.0
    source: Literal["user", "caption"] = field(default="user", compare=False)
    image: int = field(default=0, compare=False)
    crowd: bool = False

    @property
    def is_object(self) -> bool:
        """Whether it shows one thing of its word, which counts as one."""
        return self.kind in ("drawn", "box") and bool(self.word) and not (self.denied or self.crowd)


@dataclass(frozen=True)
class ShapeSource:
    """One photo's shapes in a file, which are drawn only when they are wanted.

    `outlines` takes the upright photo's width and height, and may raise `UnreadableFile`.
    It leaves out a model's guesses. `guesses` gives those, for a file in which they are corrected.
    A data set's file has every object of its `classes` in the photo.
    """

    path: Path
    outlines: Callable[[int, int], list[Outline]]
    guesses: Callable[[int, int], list[Outline]] | None = None
    classes: Collection[str] = ()

    def finishing(self, words: Collection[str], name: Callable[[str], str]) -> "ShapeSource":
        """The source with the outlines that say how far it finishes its photo.

        `words` are the keys of the folder's words, and `name` gives what the folder calls a class.
        """

        def outlines(width: int, height: int) -> list[Outline]:
            is_whole = {word_key(name(word)) for word in self.classes}.issuperset(words)
            marks = [FINISHED] if is_whole else map(no_others, sorted(self.classes))
            return [*self.outlines(width, height), *marks]

        return replace(self, outlines=outlines) if self.classes else self


# Marks a photo as finished: whatever has no other outline is background.
FINISHED = Outline(None, Area.of(np.ones((1, 1), bool)), "rest")


def no_others(word: str) -> Outline:
    """Marks a photo as finished for one word: it has none but those that are outlined."""
    return Outline(word, FINISHED.area, "others", denied=True)


def is_finished(outlines: Iterable[Outline], word: str) -> bool:
    """Whether a photo's outlines hold all that it shows of a word. If not, the rest is unknown."""
    return any(
        each.kind == "rest"
        or (each.kind == "others" and word_key(each.word or "") == word_key(word))
        for each in outlines
    )


def word_or_background(label: str) -> str | None:
    """The word that a label in a mask or a shape stands for. labelme writes _background_."""
    word = label.removesuffix(_AS_WORD)
    if word.casefold().strip("_") != BACKGROUND_LABEL:
        return label
    return None if word == label else word


def label_of(word: str) -> str:
    """The label that stands for a word in a mask or a shape."""
    return word if word_or_background(word) else word + _AS_WORD


def shape_key(shape: Outline) -> str:
    """What a file's shape is known by in the catalog and in work files, so it must never change."""
    return f"{area_key(shape.area)} {word_key(shape.word or '')}"


def area_key(area: Area) -> str:
    cells = repr((*map(int, area.shape), *map(int, area.box))).encode() + zlib.decompress(area.bits)
    return hashlib.sha256(cells).hexdigest()[:16]


def filled_polygon(ring: Floats, shape: tuple[int, int]) -> Bools:
    """The cells whose centres are inside a ring of (y, x) points, by the even-odd rule.

    Pillow would add the cells that the ring touches, and scikit-image tests every cell in turn.
    """
    start, end = ring, np.roll(ring, -1, axis=0)
    first, last = np.ceil(np.sort([start[:, 0], end[:, 0]], axis=0) - 0.5).clip(0, shape[0])
    heights = (last - first).astype(np.intp)
    edges = np.repeat(np.arange(len(ring)), heights)
    rows = first[edges] + np.arange(len(edges)) - (np.cumsum(heights) - heights)[edges]
    (y, x), (down, across) = start[edges].T, (end - start)[edges].T
    columns = np.ceil(x + (rows + 0.5 - y) * across / down - 0.5).clip(0, shape[1])
    crossings = np.zeros((shape[0], shape[1] + 1), bool)
    np.logical_xor.at(crossings, (rows.astype(np.intp), columns.astype(np.intp)), True)
    return np.logical_xor.accumulate(crossings, axis=1)[:, :-1]


def stacked(outlines: Sequence[Outline]) -> list[int]:
    """The outlines' positions from bottom to top. A later one lies on an earlier one.

    A named segment is coarse, and so never lies on the exact edge of what was drawn. Nor does
    the box of a rejected object, which says nothing of its neighbours.
    """
    depths = {"others": 0, "rest": 1, "segment": 2}

    def depth(number: int) -> int:
        outline = outlines[number]
        return depths.get(outline.kind, 3 if outline.kind == "box" and outline.denied else 4)

    return sorted(range(len(outlines)), key=depth)


def outline_map(outlines: Sequence[Outline], shape: tuple[int, int]) -> Ints:
    """The position of the topmost outline at each cell of a grid, or NO_OUTLINE."""
    numbers = np.full(shape, NO_OUTLINE, np.min_scalar_type(-len(outlines) - 1))
    for number in stacked(outlines):
        window, inside = outlines[number].area.window(shape)
        numbers[window][inside] = number
    return numbers


def nearest_cells(old: int, new: int) -> Ints:
    """For each of `new` cells along a side, the one of `old` cells that holds its centre."""
    return (2 * np.arange(new) + 1) * old // (2 * new)


def resized(labels: Ints, shape: tuple[int, int]) -> Ints:
    """A map of labels at another size, by nearest neighbour."""
    if labels.shape == shape:
        return labels
    rows, columns = map(nearest_cells, labels.shape, shape)
    return np.asarray(labels[rows][:, columns])


def fitted(shape: tuple[int, int], side: int) -> tuple[int, int]:
    """The shape, shrunk if need be until its longer side is at most `side`."""
    scale = min(1, side / max(shape))
    return max(1, round(shape[0] * scale)), max(1, round(shape[1] * scale))


def _span(start: int, length: int, cells: Ints) -> tuple[slice, Ints]:
    first, end = np.searchsorted(cells, [start, start + length]).tolist()
    return slice(first, end), cells[first:end] - start
