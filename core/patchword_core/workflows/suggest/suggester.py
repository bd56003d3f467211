"""A word list as a model that `annotate_folder` can run."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from patchword_core.arrays import Arrays
from patchword_core.errors import PatchwordError
from patchword_core.extraction.backbones.siglip import Siglip
from patchword_core.extraction.siglip_vectors import PhotoVectors, WordVectors
from patchword_core.learning.words.zero_shot import RULE_VERSION, THRESHOLD, ZeroShot, probability
from patchword_core.library import Library, open_library
from patchword_core.library.naming import NamedLexicon
from patchword_core.model.lazy_model import LazyModel
from patchword_core.predictions import Lexicon, Prediction
from patchword_core.progress import Progress
from patchword_core.records import Annotation, WordScore
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.word_lists import checked, starter_vocabulary
from patchword_core.workflows.annotate import require_photos
from patchword_core.workflows.suggest.wording import in_own_words


@dataclass(frozen=True, eq=False)
class Suggester:
    """`names` has what the folder calls each word, less those that it does not want suggested."""

    lexicon: Lexicon
    extractor: PhotoVectors
    rule: ZeroShot
    names: Mapping[str, str]

    def named(self, seen: Annotation) -> Annotation:
        """An annotation under the folder's names. Merged words have the best of their scores."""
        scores: dict[str, float] = {}
        for word, name in self.names.items():
            scores[name] = max(scores.get(name, 0.0), seen.scores[word])
        chosen = dict.fromkeys(self.names[one.word] for one in seen.words if one.word in self.names)
        words = tuple(WordScore(name, scores[name]) for name in chosen)
        return replace(seen, words=words, scores=scores)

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
    """A suggester of `words`, or of the starter vocabulary, as the folder's collection spells them.

    Bad input fails before any download.
    """
    progress = progress or Progress()
    wanted = starter_vocabulary() if words is None else checked(words)
    library = Library(stores, folder)
    require_photos(folder, library.files)
    wording = in_own_words(
        open_library(stores, library.collection_root(), progress), wanted, progress
    )
    siglip = Siglip.load(stores.places, progress)
    extractor = PhotoVectors(siglip, other_keys=_keys_with_views(library, siglip))
    rule = WordVectors(stores, siglip.weights, workers).rule_for([*wording.values()], progress)
    respelled = [pair for pair in wording.items() if pair[0] != pair[1]]
    recipe = json.dumps([RULE_VERSION, extractor.key, [*wording], starter_vocabulary(), *respelled])
    lexicon = suggested_lexicon(hashlib.sha256(recipe.encode()).hexdigest(), tuple(wording))
    named = NamedLexicon(lexicon, library.word_choices())
    names = {lexicon.words[at]: named.named.words[at] for at in np.flatnonzero(named.offered)}
    return Suggester(lexicon, extractor, rule, names)


def _keys_with_views(library: Library, siglip: Siglip) -> tuple[str, ...]:
    """The key of the features of the folder's model, if they hold this SigLIP's views."""
    # Suggestions need no model, so one that has gone or is damaged does not stop them.
    with suppress(PatchwordError):
        if path := library.read_settings().model_file:
            extractor = LazyModel(path).extractor
            if siglip.weights.sha256 in extractor.weights:
                return (extractor.features_key,)
    return ()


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
