"""What a folder's words are called: by the user's renames, and by those of each model."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Literal

import numpy as np

from patchword_core.arrays import Arrays, Floats
from patchword_core.learning.words.inference import FREE, marginals
from patchword_core.predictions import JOINED, Lexicon, given_presence
from patchword_core.store.catalog import results
from patchword_core.store.database import Connection
from patchword_core.vocabulary.renames import Renames, WordChoices
from patchword_core.vocabulary.spelling import word_key

# Who gave a photo a word: the user, a caption, a trained model with its lessons, or `suggest`.
Source = Literal["user", "caption", "model", "suggest"]


class NamedLexicon:
    """A model's lexicon under a folder's names. Merged words keep a position each.

    `renames` applies to the captions and decisions of the photos that this model annotated, so
    that a model trained with sky→heaven meets "heaven" in any folder. `originals` are the words
    behind its positions. A removed one has no place in `positions`, and neither it nor one that is
    never suggested is `offered`. `hidden` are the names that no position offers.
    """

    def __init__(self, lexicon: Lexicon, choices: WordChoices) -> None:
        # Release 0.1.0 did not record a model's renames here; the folder's are the likeliest.
        likeliest = {word: name for word, name in choices.renamed.items() if name in lexicon.words}
        self.trained_with = likeliest if lexicon.renamed is None else lexicon.renamed
        self.renames = Renames(self.trained_with, choices.renamed, hiding=choices)
        self.originals = tuple(map(Renames(self.trained_with).word, lexicon.words))
        names = tuple(map(self.renames.name, self.originals))
        regions = lexicon.regions.renamed(dict(zip(lexicon.words, names, strict=True)))
        self.named = replace(lexicon, words=names, regions=regions)
        self._own = len(lexicon.own.words)
        self.positions: dict[str, list[int]] = {}
        self.offered = np.zeros(len(names), bool)
        for position, name in enumerate(names):
            if not self.renames.is_removed(self.originals[position]):
                self.positions.setdefault(word_key(name), []).append(position)
                self.offered[position] = self.renames.suggests(name)
        self.hidden = frozenset(names) - {names[at] for at in np.flatnonzero(self.offered)}
        self.thresholds_at = lru_cache(maxsize=2)(self._thresholds_at)

    def spelling(self, key: str) -> str:
        return self.named.words[self.positions[key][0]]

    def source(self, position: int) -> Source:
        """Which kind of prediction speaks for the word at a position."""
        return "model" if self.named.kind == "trained" and position < self._own else "suggest"

    def covers(self, done_with: str | None) -> bool:
        """Whether a photo's mark as done, by the id of a lexicon, is about all of this one."""
        return done_with is not None and {*self.named.id.split(JOINED)} <= {
            *done_with.split(JOINED)
        }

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
            scores[:, self._own :] = [photo["scores"][self._own :] for photo in photos]
        else:
            scores = np.stack([photo["scores"] for photo in photos])
        return np.where(states == FREE, scores, states).astype(np.float32)

    def once_each(self, shortlist: results.Shortlist) -> results.Shortlist:
        """Of merged words, keep the one that a rising generosity would choose first."""
        if len(self.positions) == len(self.named.words) and not self.hidden:
            return shortlist
        entries = np.frombuffer(shortlist.entries, results.ENTRY)
        entries = entries[self.offered[entries["word"]]]
        scores, thresholds = entries["score"], self.named.thresholds[entries["word"]]
        ranked = entries[
            np.argsort((1 - scores) * thresholds / (scores * (1 - thresholds)), kind="stable")
        ]
        keys = [word_key(self.named.words[word]) for word in ranked["word"].tolist()]
        return shortlist._replace(entries=ranked[np.unique(keys, return_index=True)[1]].tobytes())

    def _thresholds_at(self, generosity: float) -> Floats:
        return np.where(self.offered, self.named.thresholds_at(generosity), np.inf)


class Naming:
    """One state of a folder's word choices, and the lexicons that have been read under it.

    The steps in `applied` are of the removals that hold only for the captions which they met.
    """

    def __init__(self, choices: WordChoices, applied: Collection[float] = ()) -> None:
        self.choices, self.renames, self.applied = choices, Renames.of(choices), applied
        self._lexicons: dict[results.LexiconKey, NamedLexicon] = {}

    def lexicon(self, db: Connection, key: results.LexiconKey) -> NamedLexicon:
        if key not in self._lexicons:
            named = NamedLexicon(results.load_lexicon(db, key), self.choices)
            self._lexicons.setdefault(key, named)
        return self._lexicons[key]

    def renames_for(self, db: Connection, photos: Sequence[int]) -> dict[int, Renames]:
        keys = results.lexicon_keys(db, photos).items()
        annotated = {photo: self.lexicon(db, key).renames for photo, key in keys}
        return dict.fromkeys(photos, self.renames) | annotated

    def lexicons(self) -> dict[results.LexiconKey, NamedLexicon]:
        """The lexicons that have been read so far, by their keys."""
        return dict(self._lexicons)
