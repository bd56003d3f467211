"""A model's output in the compact form that the catalog stores."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.errors import PatchwordError
from patchword_core.records import Annotation, Detection, Segment, WordScore
from patchword_core.region_quality import RegionQuality

UNLABELLED = -1
# None of the words.
BACKGROUND = -2
# The longer side of a map that a patch classifier paints, unless it has tiles.
MAP_SIDE = 1024
LABELS_PER_SEGMENT = 5
# What stands between the ids of two lexicons, in that of their union.
JOINED = "+"
# How the id of a lexicon begins that was read from a detector's file.
DETECTED = "detected-"
# Either end of the fewer-to-more control changes every threshold's odds by this factor.
_GENEROSITY_ODDS = 5.0


@dataclass(frozen=True, eq=False)
class Lexicon:
    """What all of one model's predictions share, so that they can be used without the model.

    `counts` is each word's number of training photos. Each row of `edges` joins two words in the
    label tree, with its weight in `strengths`. A "suggested" lexicon has no edges or segments.
    `renamed` holds the renames that the model was trained with, where they are known, and
    `regions` says how far its regions can be trusted. Where a photo has both kinds of prediction,
    the last `borrowed` words are the suggested ones that the trained model lacks.
    `held_out` is the `precision.tally` of the first words, on photos that training held out.
    """

    id: str
    kind: Literal["trained", "suggested"]
    words: tuple[str, ...]
    counts: Ints
    thresholds: Floats
    edges: Ints
    strengths: Floats
    renamed: Mapping[str, str] | None = None
    regions: RegionQuality = field(default_factory=RegionQuality)
    borrowed: int = 0
    held_out: Floats = field(default_factory=lambda: np.zeros(0, np.float32))

    @cached_property
    def own(self) -> "Lexicon":
        """The lexicon without its borrowed words. Segments know only these."""
        if not self.borrowed:
            return self
        end = -self.borrowed
        words, counts, thresholds = self.words[:end], self.counts[:end], self.thresholds[:end]
        name = self.id.rpartition(JOINED)[0]
        return replace(self, id=name, words=words, counts=counts, thresholds=thresholds, borrowed=0)

    @property
    def is_detected(self) -> bool:
        """Whether these suggestions were read from a detector's file, and cannot be made again."""
        return self.id.startswith(DETECTED)

    def among(self, words: Iterable[str | None]) -> Bools:
        """Which of its words are among some."""
        found = np.zeros(len(self.words), bool)
        found[[at for word in words for at in self._positions.get(word or "", ())]] = True
        return found

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for at, word in enumerate(self.words):
            positions.setdefault(word, []).append(at)
        return positions

    def thresholds_at(self, generosity: float) -> Floats:
        """Thresholds from -1 (fewer, surer words) to 1 (more words); 0 is the model's own."""
        return adjusted(self.thresholds, generosity)

    def choose(self, scores: Floats, generosity: float = 0.0) -> Bools:
        return scores >= self.thresholds_at(generosity)


@dataclass(frozen=True, eq=False)
class Objects:
    """The N objects that a model gives a photo, best first. They may overlap.

    `words` (N) indexes the lexicon's words, and `scores` (N) are chances of being right. `boxes`
    (N, 4) are (x, y, width, height) in upright, full-size pixels. Each of `masks` (N, M, M) is
    stretched over its box, and is all true for a word that was learned from boxes alone.

    An animal in a frame that gets no word has a score of 0. It serves only to crop and to count.
    """

    words: Ints
    scores: Floats
    boxes: Ints
    masks: Bools

    def __len__(self) -> int:
        return len(self.words)

    @property
    def named(self) -> "Objects":
        return Objects(*(part[self.scores > 0] for part in vars(self).values()))


NO_OBJECTS = Objects(
    np.zeros(0, np.int32),
    np.zeros(0, np.float32),
    np.zeros((0, 4), np.int32),
    np.ones((0, 1, 1), bool),
)


@dataclass(frozen=True, eq=False)
class Prediction:
    """One photo under one lexicon, with L words, E edges and S segments.

    `node_potentials` (L) and `edge_potentials` (E) are the CRF's log-odds, kept so that fixing a
    word can update the others. `segment_map` is at a reduced size, and empty when S is 0.
    `segment_words` (S) indexes the lexicon's words, or is UNLABELLED or BACKGROUND. Where a patch
    classifier made the segments, `background` (S) is each one's chance of showing none of the
    words, and `distributions` (S, L) take it that it shows one.

    `presence` is the chance that the photo is not empty. The scores allow for it, and the
    potentials do not. A `familiar` photo is like some of the training photos.

    A clip's segments and objects are those of its best frame, `frame_time` seconds into it.
    """

    width: int
    height: int
    scores: Floats
    node_potentials: Floats
    edge_potentials: Floats
    segment_map: Ints
    distributions: Floats
    segment_words: Ints
    presence: float = 1.0
    familiar: bool = True
    background: Floats | None = None
    objects: Objects = NO_OBJECTS
    frame_time: float | None = None


def adjusted(thresholds: Floats, generosity: float) -> Floats:
    odds = thresholds * _GENEROSITY_ODDS**-generosity
    return np.asarray(odds / (odds + 1 - thresholds))


def given_presence(scores: Floats, presence: Floats) -> Floats:
    """The scores (photos, words) adjusted for the chance that a photo is empty.

    The square keeps words off doubtful frames. On held-out camera traps it cut the empty frames
    that got a word from 49% to 10%, for the same F1.
    """
    return np.asarray(scores * presence[:, None] ** 2)


def probably_empty(presence: Floats) -> Bools:
    return presence < 0.5


def check_generosity(generosity: float) -> None:
    if not -1 <= generosity <= 1:
        raise PatchwordError("Generosity runs from -1 (fewer words) to 1 (more words).")


def to_annotation(prediction: Prediction, lexicon: Lexicon, generosity: float = 0.0) -> Annotation:
    scores = prediction.scores
    chosen = np.flatnonzero(lexicon.choose(scores, generosity))
    chosen_words = {lexicon.words[word] for word in chosen}
    return Annotation(
        width=prediction.width,
        height=prediction.height,
        words=_best_first(lexicon, scores, chosen),
        segments=tuple(segments_of(prediction, lexicon)),
        scores=dict(zip(lexicon.words, scores.tolist(), strict=True)),
        segment_map=prediction.segment_map,
        distributions=prediction.distributions,
        objects=tuple(
            one for one in detections(prediction.objects.named, lexicon) if one.word in chosen_words
        ),
        frame_time=prediction.frame_time,
    )


def detections(objects: Objects, lexicon: Lexicon) -> tuple[Detection, ...]:
    parts = objects.words.tolist(), objects.scores.tolist(), objects.boxes.tolist()
    return tuple(
        Detection(lexicon.words[word], score, tuple(box))
        for word, score, box in zip(*parts, strict=True)
    )


def _best_first(lexicon: Lexicon, scores: Floats, among: Ints) -> tuple[WordScore, ...]:
    ranked = among[np.argsort(-scores[among], kind="stable")]
    return tuple(WordScore(lexicon.words[word], float(scores[word])) for word in ranked)


def segments_of(prediction: Prediction, lexicon: Lexicon) -> Iterator[Segment]:
    segment_map, count = prediction.segment_map, len(prediction.distributions)
    if not count:
        return
    rows, columns = segment_map.shape
    # Each segment's cells in every row and in every column.
    by_row, by_column = (
        np.bincount((segment_map + count * lines).ravel(), minlength=count * lines.size)
        for lines in (np.arange(rows)[:, None], np.arange(columns))
    )
    parts = (
        (by_row.reshape(rows, count).sum(axis=0) / segment_map.size).tolist(),
        _extents(by_column.reshape(columns, count) > 0, prediction.width),
        _extents(by_row.reshape(rows, count) > 0, prediction.height),
        _best_labels(prediction.distributions, lexicon),
        prediction.segment_words.tolist(),
    )
    for index, (area, across, down, labels, word) in enumerate(zip(*parts, strict=True)):
        yield Segment(
            id=index,
            area=area,
            box=(across[0], down[0], across[1] - across[0], down[1] - down[0]),
            labels=tuple(labels),
            # An outlined photo that no model has seen has segments, and no words.
            word=lexicon.words[word] if word >= 0 and lexicon.words else None,
            background=word == BACKGROUND,
        )


def _best_labels(distributions: Floats, lexicon: Lexicon) -> list[list[WordScore]]:
    """Each segment's likeliest words, best first."""
    left, segments = distributions.copy(), np.arange(len(distributions))
    labels: list[list[WordScore]] = [[] for _ in segments]
    for _ in range(min(LABELS_PER_SEGMENT, left.shape[1])):
        best = left.argmax(axis=1)
        for its, word, score in zip(
            labels, best.tolist(), left[segments, best].tolist(), strict=True
        ):
            its.append(WordScore(lexicon.words[word], score))
        left[segments, best] = -np.inf
    return labels


def _extents(occupied: Bools, full_size: int) -> list[tuple[int, int]]:
    """The span of each column's occupied cells in full-size pixels, rounded outwards."""
    cells = len(occupied)
    firsts, lasts = occupied.argmax(axis=0).tolist(), occupied[::-1].argmax(axis=0).tolist()
    return [
        (first * full_size // cells, -((from_end - cells) * full_size // cells))
        for first, from_end in zip(firsts, lasts, strict=True)
    ]
