"""What a folder's words are called: by the user's renames, and by those of each model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from patchword_core.arrays import Arrays, Floats
from patchword_core.catalog import results
from patchword_core.catalog.database import Connection
from patchword_core.learning.inference import FREE, marginals
from patchword_core.predictions import Lexicon, given_presence
from patchword_core.vocabulary.renames import Renames
from patchword_core.vocabulary.spelling import word_key


class NamedLexicon:
    """A model's lexicon under a folder's names. Merged words keep a position each.

    `renames` applies to the captions and decisions of the photos that this model annotated, so
    that a model trained with sky→heaven meets "heaven" in any folder.
    """

    def __init__(self, lexicon: Lexicon, renamed: Mapping[str, str]) -> None:
        # Release 0.1.0 did not record a model's renames here; the folder's are the likeliest.
        trained_with = renamed if lexicon.renamed is None else lexicon.renamed
        self.renames, original = Renames(trained_with, renamed), Renames(trained_with).word
        names = tuple(self.renames.name(original(word)) for word in lexicon.words)
        regions = lexicon.regions.renamed(dict(zip(lexicon.words, names, strict=True)))
        self.named = replace(lexicon, words=names, regions=regions)
        self.positions: dict[str, list[int]] = {}
        for position, name in enumerate(self.named.words):
            self.positions.setdefault(word_key(name), []).append(position)
        self.thresholds_at = lru_cache(maxsize=2)(self.named.thresholds_at)

    def spelling(self, key: str) -> str:
        return self.named.words[self.positions[key][0]]

    def held(self, accepted: Mapping[str, bool]) -> dict[int, bool]:
        """From settled names, by key, to positions."""
        return {at: state for key, state in accepted.items() for at in self.positions.get(key, ())}

    def scores_given(self, photos: Sequence[Arrays], held: Sequence[Mapping[int, bool]]) -> Floats:
        """Each photo's scores through the CRF, with its settled words held at 1 or 0."""
        states = np.full((len(photos), len(self.named.words)), FREE, np.int8)
        for row, words in zip(states, held, strict=True):
            row[list(words)] = list(words.values())
        if len(self.named.edges) or any("presence" in photo for photo in photos):
            node = np.stack([photo["node_potentials"] for photo in photos])
            edge = np.stack([photo["edge_potentials"] for photo in photos])
            # A photo that has a word is not empty.
            presence = np.array([photo.get("presence", 1.0) for photo in photos])
            presence[(states == 1).any(axis=1)] = 1
            scores = given_presence(marginals(self.named.edges, node, edge, states), presence)
        else:
            scores = np.stack([photo["scores"] for photo in photos])
        return np.where(states == FREE, scores, states).astype(np.float32)

    def once_each(self, shortlist: results.Shortlist) -> results.Shortlist:
        """Of merged words, keep the one that a rising generosity would choose first."""
        if len(self.positions) == len(self.named.words):
            return shortlist
        entries = np.frombuffer(shortlist.entries, results.ENTRY)
        scores, bars = entries["score"], self.named.thresholds[entries["word"]]
        ranked = entries[np.argsort((1 - scores) * bars / (scores * (1 - bars)), kind="stable")]
        keys = [word_key(self.named.words[word]) for word in ranked["word"].tolist()]
        return shortlist._replace(entries=ranked[np.unique(keys, return_index=True)[1]].tobytes())


class Naming:
    """One state of a folder's renames, and the lexicons that have been read under it."""

    def __init__(self, renamed: Mapping[str, str]) -> None:
        self.renamed, self.renames = renamed, Renames(renamed)
        self._lexicons: dict[int, NamedLexicon] = {}

    def lexicon(self, db: Connection, number: int) -> NamedLexicon:
        if number not in self._lexicons:
            named = NamedLexicon(results.load_lexicon(db, number), self.renamed)
            self._lexicons.setdefault(number, named)
        return self._lexicons[number]

    def renames_for(self, db: Connection, photos: Sequence[int]) -> dict[int, Renames]:
        shortlists = results.shortlists(db, photos).items()
        annotated = {photo: self.lexicon(db, number).renames for photo, (number, _) in shortlists}
        return dict.fromkeys(photos, self.renames) | annotated
