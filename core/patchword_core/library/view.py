"""One photo as the user sees it: the latest prediction with every decision applied."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.catalog import decisions, photos, results
from patchword_core.catalog.decisions import Region
from patchword_core.library.folder_files import NOT_KNOWN, FolderFiles
from patchword_core.library.regions import with_regions
from patchword_core.library.words import PhotoWords, ReviewedWord, read_words, standing
from patchword_core.predictions import (
    LABELS_PER_SEGMENT,
    UNLABELLED,
    Lexicon,
    Prediction,
    probably_empty,
    to_annotation,
)
from patchword_core.records import Segment, WordScore
from patchword_core.vocabulary.spelling import word_key


@dataclass(frozen=True, eq=False)
class PhotoView:
    """One photo's words and segments. `kind` is None until it is annotated.

    `words` leaves out the rejected ones, and `scores` covers all the model's words. A segment's id
    is its position in `segments` and its value in `segment_map`, which is upright and reduced.
    A caption or the user says that it is `empty`, and a model that it is `probably_empty`.
    """

    file: str
    width: int | None
    height: int | None
    problem: str | None
    kind: Literal["trained", "suggested"] | None
    words: tuple[ReviewedWord, ...]
    rejected: tuple[str, ...]
    empty: bool
    probably_empty: bool
    regions: Mapping[int, Region] = field(repr=False)
    _names: tuple[str | None, ...]
    _prediction: Prediction = field(repr=False)
    _lexicon: Lexicon = field(repr=False)

    @property
    def segment_map(self) -> Ints:
        return self._prediction.segment_map

    @cached_property
    def scores(self) -> Mapping[str, float]:
        scores: dict[str, float] = {}
        for word, score in zip(self._lexicon.words, self._prediction.scores.tolist(), strict=True):
            scores[word] = max(score, scores.get(word, 0.0))
        return scores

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
        settled = bool(self.words or self.rejected or self.empty)
        return settled and all(word.state == "accepted" for word in self.words)

    @property
    def renamed(self) -> frozenset[int]:
        return frozenset(self.regions)

    def distribution(self, segment_id: int) -> tuple[WordScore, ...]:
        """What the model makes of a segment: all its words, best first."""
        merged: defaultdict[str, float] = defaultdict(float)
        shares = self._prediction.distributions[segment_id].tolist()
        for word, share in zip(self._lexicon.words, shares, strict=True):
            merged[word] += share
        return tuple(WordScore(*pair) for pair in sorted(merged.items(), key=lambda pair: -pair[1]))

    def heat_map(self, word: str) -> Floats:
        """How likely each pixel's segment is to be the word. A renamed segment is certain."""
        columns = [word_key(each) == word_key(word) for each in self._lexicon.words]
        heat = np.zeros(len(self._names), np.float32)
        if any(columns) and self._names:
            heat[:] = self._prediction.distributions[:, columns].sum(axis=1)
        heat[list(self.regions)] = self._named(word)[list(self.regions)]
        return heat[self.segment_map]

    def share(self, word: str) -> float:
        """The part of the photo that is named with the word."""
        named = self._named(word)
        return float(named[self.segment_map].mean()) if named.any() else 0.0

    def _named(self, word: str) -> Bools:
        return np.array([word_key(name or "") == word_key(word) for name in self._names], bool)


# A segment whose word is rejected takes another of the photo's words only if it is this likely.
_RUNNER_UP = 0.1
_NOTHING = np.zeros(0, np.float32)
_NO_LEXICON = Lexicon(
    "", "trained", (), np.zeros(0, int), _NOTHING, np.zeros((0, 2), int), _NOTHING
)


def read_views(folder: FolderFiles, files: Sequence[str], generosity: float) -> list[PhotoView]:
    folder.rows(files)
    keys, headers = list(map(folder.recogniser.key, files)), list(map(folder.header, files))
    views = []
    with folder.catalog.reading() as db:
        records = list(map(photos.files_at(db, keys).get, keys))
        numbers = [(record and record.readable_photo) or NOT_KNOWN for record in records]
        naming, regions = folder.naming(db), decisions.regions_of(db, numbers)
        found = read_words(db, numbers, headers, naming)
        for file, header, record, photo, words in zip(
            files, headers, records, numbers, found, strict=True
        ):
            if stored := results.load(db, photo):
                prediction = stored[1].unpack()
            else:
                prediction = _blank(photos.look_of(db, photo)[:2] if photo else header.size)
            renames = words.lexicon.renames if words.lexicon else naming.renames
            named = standing(regions[photo], words.settled, renames)
            problem = record.problem if record else header.problem
            views.append(_view(file, problem, prediction, words, named, generosity))
    return views


def _view(
    file: str,
    problem: str | None,
    prediction: Prediction,
    words: PhotoWords,
    regions: Sequence[Region],
    generosity: float,
) -> PhotoView:
    if words.scores is not None:
        prediction = replace(prediction, scores=words.scores)
    prediction, named = with_regions(prediction, regions)
    lexicon = words.lexicon.named if words.lexicon else _NO_LEXICON
    shown, rejected = words.shown(generosity), words.rejected
    names = [None if n == UNLABELLED else lexicon.words[n] for n in prediction.segment_words]
    for segment, name in enumerate(names):
        if segment in named:
            names[segment] = named[segment].word
        elif words.empty:
            names[segment] = None
        elif name in rejected:
            offered = _offered(prediction, lexicon, rejected)[segment]
            next_best = lexicon.words[offered.argmax()]
            likely = offered.max() >= _RUNNER_UP and any(one.word == next_best for one in shown)
            names[segment] = next_best if likely else None
    return PhotoView(
        file=file,
        width=prediction.width or None,
        height=prediction.height or None,
        problem=problem,
        kind=lexicon.kind if words.lexicon else None,
        words=shown,
        rejected=rejected,
        empty=words.empty,
        probably_empty=bool(
            probably_empty(np.array(words.shortlist.presence)) and not (shown or words.empty)
        ),
        regions=named,
        _names=tuple(names),
        _prediction=prediction,
        _lexicon=lexicon,
    )


def _offered(prediction: Prediction, lexicon: Lexicon, rejected: Sequence[str]) -> Floats:
    """The segments' distributions with the rejected words ranked last."""
    offered = prediction.distributions.copy()
    if len(offered) and rejected:
        offered[:, [word in rejected for word in lexicon.words]] = -1
    return offered


def _blank(size: tuple[int, int] | None) -> Prediction:
    size = size or (0, 0)
    no_map, no_words = np.zeros((0, 0), np.int32), np.zeros(0, np.int32)
    return Prediction(*size, _NOTHING, _NOTHING, _NOTHING, no_map, _NOTHING.reshape(0, 0), no_words)
