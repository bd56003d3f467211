"""A photo's words, once what it carries and what the user decided are laid over a prediction."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from patchword_core.arrays import Arrays, Floats
from patchword_core.catalog.decisions import Verdict
from patchword_core.learning.inference import FREE, marginals
from patchword_core.predictions import Lexicon
from patchword_core.vocabulary.spelling import MAX_VOCABULARY, word_key

_Tag = TypeVar("_Tag")
key_of = lru_cache(maxsize=4 * MAX_VOCABULARY)(word_key)


@dataclass(frozen=True, slots=True)
class ReviewedWord:
    """`carried` words are in the photo's own captions; `decided` ones were accepted here."""

    word: str
    score: float
    state: Literal["accepted", "suggested"]
    carried: bool = False
    decided: bool = False


class Given(NamedTuple):
    """A word that is settled for a photo, one way or the other."""

    word: str
    accepted: bool
    carried: bool
    decided: bool


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """A lexicon whose words can be looked up by key."""

    lexicon: Lexicon

    @cached_property
    def position(self) -> dict[str, int]:
        return {word_key(word): index for index, word in enumerate(self.lexicon.words)}

    def spelling(self, word: str) -> str:
        index = self.position.get(key_of(word))
        return word if index is None else self.lexicon.words[index]

    def fixed(self, given: Mapping[str, Given]) -> dict[int, bool]:
        return {self.position[key]: given[key].accepted for key in given if key in self.position}

    def scores_given(self, photos: Sequence[Arrays], fixed: Sequence[Mapping[int, bool]]) -> Floats:
        """Each photo's scores through the CRF, with its settled words held at 1 or 0."""
        held = np.full((len(photos), len(self.lexicon.words)), FREE, np.int8)
        for row, words in zip(held, fixed, strict=True):
            row[list(words)] = list(words.values())
        if len(self.lexicon.edges):
            node = np.stack([photo["node_potentials"] for photo in photos])
            edge = np.stack([photo["edge_potentials"] for photo in photos])
            scores = marginals(self.lexicon.edges, node, edge, held)
        else:
            scores = np.stack([photo["scores"] for photo in photos])
        return np.where(held == FREE, scores, held).astype(np.float32)


def rescored(
    photos: Iterable[tuple[_Tag, Vocabulary, Arrays, Mapping[int, bool]]],
) -> Iterator[tuple[_Tag, Floats]]:
    """Each photo's tag with its updated scores, in one batch for each vocabulary."""
    batches = defaultdict(list)
    for tag, vocabulary, arrays, fixed in photos:
        batches[vocabulary].append((tag, arrays, fixed))
    for vocabulary, batch in batches.items():
        tags, all_arrays, all_fixed = zip(*batch, strict=True)
        yield from zip(tags, vocabulary.scores_given(all_arrays, all_fixed), strict=True)


def settle(
    carried: Iterable[str], verdicts: Mapping[str, Verdict], vocabulary: Vocabulary | None
) -> dict[str, Given]:
    """The settled words by key. A decision outweighs a caption."""
    spelling = vocabulary.spelling if vocabulary else str
    given = {key_of(word): Given(spelling(word), True, True, False) for word in carried}
    for key, verdict in verdicts.items():
        word = given[key].word if key in given else spelling(verdict.word)
        given[key] = Given(word, verdict.accepted, key in given, True)
    return given


def reviewed_words(
    given: Mapping[str, Given], suggestions: Iterable[tuple[str, float]]
) -> tuple[ReviewedWord, ...]:
    """Accepted words by name, then the undecided suggestions, best first."""
    accepted = [
        ReviewedWord(word, 1.0, "accepted", carried, decided)
        for _, (word, is_accepted, carried, decided) in sorted(given.items())
        if is_accepted
    ]
    suggested = [
        ReviewedWord(word, score, "suggested")
        for word, score in sorted(suggestions, key=lambda pair: -pair[1])
        if key_of(word) not in given
    ]
    return (*accepted, *suggested)
