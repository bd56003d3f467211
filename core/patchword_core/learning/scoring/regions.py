"""Regions against outlines: overlap, confusions and the error in cover."""

from collections.abc import Sequence

import numpy as np

from patchword_core.arrays import Floats, Ints
from patchword_core.learning.patches.classifier import OTHER, STEPS, PatchExamples, PatchFitter
from patchword_core.learning.vectors import unit
from patchword_core.outlines.geometry.outline import BACKGROUND_LABEL
from patchword_core.predictions import BACKGROUND
from patchword_core.region_quality import WordRegions

_FOLDS = 3
_COMPLETE = 0.9
_FEWEST_PHOTOS = 2


class RegionTally:
    """Areas by (true, found) class, summed over photos. After `names` comes a class with none."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names, count = names, len(names) + 1
        self.confusion = np.zeros((count, count))
        self._photos = np.zeros(count, int)
        self._gaps: list[Floats] = []

    @property
    def complete(self) -> int:
        """How many of the photos were outlined all over."""
        return len(self._gaps)

    def add(self, confusion: Floats | Ints, whole: float = 1.0) -> None:
        """Add one photo's area by (true class, found class). The entire photo is `whole`."""
        self.confusion += confusion
        true, found = confusion.sum(axis=1), confusion.sum(axis=0)
        self._photos += true > 0
        if true.sum() >= _COMPLETE * whole:
            self._gaps.append((found - true) / true.sum())

    def words(self, fewest_photos: int = 1) -> tuple[WordRegions, ...]:
        mixed = self.confusion + self.confusion.T
        np.fill_diagonal(mixed, 0)
        gaps, scored = np.array(self._gaps), []
        has_cover = len(gaps) >= _FEWEST_PHOTOS
        for number in np.flatnonzero(self._photos[:-1] >= fewest_photos).tolist():
            right, wrong = self.confusion[number, number], mixed[number].sum()
            rival = int(mixed[number].argmax())
            scored.append(
                WordRegions(
                    word=self._names[number],
                    photos=int(self._photos[number]),
                    iou=float(right / (right + wrong)),
                    confused_with=[*self._names, None][rival] if wrong else None,
                    confusion=float(mixed[number, rival] / wrong) if wrong else 0.0,
                    cover_error=float(abs(gaps[:, number]).mean()) if has_cover else None,
                    cover_bias=float(gaps[:, number].mean()) if has_cover else None,
                )
            )
        return tuple(scored)


def mean_iou(words: Sequence[WordRegions]) -> float | None:
    """The words' mean IoU. The background is left out: it is large and easy, and would flatter."""
    overlaps = [word.iou for word in words if word.word != BACKGROUND_LABEL]
    return float(np.mean(overlaps)) if overlaps else None


def held_out(
    fitter: PatchFitter, examples: PatchExamples, words: Sequence[str]
) -> tuple[tuple[WordRegions, ...], int]:
    """Each outlined word's figures, and the number of photos that are outlined all over.

    Scenes are held out a third at a time. The points are a weighted sample of the pixels.
    """
    points = examples.points.take(examples.points.exact)
    classes = np.array([*fitter.classes[fitter.classes >= 0], BACKGROUND, OTHER])
    tally = RegionTally([*(words[word] for word in classes[:-2]), BACKGROUND_LABEL])
    scenes, scene_of = np.unique(points.scenes, return_inverse=True)
    if len(scenes) < _FEWEST_PHOTOS:
        return (), 0
    true, folds = _positions(classes, points.words), _folds(scene_of, points.words)[scene_of]
    found = np.zeros_like(true)
    for fold in np.unique(folds):
        rows = folds == fold
        classifier = fitter.fit(np.unique(points.photos[rows]), STEPS // 2)
        verdicts = classifier.network(unit(points.tokens[rows])).argmax(axis=1)
        found[rows] = _positions(classes, classifier.classes[verdicts])
    cells, count = true * len(classes) + found, len(classes)
    for rows in np.split(np.arange(len(points)), np.flatnonzero(np.diff(points.photos)) + 1):
        tally.add(np.bincount(cells[rows], points.shares[rows], count**2).reshape(count, count))
    in_scenes = np.bincount(np.unique(scene_of * count + true) % count, minlength=count)
    rare = {words[word] for word in classes[:-2][in_scenes[:-2] < _FEWEST_PHOTOS]}
    return tuple(w for w in tally.words(_FEWEST_PHOTOS) if w.word not in rare), tally.complete


def _positions(classes: Ints, values: Ints) -> Ints:
    return np.asarray((values[:, None] == classes).argmax(axis=1))


def _folds(scenes: Ints, words: Ints) -> Ints:
    """Each scene's fold. Scenes are dealt out by their rarest words, so that no fold lacks many."""
    pairs = np.unique(np.column_stack([scenes, words - words.min()]), axis=0)
    rarity = np.bincount(pairs[:, 1])[pairs[:, 1]] * (pairs[:, 1].max() + 1) + pairs[:, 1]
    rarest = np.minimum.reduceat(rarity, np.searchsorted(pairs[:, 0], np.unique(scenes)))
    return np.asarray(np.argsort(np.argsort(rarest, kind="stable")) % _FOLDS)
