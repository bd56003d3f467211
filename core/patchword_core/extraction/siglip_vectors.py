"""SigLIP's vectors for photos and for words, each computed once and then cached."""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import joblib
import numpy as np

from patchword_core.arrays import Arrays, Floats
from patchword_core.errors import PatchwordError
from patchword_core.extraction.backbones.siglip import TEXT_LENGTH, Siglip, TextTower
from patchword_core.extraction.backbones.weights import Weights
from patchword_core.images.loading import LoadedImage
from patchword_core.learning.words.zero_shot import LANDMARKS, ZeroShot
from patchword_core.places import Places
from patchword_core.progress import Progress
from patchword_core.store.packing import pack
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.hierarchy import levels
from patchword_core.vocabulary.word_lists import starter_vocabulary


@dataclass(frozen=True)
class PhotoVectors:
    """The feature extractor for SigLIP's views of a photo.

    Best features hold the same views, so any that are cached under `other_keys` serve instead.
    """

    siglip: Siglip
    max_side: int = 512
    other_keys: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return f"{self.siglip.key}-{self.max_side}"

    @property
    def vector_key(self) -> str:
        return self.key

    def prepare(self, places: Places, progress: Progress) -> Callable[[LoadedImage], Arrays]:
        Siglip.load(places, progress)
        return self.describe

    def unit_vector(self, features: Arrays) -> Floats:
        return np.asarray(features["views"][0], np.float32)

    def describe(self, image: LoadedImage) -> Arrays:
        views = self.siglip.views(image.pixels).astype(np.float16)
        return {"views": views, "size": np.array([image.width, image.height], np.int64)}


class WordVectors:
    """SigLIP's vectors for words. The text tower is opened only for one that is not cached."""

    def __init__(self, stores: Stores, weights: Weights, workers: int | None = None) -> None:
        self._cache, self._tower = stores.cache, TextTower(stores.places, weights)
        self._threads = workers or joblib.cpu_count()
        self._known: dict[str, Floats] = {}

    def rule_for(self, words: Sequence[str], progress: Progress) -> ZeroShot:
        everyday = starter_vocabulary()
        self._learn({_prompt(word): word for word in (*words, *everyday, *LANDMARKS)}, progress)
        return ZeroShot.of(words, everyday, self._vectors)

    def _vectors(self, words: Sequence[str]) -> Floats:
        return np.array([self._known[_prompt(word)] for word in words])

    def _learn(self, words: dict[str, str], progress: Progress) -> None:
        for prompt in words.keys() - self._known.keys():
            if arrays := self._cache.arrays(f"{self._tower.key}:{prompt}"):
                self._known[prompt] = arrays["vector"]
        if not (new := [prompt for prompt in words if prompt not in self._known]):
            return
        for prompt in new:
            if len(self._tower.token_ids(prompt)) > TEXT_LENGTH:
                raise PatchwordError(
                    f"“{words[prompt]}” is too long for the model, which reads English best. "
                    "Shorten it."
                )
        self._tower.open(progress)
        progress.stage("Reading the words", len(new))
        with ThreadPoolExecutor(self._threads) as pool:
            # A few at a time, so that pausing or cancelling does not wait for the whole list.
            for start in range(0, len(new), 4 * self._threads):
                some = new[start : start + 4 * self._threads]
                for prompt, vector in zip(some, pool.map(self._tower.vector, some), strict=True):
                    self._cache.put(
                        "features", f"{self._tower.key}:{prompt}", pack({"vector": vector})
                    )
                    self._known[prompt] = vector
                    progress.advance()


def _prompt(word: str) -> str:
    """The text that stands for a word. Of a keyword such as Birds|Tern, it uses the last part."""
    leaf = next(part for part in reversed(levels(word)) if any(map(str.isalnum, part)))
    # The tokenizer deletes punctuation, which would turn polar_bear into one word.
    return f"a photo of {' '.join(re.sub(r'[_/]', ' ', leaf).lower().split())}."
