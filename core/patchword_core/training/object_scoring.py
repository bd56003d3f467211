"""Scoring a model's objects against those in a folder's label files."""

from dataclasses import replace

import numpy as np

from patchword_core.folder.captions.scan import Scan
from patchword_core.learning.objects.detector import Found
from patchword_core.learning.objects.scoring import Matches, score
from patchword_core.learning.objects.truth import truth_of
from patchword_core.model.model import Model
from patchword_core.object_quality import ObjectScores
from patchword_core.outlines.geometry.outline import FINISHED
from patchword_core.predictions import Prediction
from patchword_core.training.targets import Wording


class ObjectScorer:
    """Collects matches, photo by photo. A label file is taken to have all of a photo's objects."""

    def __init__(self, model: Model, scan: Scan, wording: Wording) -> None:
        self._model, self._scan, self._wording = model, scan, wording
        self._photos: list[Matches] = []

    def add(self, file: str, prediction: Prediction) -> None:
        """Score a photo, if a label file has shapes for it. Raises `UnreadableFile`."""
        learned, sources = self._model.learned, self._scan.shapes.get(file)
        if not (sources and (learned.detector or learned.animals)):
            return
        size = prediction.width, prediction.height
        outlines = [
            replace(one, word=self._wording.one(one.word))
            for source in sources
            for one in source.outlines(*size)
            if one.word
        ]
        truth = truth_of([*outlines, FINISHED], self._model.words)
        objects = prediction.objects.named
        corners = np.hstack([objects.boxes[:, :2], objects.boxes[:, :2] + objects.boxes[:, 2:]])
        found = Found(objects.words, objects.scores, corners / (size * 2), objects.masks)
        matches, detector = Matches.of(found, truth), learned.detector
        self._photos.append(matches.among(detector.taught.words) if detector else matches)

    def scores(self) -> ObjectScores | None:
        return score(self._photos)
