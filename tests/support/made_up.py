"""Made-up models, for tests and benchmarks of what stands around a model."""

import os
import time
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

from patchword_core.learning.words.inference import marginals
from patchword_core.predictions import Lexicon, Prediction

WORD_COLOURS = {
    "otter": (200, 40, 40),
    "seal": (40, 200, 40),
    "water": (40, 40, 200),
    "polar bear": (230, 230, 230),
    "Birds|Tern": (220, 220, 30),
}


def paint_stripes(path, *words, **save):
    """A photo of equal upright stripes in the words' colours, with a little noise."""
    stripes = np.array([WORD_COLOURS[word] for word in words])[np.arange(60) * len(words) // 60]
    noise = np.random.default_rng(list(path.name.encode())).integers(-9, 10, (40, 60, 3))
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray((stripes + noise).astype(np.uint8)).save(path, **save)
    return path


class MadeUpDescriber:
    """All of an extractor but its `key`, `max_side` and `describe`."""

    @property
    def other_keys(self):
        return ()

    @property
    def vector_key(self):
        return self.key

    def prepare(self, places, progress):
        return self.describe

    def unit_vector(self, features):
        return np.ones(1, np.float32)


@dataclass(frozen=True)
class StripeDescriber(MadeUpDescriber):
    """Notes the process of every call in the file `log`, where there is one."""

    stripes: int = 2
    log: Path | None = None
    seconds: float = 0.0
    max_side: int = 64

    @property
    def key(self):
        return f"stripes-{self.stripes}"

    def describe(self, image):
        time.sleep(self.seconds)
        height, width, _ = image.pixels.shape
        columns = np.arange(width) * self.stripes // width
        colours = [image.pixels[:, columns == n].mean(axis=(0, 1)) for n in range(self.stripes)]
        if self.log:
            with self.log.open("a") as log:
                print(os.getpid(), file=log)
        return {
            "size": np.array([image.width, image.height]),
            "map": np.tile(columns, (height, 1)).astype(np.uint8),
            "colours": np.array(colours, np.float32),
        }

    def unit_vector(self, features):
        return features["colours"].ravel() / np.linalg.norm(features["colours"])

    def calls(self):
        return [int(pid) for pid in self.log.read_text().split()] if self.log.exists() else []


@dataclass(frozen=True)
class ColourModel:
    """Names stripes by colour. A seal makes water likelier: enough to suggest it unseen."""

    extractor: StripeDescriber = field(default_factory=StripeDescriber)
    kind: str = "trained"

    @property
    def lexicon(self):
        edges = np.array([[1, 2]] if self.kind == "trained" else [], int).reshape(-1, 2)
        counts, thresholds = np.full(len(WORD_COLOURS), 10), np.full(len(WORD_COLOURS), 0.5)
        name = f"{self.kind}-{self.extractor.key}"
        return Lexicon(
            name, self.kind, tuple(WORD_COLOURS), counts, thresholds, edges, edges[:, 0] * 1.0
        )

    def predict(self, features):
        return [self._one(photo) for photo in features]

    def _one(self, photo):
        distances = np.linalg.norm(photo["colours"][:, None] - list(WORD_COLOURS.values()), axis=2)
        likeness = np.exp(-distances / 40)
        distributions = likeness / likeness.sum(axis=1, keepdims=True)
        seen = distributions.mean(axis=0)
        node = np.where(seen > 0.2, 4 * seen, [-6, -6, -1, -6, -6])
        edges = self.lexicon.edges
        edge = np.full(len(edges), 1.5)
        scores = marginals(edges, node[None], edge[None])[0]
        segments = photo["map"], distributions, distributions.argmax(axis=1)
        if self.kind == "suggested":
            segments = np.zeros((0, 0), int), distributions[:0], np.zeros(0, int)
        return Prediction(*photo["size"].tolist(), scores, node, edge, *segments)


def words_of(view, state=None):
    return [word.word for word in view.words if state in (None, word.state)]
