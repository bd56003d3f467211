"""A photo's objects: the user's, and those of a model's that the user has left standing."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
from PIL import Image

from patchword_core.arrays import Bools, Floats
from patchword_core.outlines.geometry import areas
from patchword_core.outlines.geometry.outline import Area, Outline, is_finished
from patchword_core.predictions import Objects
from patchword_core.vocabulary.spelling import word_key

# Boxes of two words are of one thing only from this IoU, since a rider's is much like the horse's.
_SAME_UNDER_ANOTHER_WORD = 0.7
# A guess gives way to a crowd, a stretch of background or an erasure that covers this much of it.
_COVERED = 0.5


@dataclass(frozen=True)
class PhotoObject:
    """One thing in a photo. It may overlap others, or lie within one.

    `box` is (x, y, width, height) in pixels of the upright photo, whose `frame` is (rows, columns).
    The user's object has its `outline`, and a model's has a `mask` that is stretched over the box.
    """

    word: str
    score: float
    box: tuple[float, float, float, float]
    frame: tuple[int, int]
    outline: Outline | None = field(default=None, repr=False)
    mask: Bools | None = field(default=None, repr=False, compare=False)

    @property
    def source(self) -> Literal["user", "caption", "model"]:
        return self.outline.source if self.outline else "model"

    @property
    def is_guess(self) -> bool:
        return self.outline is None

    @property
    def is_box(self) -> bool:
        """Whether nothing is known of its shape but the box."""
        return self.outline.kind == "box" if self.outline else bool(np.all(self.mask))

    @cached_property
    def area(self) -> Area:
        """Its pixels, on the grid of `frame`."""
        if self.outline:
            return self.outline.area.on(self.frame)
        left, top, width, height = self.box
        box = areas.box_area(left, top, left + width, top + height, self.frame)
        if self.mask is None or self.is_box or not box:
            return box
        coarse = Image.fromarray(self.mask.astype(np.float32))
        inside = np.asarray(coarse.resize(box.box[:1:-1], Image.Resampling.BICUBIC)) >= 0.5
        return replace(Area.of(inside, self.frame, box.box[:2]), bounds=box.bounds) or box

    @cached_property
    def corners(self) -> Floats:
        """The (x, y) corners to edit it by: a box's four, a polygon's own, or its traced edge."""
        from patchword_core.formats.writing import corners_of

        return corners_of(self.area, self.is_box, tolerance=1.0)


def own_objects(outlines: Sequence[Outline], frame: tuple[int, int]) -> list[PhotoObject]:
    return [
        PhotoObject(each.word, 1.0, each.area.box_on(frame), frame, each)
        for each in outlines
        if each.word and each.is_object
    ]


def predicted_objects(
    found: Objects, frame: tuple[int, int], words: Sequence[str]
) -> list[PhotoObject]:
    parts = found.words.tolist(), found.scores.tolist(), found.boxes.tolist(), found.masks
    return [
        PhotoObject(words[word], score, tuple(box), frame, mask=mask)
        for word, score, box, mask in zip(*parts, strict=True)
    ]


def unanswered(guesses: Sequence[PhotoObject], outlines: Sequence[Outline]) -> list[PhotoObject]:
    """The guesses that none of the user's outlines has outlined, denied or ruled out."""
    finished = {word for word in {one.word for one in guesses} if is_finished(outlines, word)}
    guesses = [one for one in guesses if one.word not in finished]
    if not (guesses and outlines):
        return guesses
    single, stretches = [], []
    for each in outlines:
        if each.is_object or (each.kind == "box" and each.denied):
            single.append(each)
        elif each.kind != "others" and (each.denied or each.crowd or each.word is None):
            stretches.append(each)
    is_answered = same_things(guesses, single)
    return [
        one
        for one, answered in zip(guesses, is_answered.tolist(), strict=True)
        if not (answered or any(_covers(each, one) for each in stretches))
    ]


def same_things(guesses: Sequence[PhotoObject], outlines: Sequence[Outline]) -> Bools:
    """Whether each guess is of a thing that one of the outlines shows or denies."""
    boxes = [each.area.box_on(one.frame) for one in guesses[:1] for each in outlines]
    ious = areas.box_ious(
        np.array([one.box for one in guesses], np.float32), np.array(boxes, np.float32)
    )
    same = ious >= areas.SAME_OBJECT
    for row, column in np.argwhere(same).tolist():
        if word_key(guesses[row].word) != word_key(outlines[column].word or ""):
            is_close = ious[row, column] >= _SAME_UNDER_ANOTHER_WORD
            same[row, column] = is_close and not outlines[column].denied
    return np.asarray(same.any(axis=1))


def _covers(outline: Outline, guess: PhotoObject) -> bool:
    if outline.word is not None and word_key(outline.word) != word_key(guess.word):
        return False
    return areas.share_within(guess.area, outline.area) >= _COVERED
