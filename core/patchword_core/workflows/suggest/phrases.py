"""Search by any phrase, among the photos whose vectors `suggest` has stored."""

import threading
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from patchword_core.arrays import Floats
from patchword_core.extraction.backbones.siglip import Siglip
from patchword_core.extraction.extracting import features_key
from patchword_core.extraction.siglip_vectors import PhotoVectors, WordVectors
from patchword_core.learning.words.zero_shot import probability
from patchword_core.library import Library
from patchword_core.progress import Progress
from patchword_core.remedies import Message, Remedy
from patchword_core.store.database import chunks
from patchword_core.vocabulary.word_lists import is_phrase
from patchword_core.workflows.suggest.suggester import suggested_lexicon

# This many photos tell whether a folder has been through `suggest`, in full or its first part.
_PROBES = 32


def phrase_search(library: Library, progress: Progress | None = None) -> "PhraseSearch | None":
    """The `phrases` of `Library.search`; None where no vectors are stored. Never downloads."""
    if (siglip := Siglip.if_used_before(library.stores.places)) is None:
        return None
    search = PhraseSearch(library, PhotoVectors(siglip), progress or Progress())
    probes = library.files[:_PROBES] + library.files[:: max(1, len(library.files) // _PROBES)]
    return search if next(search.stored_vectors(probes), None) else None


class PhraseSearch:
    """Finds photos by a phrase. It reads the vectors on its first call, and keeps them."""

    def __init__(self, library: Library, extractor: PhotoVectors, progress: Progress) -> None:
        self._library, self._extractor, self._progress = library, extractor, progress
        self._words = WordVectors(library.stores, extractor.siglip.weights)
        self._stored: list[dict[str, Floats]] | None = None
        self._one_at_a_time = threading.Lock()

    def __call__(self, phrase: str) -> Mapping[str, float]:
        """The files that match, as generously as the folder's words are chosen."""
        phrase = " ".join(phrase.split())
        if not is_phrase(phrase):
            return {}
        with self._one_at_a_time:
            rule = self._words.rule_for([phrase], self._progress)
            if self._stored is None:
                self._stored = self._read_all()
        (threshold,) = suggested_lexicon("", (phrase,)).thresholds_at(self._library.generosity)
        matches: dict[str, float] = {}
        for some in self._stored:
            scores = probability(rule.log_odds_of_whole(np.array(list(some.values()))))[:, 0]
            scored = zip(some, scores.tolist(), strict=True)
            matches |= {file: score for file, score in scored if score >= threshold}
        return matches

    def stored_vectors(self, files: Sequence[str]) -> Iterator[tuple[str, Floats]]:
        """Each file's cached whole-photo vector. An archive's other views would fill the memory."""
        cache = self._library.stores.cache
        for file, digest in self._library.digests(files).items():
            if arrays := cache.arrays(features_key(digest, self._extractor)):
                yield file, arrays["views"][0].copy()

    def _read_all(self) -> list[dict[str, Floats]]:
        files, stored = self._library.files, []
        self._progress.stage("Reading stored vectors", len(files), "photos")
        for some in chunks(files):
            if vectors := dict(self.stored_vectors(some)):
                stored.append(vectors)
            self._progress.advance(len(some))
        unreadable = len(self._library.problems())
        if (missing := len(files) - unreadable - sum(map(len, stored))) > 0:
            self._progress.note(
                Message(
                    f"Phrases pass over {missing:,} of the {len(files):,} photos. Run ",
                    Remedy.SUGGEST,
                    " on the folder to include them.",
                )
            )
        return stored
