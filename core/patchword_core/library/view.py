"""One photo as the user sees it: the latest prediction with every decision applied."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from patchword_core.arrays import Floats, Ints, Pixels
from patchword_core.catalog import photos, results
from patchword_core.catalog.database import Connection
from patchword_core.catalog.outlines import outlines_of
from patchword_core.library.carving import Carved, carve
from patchword_core.library.folder_files import NOT_KNOWN, FolderFiles
from patchword_core.library.words import PhotoWords, ReviewedWord, read_words, standing
from patchword_core.outlines import Outline
from patchword_core.predictions import (
    BACKGROUND,
    LABELS_PER_SEGMENT,
    UNLABELLED,
    Lexicon,
    Prediction,
    probably_empty,
    to_annotation,
)
from patchword_core.records import Segment, WordScore
from patchword_core.region_quality import RegionQuality
from patchword_core.scanning.headers import Header
from patchword_core.scanning.written_words import FileKeyword
from patchword_core.vocabulary.renames import Renames
from patchword_core.vocabulary.spelling import word_key

# Lays the lessons over the words of some rows.
Teach = Callable[[Sequence[int], Sequence[PhotoWords]], list[PhotoWords]]


@dataclass(frozen=True, eq=False)
class PhotoView:
    """One photo's words and segments. `kind` is None until it is annotated.

    `words` leaves out the rejected ones, and `scores` covers the model's words and the taught
    ones. A segment's id is its position in `segments` and its value in `segment_map`, which is
    upright and reduced. `captured` is in seconds since 1970 by the camera's clock.
    A caption or the user says that it is `empty`, and a model that it is `probably_empty`.
    `drawn` holds all the user's outlines, oldest first, even those that others hide.
    `keywords` are those in its file and sidecars, and `renames` give their names.
    """

    file: str
    width: int | None
    height: int | None
    captured: float | None
    problem: str | None
    kind: Literal["trained", "suggested"] | None
    words: tuple[ReviewedWord, ...]
    rejected: tuple[str, ...]
    empty: bool
    probably_empty: bool
    drawn: tuple[Outline, ...] = field(repr=False)
    keywords: tuple[FileKeyword, ...] = field(repr=False)
    renames: Renames = field(repr=False)
    _words: PhotoWords = field(repr=False)
    _generosity: float
    _names: tuple[str | None, ...]
    _carved: Carved = field(repr=False)
    _lexicon: Lexicon = field(repr=False)

    @property
    def _prediction(self) -> Prediction:
        return self._carved.prediction

    @property
    def outlines(self) -> Mapping[int, Outline]:
        """The user's outlines that show, by the id of the segment that each one is."""
        return self._carved.outlines

    @property
    def finished(self) -> bool:
        """The user has said that whatever has no outline is background."""
        return any(outline.kind == "rest" for outline in self.drawn)

    @property
    def region_quality(self) -> RegionQuality:
        return self._lexicon.regions

    @property
    def follows_edges(self) -> bool:
        """Whether its borders at full size depend on the photo's pixels."""
        return self._prediction.background is not None

    @property
    def segment_map(self) -> Ints:
        return self._prediction.segment_map

    @cached_property
    def scores(self) -> Mapping[str, float]:
        scores: dict[str, float] = {}
        for word, score in zip(self._lexicon.words, self._prediction.scores.tolist(), strict=True):
            scores[word] = max(score, scores.get(word, 0.0))
        for word in self._words.lexicon.hidden if self._words.lexicon else ():
            del scores[word]
        return scores | self._words.taught_scores()

    @property
    def done(self) -> bool:
        """The user has accepted all, so that nothing more is suggested."""
        return self._words.done

    def threshold(self, word: str) -> float | None:
        """The score from which the word is suggested, or None if it is not at any."""
        return self._words.threshold(word, self._generosity)

    @cached_property
    def segments(self) -> tuple[Segment, ...]:
        """Worked out when first asked for, being most of what a view costs."""
        barred = self._words.barred
        offered = _offered(self._prediction, self._lexicon, barred)
        seen = to_annotation(replace(self._prediction, distributions=offered), self._lexicon)
        segments = []
        for segment, name in zip(seen.segments, self._names, strict=True):
            labels = [label for label in segment.labels if label.word not in barred]
            if name and segment.id in self.renamed:
                others = [label for label in labels if label.word != name and label.score > 0]
                labels = [WordScore(name, 1.0), *others][:LABELS_PER_SEGMENT]
            area = float(self._areas[segment.id])
            segments.append(replace(segment, word=name, labels=tuple(labels), area=area))
        return tuple(segments)

    @property
    def reviewed(self) -> bool:
        """Something is settled, and no suggestion is waiting."""
        settled = bool(self.words or self.rejected or self.empty or self.done)
        return settled and all(word.state == "accepted" for word in self.words)

    @property
    def renamed(self) -> frozenset[int]:
        """The segments whose word, or whose being background, the user has settled."""
        return frozenset(segment for segment, own in self.outlines.items() if not own.denied)

    @property
    def has_guesses(self) -> bool:
        """Some of the photo is as a model left it, and not as the user named or outlined it."""
        return not self.empty and len(self.renamed) < len(self._names)

    @cached_property
    def joined(self) -> "PhotoView":
        """With its regions as its segments: neighbours that the model gave one name are one."""
        from patchword_core.segmentation.pieces import joined

        if not self._names:
            return self
        numbers: dict[object, int] = {}
        codes = self._prediction.segment_words.tolist()
        kinds = [
            segment if segment in self.outlines or code == UNLABELLED else name
            for segment, (name, code) in enumerate(zip(self._names, codes, strict=True))
        ]
        regions = joined(
            self.segment_map, np.array([numbers.setdefault(k, len(numbers)) for k in kinds])
        )
        names = tuple(self._names[first] for first in np.unique(regions, return_index=True)[1])
        return replace(self, _names=names, _carved=self._carved.joined(regions))

    def map_at(self, shape: tuple[int, int], values: Ints, pixels: Pixels | None = None) -> Ints:
        """Each segment's value on a grid of (rows, columns), with drawn outlines exactly as drawn.

        Given the photo's `pixels` at that size, the other borders follow their edges.
        """
        return self._carved.map_at(shape, values, pixels)

    def segments_at(self, down: Floats, across: Floats) -> Ints:
        """The ids where some rows and columns cross. These rise within 0 to 1 across the photo."""
        return self._carved.ids_at(down, across)

    def background_chance(self, segment_id: int) -> float | None:
        """The chance that a segment shows none of the words, if the model has a background."""
        chances = self._prediction.background
        return None if chances is None or chances.max() < _NEVER else float(chances[segment_id])

    def distribution(self, segment_id: int) -> tuple[WordScore, ...]:
        """What the model makes of a segment: all its words, best first."""
        merged: defaultdict[str, float] = defaultdict(float)
        shares = self._chances[segment_id].tolist()
        for word, share in zip(self._lexicon.words, shares, strict=True):
            if not (self._words.lexicon and word in self._words.lexicon.hidden):
                merged[word] += share
        return tuple(WordScore(*pair) for pair in sorted(merged.items(), key=lambda pair: -pair[1]))

    def heat_map(self, word: str) -> Floats:
        """How likely each pixel's segment is to be the word. A renamed segment is certain."""
        columns = [word_key(each) == word_key(word) for each in self._lexicon.words]
        heat = np.zeros(len(self._names), np.float32)
        if any(columns) and self._names:
            heat[:] = self._chances[:, columns].sum(axis=1)
        for segment, own in self.outlines.items():
            is_word = word_key(own.word or "") == word_key(word)
            if is_word or not own.denied:
                heat[segment] = is_word and not own.denied
        return heat[self.segment_map]

    def share(self, word: str) -> float:
        """The part of the photo that is named with the word."""
        return sum(share for name, share in self.shares.items() if word_key(name) == word_key(word))

    @cached_property
    def shares(self) -> Mapping[str, float]:
        """The part of the photo under each name that any segment has."""
        shares: defaultdict[str, float] = defaultdict(float)
        for name, area in zip(self._names, self._areas.tolist(), strict=True):
            if name is not None:
                shares[name] += area
        return dict(shares)

    @property
    def background_share(self) -> float:
        return float(self._areas[self._prediction.segment_words == BACKGROUND].sum())

    @cached_property
    def _areas(self) -> Floats:
        return self._carved.shares

    @cached_property
    def _chances(self) -> Floats:
        """The distributions, less each segment's chance of being background."""
        distributions, background = self._prediction.distributions, self._prediction.background
        return distributions if background is None else distributions * (1 - background)[:, None]


# A segment whose word is rejected takes another of the photo's words only if it is this likely.
_RUNNER_UP = 0.1
_NEVER = 0.01
_NOTHING = np.zeros(0, np.float32)
_NO_LEXICON = Lexicon(
    "", "trained", (), np.zeros(0, int), _NOTHING, np.zeros((0, 2), int), _NOTHING
)


def read_views(
    folder: FolderFiles, files: Sequence[str], generosity: float, teach: Teach | None
) -> list[PhotoView]:
    rows = folder.rows(files)
    keys, headers = list(map(folder.recogniser.key, files)), list(map(folder.header, files))
    with folder.catalog.reading() as db:
        records = list(map(photos.files_at(db, keys).get, keys))
        numbers = [(record and record.readable_photo) or NOT_KNOWN for record in records]
        naming, outlines = folder.naming(db), outlines_of(db, numbers)
        found = read_words(db, numbers, headers, naming)
        predictions = [_prediction(db, *pair) for pair in zip(numbers, headers, strict=True)]
        times = photos.capture_times(db, numbers)
    views = []
    for at, words in enumerate(teach(rows, found) if teach else found):
        renames = words.lexicon.renames if words.lexicon else naming.renames
        drawn = [each for each in outlines[numbers[at]] if each.kind != "answer"]
        named = standing(drawn, words.settled, renames)
        problem = (records[at] or headers[at]).problem
        parts = predictions[at], words, named, headers[at].keywords, renames
        captured = headers[at].captured or times.get(numbers[at])
        views.append(_view(files[at], captured, problem, *parts, generosity))
    return views


def _prediction(db: Connection, photo: int, header: Header) -> Prediction:
    if stored := results.load(db, photo):
        return stored[1].unpack()
    return _blank(photos.look_of(db, photo)[:2] if photo else header.size)


def _view(
    file: str,
    captured: float | None,
    problem: str | None,
    prediction: Prediction,
    words: PhotoWords,
    outlines: Sequence[Outline],
    keywords: tuple[FileKeyword, ...],
    renames: Renames,
    generosity: float,
) -> PhotoView:
    if words.scores is not None:
        prediction = replace(prediction, scores=words.scores)
    carved = carve(prediction, outlines)
    lexicon = words.lexicon.named if words.lexicon else _NO_LEXICON
    shown, rejected = words.shown(generosity), words.rejected
    names, codes = _names(carved, lexicon, words, [one.word for one in shown])
    return PhotoView(
        file=file,
        width=prediction.width or None,
        height=prediction.height or None,
        captured=captured,
        problem=problem,
        kind=lexicon.kind if words.lexicon else None,
        words=shown,
        rejected=rejected,
        empty=words.empty,
        probably_empty=bool(
            probably_empty(np.array(words.shortlist.presence)) and not (shown or words.empty)
        ),
        drawn=tuple(outlines),
        keywords=keywords,
        renames=renames,
        _words=words,
        _generosity=generosity,
        _names=tuple(names),
        _carved=replace(carved, prediction=replace(carved.prediction, segment_words=codes)),
        _lexicon=lexicon,
    )


def _names(
    carved: Carved, lexicon: Lexicon, words: PhotoWords, shown: Sequence[str]
) -> tuple[list[str | None], Ints]:
    """Each segment's name, and for those without one UNLABELLED or BACKGROUND."""
    prediction, rejected = carved.prediction, words.barred
    codes = prediction.segment_words.copy()
    names = [lexicon.words[code] if code >= 0 else None for code in codes.tolist()]
    for segment, name in enumerate(names):
        own = carved.outlines.get(segment)
        if own and not own.denied:
            names[segment], codes[segment] = own.word, 0 if own.word else BACKGROUND
        elif words.empty:
            names[segment], codes[segment] = None, BACKGROUND
        elif own and own.kind == "drawn":
            # What was rubbed out must not come back under another word.
            names[segment] = None
            codes[segment] = UNLABELLED if prediction.background is None else BACKGROUND
        elif own or name in rejected:
            barred = (*rejected, own.word if own else None)
            names[segment], codes[segment] = _next_best(prediction, segment, lexicon, barred, shown)
    return names, codes


def _next_best(
    prediction: Prediction,
    segment: int,
    lexicon: Lexicon,
    barred: Sequence[str | None],
    shown: Sequence[str],
) -> tuple[str | None, int]:
    background = 0.0 if prediction.background is None else prediction.background[segment]
    allowed = np.array([word not in barred for word in lexicon.words], bool)
    chances = prediction.distributions[segment] * allowed * (1 - background)
    best = chances.max(initial=0)
    if background > max(best, _NEVER):
        return None, BACKGROUND
    if best >= _RUNNER_UP and (word := lexicon.words[chances.argmax()]) in shown:
        return word, int(chances.argmax())
    return None, UNLABELLED


def _offered(prediction: Prediction, lexicon: Lexicon, rejected: Collection[str]) -> Floats:
    """The segments' distributions with the rejected words ranked last."""
    offered = prediction.distributions.copy()
    if len(offered) and rejected:
        offered[:, [word in rejected for word in lexicon.words]] = -1
    return offered


def _blank(size: tuple[int, int] | None) -> Prediction:
    size = size or (0, 0)
    no_map, no_words = np.zeros((0, 0), np.int32), np.zeros(0, np.int32)
    return Prediction(*size, _NOTHING, _NOTHING, _NOTHING, no_map, _NOTHING.reshape(0, 0), no_words)
