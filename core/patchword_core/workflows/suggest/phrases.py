"""Search by any phrase, among the photos that `suggest` or a model with best features has seen."""

import threading
from collections.abc import Iterator, Mapping

import numpy as np

from patchword_core.extraction.backbones.published import SIGLIP
from patchword_core.extraction.backbones.weights import Weights, bytes_to_download, fetch
from patchword_core.extraction.siglip_vectors import WordVectors
from patchword_core.learning.vectors import unit
from patchword_core.learning.words.zero_shot import probability
from patchword_core.library import Library
from patchword_core.library.folder_vectors import FolderVectors
from patchword_core.progress import Progress
from patchword_core.remedies import Message, Remedy
from patchword_core.store.database import chunks
from patchword_core.store.vectors import matrix_sizes
from patchword_core.vocabulary.word_lists import is_phrase
from patchword_core.workflows.suggest.suggester import suggested_lexicon


def phrase_search(library: Library, progress: Progress | None = None) -> "PhraseSearch | None":
    """The `phrases` of `Library.search`; None where no vectors are stored. Never downloads."""
    places, progress = library.stores.places, progress or Progress()
    if bytes_to_download(places, SIGLIP):
        return None
    weights = fetch(places, SIGLIP, progress)
    described = np.zeros(len(library.files), bool)
    for vectors in _siglip_vectors(library, weights):
        described |= vectors.described
    if not described.any():
        return None
    if (missing := int((~described).sum()) - len(library.problems())) > 0:
        progress.note(
            Message(
                f"Phrases pass over {missing:,} of the {len(described):,} photos. To include them, "
                "annotate the folder with best features, or run ",
                Remedy.SUGGEST,
                ".",
            )
        )
    return PhraseSearch(library, weights, progress)


class PhraseSearch:
    """Finds photos by a phrase, from their stored vectors."""

    def __init__(self, library: Library, weights: Weights, progress: Progress) -> None:
        self._library, self._weights, self._progress = library, weights, progress
        self._words = WordVectors(library.stores, weights)
        self._one_at_a_time = threading.Lock()

    def __call__(self, phrase: str) -> Mapping[str, float]:
        """The files that match, as generously as the folder's words are chosen."""
        phrase = " ".join(phrase.split())
        if not is_phrase(phrase):
            return {}
        with self._one_at_a_time:
            rule = self._words.rule_for([phrase], self._progress)
        files, width = self._library.files, rule.directions.shape[1]
        scores = np.full(len(files), np.nan)
        for vectors in _siglip_vectors(self._library, self._weights):
            for rows in chunks(np.flatnonzero(vectors.described & np.isnan(scores)).tolist()):
                wholes = unit(vectors.at(np.array(rows))[:, -width:])
                scores[rows] = probability(rule.log_odds_of_whole(wholes))[:, 0]
        (threshold,) = suggested_lexicon("", (phrase,)).thresholds_at(self._library.generosity)
        return {files[row]: float(scores[row]) for row in np.flatnonzero(scores >= threshold)}


def _siglip_vectors(library: Library, weights: Weights) -> Iterator[FolderVectors]:
    """The stored vectors that end with SigLIP's: those of best features, and of `suggest`."""
    with library.stores.catalog.reading() as db:
        kinds = [kind for kind in matrix_sizes(db) if weights.sha256[:16] in kind]
    # Best features come first, so that running `suggest` later changes no result.
    for kind in sorted(kinds):
        yield FolderVectors(kind, *library.vectors(kind))
