"""Photos painted in flat colours, and a stand-in model that gives each colour its word."""

from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from patchword_core.library import Library
from patchword_core.predictions import UNLABELLED, Objects, Prediction
from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_folder
from support.lexicons import lexicon_of
from support.made_up import MadeUpDescriber

RED, GREEN, BLUE, BLACK = COLOURS = (255, 0, 0), (0, 255, 0), (0, 0, 255), (0, 0, 0)
WORDS = ("fox", "grass", "boat")


@dataclass(frozen=True)
class PatchDescriber(MadeUpDescriber):
    max_side: int = 40
    key: str = "painted"

    def describe(self, image):
        distances = np.abs(image.pixels[:, :, None].astype(int) - COLOURS).sum(axis=-1)
        return {"colours": distances.argmin(axis=-1), "size": np.array([image.width, image.height])}


class PatchModel:
    """Red, green and blue are the words at `positions`; black resembles nothing."""

    extractor = PatchDescriber()

    def __init__(self, words=WORDS, positions=(0, 1, 2), edges=()):
        self.lexicon = lexicon_of(words, [5] * len(words), edges, [1.0] * len(edges))
        self._positions = np.array([*positions, UNLABELLED])

    def predict(self, features):
        return [self._predict(each["colours"], *each["size"].tolist()) for each in features]

    def _predict(self, colours, width, height):
        present, segment_map = np.unique(colours, return_inverse=True)
        names, count = self._positions[present], len(self.lexicon.words)
        scores = np.where(np.isin(np.arange(count), names), 0.9, 0.1)
        distributions = 0.2 / count + 0.8 * np.eye(count)[names]
        potentials = np.log(scores / (1 - scores)), np.full(len(self.lexicon.edges), 2.3)
        return Prediction(width, height, scores, *potentials, segment_map, distributions, names)


class ObjectModel(PatchModel):
    """Gives every photo the same objects, each as (word, score, box). A fox is round."""

    def __init__(self, *objects):
        super().__init__()
        words, scores, boxes = zip(*objects, strict=True)
        disc = np.hypot(*np.mgrid[-7.5:8, -7.5:8]) < 8
        masks = [disc | (word != "fox") for word in words]
        parts = list(map(WORDS.index, words)), scores, boxes, masks
        self._objects = Objects(*map(np.array, parts))

    def predict(self, features):
        return [replace(each, objects=self._objects) for each in super().predict(features)]


def paint(path, background, patch=None, box=(0, 0, 30, 20), size=(120, 80)):
    picture = Image.new("RGB", size, background)
    if patch:
        picture.paste(patch, box)
    path.parent.mkdir(parents=True, exist_ok=True)
    picture.save(path, {".jpg": "JPEG"}.get(path.suffix.lower()), quality=95)
    return path


def annotate(folder, model=None):
    list(annotate_folder(Stores(), folder, model or PatchModel(), workers=1))
    return Library(Stores(), folder)
