"""Segment names against true masks, laid out as `export --format masks` writes them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from patchword_core.arrays import Ints
from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.files.exports.masks import LABELS_FILE
from patchword_core.files.exports.upsampling import upsample_labels
from patchword_core.learning.metrics import pixel_scores
from patchword_core.predictions import Prediction
from patchword_core.training.targets import Wording


@dataclass(frozen=True)
class PixelScores:
    """Void pixels are left out. An unlabelled segment counts as wrong."""

    pixel_accuracy: float
    class_accuracy: float
    mean_iou: float
    masks: int


class MaskScorer:
    def __init__(self, folder: Path, words: Sequence[str], wording: Wording) -> None:
        try:
            lines = (folder / LABELS_FILE).read_text(encoding="utf-8-sig").split("\n")
        except (OSError, UnicodeError) as error:
            raise PatchwordError(
                f"Could not read {folder / LABELS_FILE}, which names the masks' values in "
                "UTF-8, one word a line."
            ) from error
        names = [None, *(wording.one(line.strip()) for line in lines)]
        classes = {name: number for number, name in enumerate(dict.fromkeys(filter(None, names)))}
        other = len(classes)
        self._folder, self._masks = folder, 0
        self._class_of_value = np.array([classes.get(name or "", other) for name in names])
        # UNLABELLED is -1, and so picks the last entry.
        self._class_of_word = np.array([*(classes.get(word, other) for word in words), other])
        self._confusion = np.zeros((other + 1, other + 1), np.int64)

    def add(self, file: str, prediction: Prediction) -> None:
        """A photo without a mask is passed over."""
        path = self._folder / f"{file}.png"
        if not path.exists():
            return
        true = self._class_of_value[self._read(path, prediction)]
        segments = upsample_labels(prediction.segment_map, prediction.width, prediction.height)
        predicted = self._class_of_word[prediction.segment_words][segments]
        cells = (true * len(self._confusion) + predicted).ravel()
        counts = np.bincount(cells, minlength=self._confusion.size)
        self._confusion += counts.reshape(self._confusion.shape)
        self._masks += 1

    def scores(self) -> PixelScores:
        labelled = self._confusion[:-1]
        if not labelled.any():
            raise PatchwordError(
                f"{self._folder} has no usable mask for these photos; that of a/b.jpg is "
                "a/b.jpg.png, at the photo's size."
            )
        return PixelScores(*pixel_scores(labelled), self._masks)

    def _read(self, path: Path, prediction: Prediction) -> Ints:
        try:
            with Image.open(path) as image:
                mask = np.asarray(image).astype(np.uint16)
        except (OSError, Image.DecompressionBombError) as error:
            raise UnreadableFile(f"Its mask cannot be read: {error}.") from error
        if mask.shape != (prediction.height, prediction.width):
            raise UnreadableFile("Its mask must have one channel and the photo's upright size.")
        if mask.max() >= len(self._class_of_value):
            raise UnreadableFile(f"Its mask has the value {mask.max()}, which labels.txt lacks.")
        return mask
