"""One photo as the user sees it: the latest prediction with every decision applied."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from patchword_core.arrays import Floats, Ints
from patchword_core.catalog.decisions import Region
from patchword_core.predictions import LABELS_PER_SEGMENT, Lexicon, Prediction, to_annotation
from patchword_core.records import Segment, WordScore
from patchword_core.workflows.library.regions import with_regions
from patchword_core.workflows.library.words import (
    Given,
    ReviewedWord,
    Vocabulary,
    key_of,
    reviewed_words,
)


@dataclass(frozen=True, eq=False)
class PhotoView:
    """`kind` is None until the photo is annotated.

    `words` leaves out the rejected ones. `scores` covers the model's whole vocabulary, and orders
    the columns of `distributions`. A segment's id is its position in `segments` and its value in
    `segment_map`, which is upright and at a reduced size.
    """

    file: str
    width: int | None
    height: int | None
    problem: str | None
    kind: Literal["trained", "suggested"] | None
    words: tuple[ReviewedWord, ...]
    rejected: tuple[str, ...]
    segments: tuple[Segment, ...]
    scores: Mapping[str, float] = field(repr=False)
    segment_map: Ints = field(repr=False)
    distributions: Floats = field(repr=False)
    regions: Mapping[int, Region] = field(repr=False)

    @property
    def reviewed(self) -> bool:
        """Something is settled, and no suggestion is waiting."""
        settled = bool(self.words or self.rejected)
        return settled and all(word.state == "accepted" for word in self.words)

    @property
    def renamed(self) -> frozenset[int]:
        return frozenset(self.regions)

    def distribution(self, segment_id: int) -> tuple[WordScore, ...]:
        """What the model makes of a segment: the whole vocabulary, best first."""
        pairs = zip(self.scores, self.distributions[segment_id].tolist(), strict=True)
        return tuple(WordScore(*pair) for pair in sorted(pairs, key=lambda pair: -pair[1]))

    def heat_map(self, word: str) -> Floats:
        """How likely each pixel's segment is to be the word. A renamed segment is certain."""
        key, keys = key_of(word), list(map(key_of, self.scores))
        heat = np.zeros(len(self.segments), np.float32)
        if key in keys and self.segments:
            heat[:] = self.distributions[:, keys.index(key)]
        for segment in self.regions:
            heat[segment] = self._is_named(self.segments[segment], key)
        return heat[self.segment_map]

    def share(self, word: str) -> float:
        """The part of the photo that is named with the word."""
        key = key_of(word)
        return sum((part.area for part in self.segments if self._is_named(part, key)), 0.0)

    @staticmethod
    def _is_named(segment: Segment, key: str) -> bool:
        return segment.word is not None and key_of(segment.word) == key


@dataclass(eq=False)
class Stored:
    """What is known of one file. The prediction's scores are to reflect the `given` words."""

    file: str
    size: tuple[int, int] | None
    problem: str | None
    prediction: Prediction | None
    vocabulary: Vocabulary | None
    given: Mapping[str, Given]
    regions: Sequence[Region]


_NOTHING = np.zeros(0, np.float32)
_NO_VOCABULARY = Vocabulary(
    Lexicon("", "trained", (), np.zeros(0, int), _NOTHING, np.zeros((0, 2), int), _NOTHING)
)


def build_view(stored: Stored, generosity: float) -> PhotoView:
    size, given, vocabulary = stored.size, stored.given, stored.vocabulary or _NO_VOCABULARY
    prediction, named = with_regions(
        stored.prediction or _blank(size or (0, 0)), standing(stored.regions, given)
    )
    offered = prediction.distributions.copy()
    if len(offered):
        offered[:, [word for word, kept in vocabulary.fixed(given).items() if not kept]] = -1
    annotation = to_annotation(
        replace(prediction, distributions=offered), vocabulary.lexicon, generosity
    )
    words = reviewed_words(given, ((word.word, word.score) for word in annotation.words))
    rejected = rejected_words(given)
    return PhotoView(
        file=stored.file,
        width=size[0] if size else None,
        height=size[1] if size else None,
        problem=stored.problem,
        kind=vocabulary.lexicon.kind if stored.prediction else None,
        words=words,
        rejected=rejected,
        segments=tuple(
            _renamed(segment, _spelling(named[segment.id].word, given, vocabulary))
            if segment.id in named
            else _without(rejected, segment, words)
            for segment in annotation.segments
        ),
        scores=annotation.scores,
        segment_map=prediction.segment_map,
        distributions=prediction.distributions,
        regions=named,
    )


def rejected_words(given: Mapping[str, Given]) -> tuple[str, ...]:
    return tuple(given[key].word for key in sorted(given) if not given[key].accepted)


def standing(regions: Sequence[Region], given: Mapping[str, Given]) -> list[Region]:
    """The regions whose words have not been rejected since."""
    return [
        region
        for region in regions
        if (settled := given.get(key_of(region.word))) is None or settled.accepted
    ]


def _spelling(word: str, given: Mapping[str, Given], vocabulary: Vocabulary) -> str:
    return given[key_of(word)].word if key_of(word) in given else vocabulary.spelling(word)


def _renamed(segment: Segment, word: str) -> Segment:
    others = [label for label in segment.labels if label.word != word and label.score > 0]
    labels = (WordScore(word, 1.0), *others)[:LABELS_PER_SEGMENT]
    return replace(segment, word=word, labels=labels)


def _without(rejected: Sequence[str], segment: Segment, words: Sequence[ReviewedWord]) -> Segment:
    """A segment that loses its name takes its next best word, if the photo has that word."""
    if not rejected:
        return segment
    labels = tuple(label for label in segment.labels if label.word not in rejected)
    name = segment.word
    if name in rejected:
        name = next((word.word for word in words if labels and word.word == labels[0].word), None)
    return replace(segment, word=name, labels=labels)


def _blank(size: tuple[int, int]) -> Prediction:
    no_map, no_words = np.zeros((0, 0), np.int32), np.zeros(0, np.int32)
    return Prediction(*size, _NOTHING, _NOTHING, _NOTHING, no_map, _NOTHING.reshape(0, 0), no_words)
