"""A word list as a model that `annotate_folder` can run."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from patchword_core.arrays import Arrays
from patchword_core.extraction.backbones.siglip import Siglip
from patchword_core.extraction.siglip_vectors import PhotoVectors, WordVectors
from patchword_core.learning.words.zero_shot import RULE_VERSION, THRESHOLD, ZeroShot, probability
from patchword_core.predictions import Lexicon, Prediction
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.word_lists import checked, starter_vocabulary
from patchword_core.workflows.annotate import require_photos


@dataclass(frozen=True, eq=False)
class Suggester:
    lexicon: Lexicon
    extractor: PhotoVectors
    rule: ZeroShot

    def predict(self, features: Sequence[Arrays]) -> list[Prediction]:
        log_odds = self.rule.log_odds(np.array([photo["views"] for photo in features]))
        return [
            Prediction(
                width=int(photo["size"][0]),
                height=int(photo["size"][1]),
                scores=probability(odds),
                node_potentials=odds,
                edge_potentials=np.empty(0),
                segment_map=np.empty((0, 0), np.int32),
                distributions=np.empty((0, len(odds))),
                segment_words=np.empty(0, np.int32),
            )
            for photo, odds in zip(features, log_odds, strict=True)
        ]


def prepare_suggester(
    stores: Stores,
    folder: Path,
    words: Sequence[str] | None = None,
    *,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Suggester:
    """A suggester of `words`, or of the starter vocabulary. Bad input fails before any download."""
    progress = progress or Progress()
    wanted = starter_vocabulary() if words is None else checked(words)
    require_photos(folder)
    extractor = PhotoVectors(Siglip.load(stores.places, progress))
    rule = WordVectors(stores, extractor.siglip.weights, workers).rule_for(wanted, progress)
    recipe = json.dumps([RULE_VERSION, extractor.key, wanted, starter_vocabulary()])
    lexicon = suggested_lexicon(hashlib.sha256(recipe.encode()).hexdigest(), wanted)
    return Suggester(lexicon, extractor, rule)


def suggested_lexicon(identity: str, words: tuple[str, ...]) -> Lexicon:
    return Lexicon(
        id=identity,
        kind="suggested",
        words=words,
        counts=np.zeros(len(words), np.int64),
        thresholds=np.full(len(words), THRESHOLD),
        edges=np.empty((0, 2), np.int64),
        strengths=np.empty(0),
    )
