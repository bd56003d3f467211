"""Points drawn from outlines, each with its token: what a patch classifier learns from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.patches.tokens import quantised, tokens_at
from patchword_core.outlines.geometry.outline import NO_OUTLINE, Outline, fitted, outline_map

MOST_OUTLINED_PHOTOS = 1000
_ALL_POINTS = 30_000
_MOST_A_PHOTO = 2000
_CELLS_A_PATCH = 8
_MOST_POINTS_A_PATCH = 8
# Small outlines get more points than their area would give them; weights make up for it.
_LEVELLING = 0.7
# Only the middle of a box is likely to be the thing: an ellipse with this much of its sides.
_BOX_MIDDLE = 0.75


@dataclass(frozen=True, eq=False)
class LabelledPoints:
    """M labelled points, with `tokens` (M, D). Every other field is (M).

    `words` are positions in the vocabulary, or BACKGROUND, and a `denied` point is not its word.
    `shares` is the part of its photo that a point stands for, `photos` that photo's
    fingerprint, and `scenes` is equal for photos that are held out together. A point is `decided`
    if it comes from the catalog and not from a file, `answered` if from a question, and `exact` if
    its outline is fit to measure a model by.
    """

    tokens: Ints
    words: Ints
    denied: Bools
    shares: Floats
    photos: Ints
    scenes: Ints
    decided: Bools
    answered: Bools
    exact: Bools

    def __len__(self) -> int:
        return len(self.words)

    def take(self, rows: Ints | Bools) -> "LabelledPoints":
        return LabelledPoints(*(getattr(self, field.name)[rows] for field in fields(self)))

    @classmethod
    def join(cls, parts: Sequence["LabelledPoints"], width: int) -> "LabelledPoints":
        """All the parts' points, with photos in order of fingerprint. `width` is the tokens'."""
        parts = parts or [sample_points(np.zeros((1, 1, width)), (), lambda _: 0, 0, 0)]
        names = [field.name for field in fields(cls)]
        points = cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))
        return points.take(np.argsort(points.photos, kind="stable"))


def points_a_photo(photos: int) -> int:
    return min(_MOST_A_PHOTO, _ALL_POINTS // max(photos, 1))


def sample_points(
    grid: Floats,
    outlines: Sequence[Outline],
    number_of: Callable[[str | None], int],
    photo: int,
    count: int,
) -> LabelledPoints:
    """About `count` points from one photo's outlines, and one for each of its answers."""
    shown = [outline for outline in outlines if outline.kind != "answer"]
    answers = [outline for outline in outlines if outline.kind == "answer"]
    shape = fitted((grid.shape[0] * _CELLS_A_PATCH, grid.shape[1] * _CELLS_A_PATCH), 4096)
    places, sources, shares = _draw(shown, shape, count, np.random.default_rng(photo))
    places = np.vstack([places, *(answer.area.centre for answer in answers)])
    sources = np.concatenate([sources, len(shown) + np.arange(len(answers))])
    ordered = [*shown, *answers]
    # Among boxes, only the background's points would be scored.
    has_boxes = any(each.kind == "box" and not each.denied for each in shown)
    return LabelledPoints(
        tokens=quantised(tokens_at(grid, places)),
        words=np.array([number_of(each.word) for each in ordered], np.int32)[sources],
        denied=np.array([each.denied for each in ordered], bool)[sources],
        shares=np.concatenate([shares, np.zeros(len(answers))]).astype(np.float32),
        photos=np.full(len(sources), photo, np.int64),
        scenes=np.full(len(sources), photo, np.int64),
        decided=np.array([each.id > 0 for each in ordered], bool)[sources],
        answered=sources >= len(shown),
        exact=np.array([_is_exact(each) and not has_boxes for each in ordered], bool)[sources],
    )


def _draw(
    outlines: Sequence[Outline], shape: tuple[int, int], count: int, rng: np.random.Generator
) -> tuple[Floats, Ints, Floats]:
    """Each point's (y, x) from 0 to 1, its outline's position, and its share of the photo."""
    numbers = outline_map(outlines, shape)
    for number, outline in enumerate(outlines):
        if outline.kind == "box":
            box = numbers[outline.area.window(shape)[0]]
            down, across = (((np.arange(n) + 0.5) * 2 / n - 1) ** 2 for n in box.shape)
            box[(down[:, None] + across > _BOX_MIDDLE**2) & (box == number)] = NO_OUTLINE
    cells = np.flatnonzero(numbers != NO_OUTLINE)
    owners = numbers.ravel()[cells].astype(np.intp)
    if not len(cells):
        return np.zeros((0, 2)), owners, np.zeros(0)
    words = np.unique([str(each.word) for each in outlines], return_inverse=True)[1][owners]
    chances = np.bincount(words)[words] ** -_LEVELLING
    chances /= chances.sum()
    drawn_count = min(count, -(-len(cells) * _MOST_POINTS_A_PATCH // _CELLS_A_PATCH**2))
    # Even steps through the cells, word by word, spread the points better than chance does.
    order = np.argsort(words, kind="stable")
    steps = (np.arange(drawn_count) + rng.random(drawn_count)) / drawn_count
    drawn = order[np.searchsorted(np.cumsum(chances[order])[:-1], steps)]
    places = (np.column_stack(np.divmod(cells[drawn], shape[1])) + 0.5) / shape
    return places, owners[drawn], 1 / (chances[drawn] * drawn_count * numbers.size)


def _is_exact(outline: Outline) -> bool:
    return outline.kind not in ("box", "answer") and not outline.denied
