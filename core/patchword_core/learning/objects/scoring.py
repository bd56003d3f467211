"""Scoring found objects against the true ones, by their boxes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.objects.boxes import centres
from patchword_core.learning.objects.detector import Found
from patchword_core.learning.objects.views import Truth
from patchword_core.object_quality import ObjectScores
from patchword_core.outlines.geometry.areas import SAME_OBJECT, ious

_RECALLS = np.linspace(0, 1, 101)


@dataclass(frozen=True, eq=False)
class Matches:
    """What was found in one finished photo, which of it is `right`, and the `true` words."""

    words: Ints
    scores: Floats
    right: Bools
    true: Ints

    @classmethod
    def of(cls, found: Found, truth: Truth) -> "Matches":
        """Match as COCO does: best first, each object once, and with no blame within a crowd."""
        right = np.zeros(len(found.words), bool)
        free = np.ones(len(truth.words), bool)
        for row, (word, box) in enumerate(zip(found.words, found.boxes, strict=True)):
            overlaps = ious(box[None], truth.boxes)[0] * (free & (truth.words == word))
            if overlaps.max(initial=0) >= SAME_OBJECT:
                right[row], free[overlaps.argmax()] = True, False
        shape = np.array(truth.empty.shape)
        cells = (centres(found.boxes)[:, ::-1] * shape).astype(int).clip(0, shape - 1)
        counts = right | truth.empty[tuple(cells.T)]
        return cls(found.words[counts], found.scores[counts], right[counts], truth.words)

    def among(self, words: Ints) -> "Matches":
        """The matches for some of the words alone."""
        kept, true = np.isin(self.words, words), self.true[np.isin(self.true, words)]
        return Matches(self.words[kept], self.scores[kept], self.right[kept], true)


def joined(photos: Sequence[Matches]) -> Matches:
    return Matches(*map(np.concatenate, zip(*(vars(one).values() for one in photos), strict=True)))


def score(photos: Sequence[Matches], threshold: float = 0.0) -> ObjectScores | None:
    """The figures for what reaches the threshold, or None if the photos have no true object."""
    if not any(len(photo.true) for photo in photos):
        return None
    whole = joined(photos)
    kept, true = whole.scores >= threshold, len(whole.true)
    right, size = (
        int(whole.right[kept].sum()),
        1 + max(whole.true.max(), whole.words.max(initial=0)),
    )
    miscounted = sum(
        abs(
            np.bincount(photo.words[photo.scores >= threshold], minlength=size)
            - np.bincount(photo.true, minlength=size)
        ).sum()
        for photo in photos
    )
    precisions = [_average_precision(whole, kept, word) for word in np.unique(whole.true)]
    return ObjectScores(
        map50=float(np.mean(precisions)),
        precision=right / max(1, int(kept.sum())),
        recall=right / true,
        f1=2 * right / (int(kept.sum()) + true),
        count_error=float(miscounted / true),
    )


def _average_precision(whole: Matches, kept: Bools, word: int) -> float:
    """COCO's: the mean, over 101 recalls, of the best precision at that recall or more."""
    rows = kept & (whole.words == word)
    hits = np.cumsum(whole.right[rows][np.argsort(-whole.scores[rows], kind="stable")])
    best = np.maximum.accumulate((hits / np.arange(1, len(hits) + 1))[::-1])[::-1]
    reached = np.searchsorted(hits / np.count_nonzero(whole.true == word), _RECALLS)
    return float(np.append(best, 0)[reached].mean())
