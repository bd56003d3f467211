"""Regions against true masks, at the photo's full size and as an export would write them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from patchword_core.formats.masks import MaskFolder
from patchword_core.images.loading import load_image
from patchword_core.learning.scoring.metrics import pixel_scores
from patchword_core.learning.scoring.regions import RegionTally, mean_iou
from patchword_core.outlines.geometry.outline import BACKGROUND_LABEL, word_or_background
from patchword_core.outlines.geometry.overlay import OutlineOverlay
from patchword_core.predictions import Prediction
from patchword_core.region_quality import WordRegions
from patchword_core.training.targets import Wording

_BAND = 1_000_000


@dataclass(frozen=True)
class PixelScores:
    """Figures on masks. Unknown pixels are left out, and `mean_iou` leaves the background out.

    A segment with no name is background where the masks have any, and otherwise wrong.
    `background_named` is the part of that background which was given a word.
    """

    pixel_accuracy: float
    class_accuracy: float
    mean_iou: float
    masks: int
    background_named: float | None
    regions: tuple[WordRegions, ...]


class MaskScorer:
    """Compares regions with true masks, photo by photo."""

    def __init__(self, masks: MaskFolder, words: Sequence[str], wording: Wording) -> None:
        # A word spelled "background" is scored as the background, in the masks as in the model.
        spelled = (one and (word_or_background(one) or BACKGROUND_LABEL) for one in masks.labels)
        names = [
            label and (wording.one(label) if word_or_background(label) else BACKGROUND_LABEL)
            for label in spelled
        ]
        words = [word_or_background(word) or BACKGROUND_LABEL for word in words]
        listed = list(dict.fromkeys(filter(None, [*names, *words])))
        classes = {name: number for number, name in enumerate(listed)}
        self._masks, self._count, self._tally = masks, 0, RegionTally(listed)
        self._background = classes.get(BACKGROUND_LABEL)
        unnamed = classes.get(BACKGROUND_LABEL, len(listed))
        self._class_of_value = np.array([classes.get(name or "", len(listed)) for name in names])
        # BACKGROUND and UNLABELLED are negative, and so pick the last two entries.
        self._class_of_word = np.array([*(classes[word] for word in words), unnamed, unnamed])

    def add(self, photo: Path, mask: Path, prediction: Prediction) -> None:
        """Add one photo's regions to the tally. Raises `UnreadableFile`."""
        shape, count = (prediction.height, prediction.width), len(self._tally.confusion)
        values = self._masks.read(mask, prediction.width, prediction.height)
        pixels = None if prediction.background is None else load_image(photo, max(shape)).pixels
        by_segment = self._class_of_word[prediction.segment_words]
        found = OutlineOverlay(prediction).map_at(shape, by_segment, pixels)
        bands = (np.array_split(each, 1 + values.size // _BAND) for each in (values, found))
        confusion = np.zeros((count, count), np.int64)
        for true, band in zip(*bands, strict=True):
            cells = (self._class_of_value[true] * count + band).ravel()
            confusion += np.bincount(cells, minlength=count**2).reshape(count, count)
        confusion[-1] = 0
        self._tally.add(confusion, values.size)
        self._count += 1

    def scores(self) -> PixelScores:
        confusion, named = self._tally.confusion, None
        if not confusion.any():
            raise self._masks.nothing_usable()
        if (row := self._background) is not None and confusion[row].any():
            named = float(1 - confusion[row, row] / confusion[row].sum())
        pixel_accuracy, class_accuracy = pixel_scores(confusion[:-1].astype(np.int64))
        regions = self._tally.words()
        overlap = mean_iou(regions) or 0.0
        return PixelScores(pixel_accuracy, class_accuracy, overlap, self._count, named, regions)
