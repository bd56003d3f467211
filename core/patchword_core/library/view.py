"""One photo as the user sees it: the latest prediction with every decision applied."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.catalog.decisions import Region
from patchword_core.library.regions import with_regions
from patchword_core.library.words import (
    Given,
    ReviewedWord,
    Vocabulary,
    key_of,
    reviewed_words,
)
from patchword_core.predictions import (
    LABELS_PER_SEGMENT,
    UNLABELLED,
    Lexicon,
    Prediction,
    to_annotation,
)
from patchword_core.records import Segment, WordScore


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
    regions: Mapping[int, Region] = field(repr=False)
    _names: tuple[str | None, ...]
    _prediction: Prediction = field(repr=False)
    _lexicon: Lexicon = field(repr=False)

    @property
    def segment_map(self) -> Ints:
        return self._prediction.segment_map

    @property
    def distributions(self) -> Floats:
        return self._prediction.distributions

    @cached_property
    def scores(self) -> Mapping[str, float]:
        return dict(zip(self._lexicon.words, self._prediction.scores.tolist(), strict=True))

    @cached_property
    def segments(self) -> tuple[Segment, ...]:
        """Worked out when first asked for, being most of what a view costs."""
        offered = _offered(self._prediction, self._lexicon, self.rejected)
        seen = to_annotation(replace(self._prediction, distributions=offered), self._lexicon)
        segments = []
        for segment, name in zip(seen.segments, self._names, strict=True):
            labels = [label for label in segment.labels if label.word not in self.rejected]
            if name and segment.id in self.regions:
                others = [label for label in labels if label.word != name and label.score > 0]
                labels = [WordScore(name, 1.0), *others][:LABELS_PER_SEGMENT]
            segments.append(replace(segment, word=name, labels=tuple(labels)))
        return tuple(segments)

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
        heat = np.zeros(len(self._names), np.float32)
        if key in keys and self._names:
            heat[:] = self.distributions[:, keys.index(key)]
        heat[list(self.regions)] = self._named(word)[list(self.regions)]
        return heat[self.segment_map]

    def share(self, word: str) -> float:
        """The part of the photo that is named with the word."""
        named = self._named(word)
        return float(named[self.segment_map].mean()) if named.any() else 0.0

    def _named(self, word: str) -> Bools:
        return np.array([key_of(name or "") == key_of(word) for name in self._names], bool)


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


# A segment whose word is rejected takes another of the photo's words only if it is this likely.
_RUNNER_UP = 0.1
_NOTHING = np.zeros(0, np.float32)
_NO_VOCABULARY = Vocabulary(
    Lexicon("", "trained", (), np.zeros(0, int), _NOTHING, np.zeros((0, 2), int), _NOTHING)
)


def build_view(stored: Stored, generosity: float) -> PhotoView:
    size, given, vocabulary = stored.size, stored.given, stored.vocabulary or _NO_VOCABULARY
    prediction, named = with_regions(
        stored.prediction or _blank(size or (0, 0)), standing(stored.regions, given)
    )
    lexicon, rejected = vocabulary.lexicon, rejected_words(given)
    chosen = np.flatnonzero(lexicon.choose(prediction.scores, generosity)).tolist()
    words = reviewed_words(given, ((lexicon.words[n], float(prediction.scores[n])) for n in chosen))
    names = [None if n == UNLABELLED else lexicon.words[n] for n in prediction.segment_words]
    for segment, name in enumerate(names):
        if segment in named:
            names[segment] = _spelling(named[segment].word, given, vocabulary)
        elif name in rejected:
            offered = _offered(prediction, lexicon, rejected)[segment]
            next_best = lexicon.words[offered.argmax()]
            likely = offered.max() >= _RUNNER_UP and any(w.word == next_best for w in words)
            names[segment] = next_best if likely else None
    return PhotoView(
        file=stored.file,
        width=size[0] if size else None,
        height=size[1] if size else None,
        problem=stored.problem,
        kind=lexicon.kind if stored.prediction else None,
        words=words,
        rejected=rejected,
        regions=named,
        _names=tuple(names),
        _prediction=prediction,
        _lexicon=lexicon,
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


def _offered(prediction: Prediction, lexicon: Lexicon, rejected: Sequence[str]) -> Floats:
    """The segments' distributions with the rejected words ranked last."""
    offered = prediction.distributions.copy()
    if len(offered):
        offered[:, [lexicon.words.index(word) for word in rejected if word in lexicon.words]] = -1
    return offered


def _blank(size: tuple[int, int]) -> Prediction:
    no_map, no_words = np.zeros((0, 0), np.int32), np.zeros(0, np.int32)
    return Prediction(*size, _NOTHING, _NOTHING, _NOTHING, no_map, _NOTHING.reshape(0, 0), no_words)
