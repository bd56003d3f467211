"""One photo as the user sees it: the latest prediction with every decision applied."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from patchword_core.arrays import Floats, Ints, Pixels
from patchword_core.folder.captions.written_words import FileKeyword
from patchword_core.library.objects import PhotoObject, own_objects, predicted_objects, unanswered
from patchword_core.library.words import PhotoWords, ReviewedWord
from patchword_core.outlines.geometry.outline import Outline
from patchword_core.outlines.geometry.overlay import OutlineOverlay
from patchword_core.predictions import (
    BACKGROUND,
    LABELS_PER_SEGMENT,
    UNLABELLED,
    Lexicon,
    Prediction,
    segments_of,
)
from patchword_core.records import Segment, WordScore
from patchword_core.region_quality import RegionQuality
from patchword_core.vocabulary.renames import Renames
from patchword_core.vocabulary.spelling import word_key

# A background chance below this is a model's way of having no background.
NEVER = 0.01


@dataclass(frozen=True, eq=False)
class PhotoView:
    """One photo's words and segments. `kind` is None until it is annotated.

    `words` leaves out the rejected ones, and `scores` covers the model's words and the taught
    ones. A segment's id is its position in `segments` and its value in `segment_map`, which is
    upright and reduced. `captured` is in seconds since 1970 by the camera's clock.
    A caption or the user says that it is `empty`, and a model that it is `probably_empty`.
    `drawn` holds all the user's outlines, oldest first, even those that others hide.
    `keywords` are those in its file and sidecars, and `renames` give their names. Its `site`
    is the one that a label file gives, or else its outermost subfolder, or "".
    `names` are the segments', and `overlay` is their map with the user's outlines on it.
    """

    file: str
    width: int | None
    height: int | None
    captured: float | None
    site: str
    problem: str | None
    kind: Literal["trained", "suggested"] | None
    words: tuple[ReviewedWord, ...]
    rejected: tuple[str, ...]
    empty: bool
    probably_empty: bool
    drawn: tuple[Outline, ...] = field(repr=False)
    keywords: tuple[FileKeyword, ...] = field(repr=False)
    renames: Renames = field(repr=False)
    names: tuple[str | None, ...] = field(repr=False)
    _words: PhotoWords = field(repr=False)
    _generosity: float
    overlay: OutlineOverlay = field(repr=False)
    _lexicon: Lexicon = field(repr=False)

    @property
    def _prediction(self) -> Prediction:
        return self.overlay.prediction

    @property
    def outlines(self) -> Mapping[int, Outline]:
        """The user's outlines that show, by the id of the segment that each one is."""
        return self.overlay.outlines

    @property
    def finished(self) -> bool:
        """Whether the user has said that whatever has no outline is background."""
        return bool(self.drawn) and any(outline.kind == "rest" for outline in self.drawn)

    @property
    def finished_words(self) -> set[str]:
        """The keys of the words that a label file has finished it for, if it lacks some others."""
        return {word_key(each.word or "") for each in self.drawn if each.kind == "others"}

    @cached_property
    def objects(self) -> tuple[PhotoObject, ...]:
        """The user's objects, oldest first, and then the model's, best first."""
        if not (self.drawn or self._prediction.objects):
            return ()
        frame = self.height or 1, self.width or 1
        return (*own_objects(self.drawn, frame), *unanswered(self.guesses, self.drawn))

    @cached_property
    def guesses(self) -> list[PhotoObject]:
        """The model's objects whose words the photo may have, whatever the user has outlined."""
        allowed = self.detected_words.difference(self._words.barred)
        if self.empty or self.done:
            allowed &= {each.word for each in self.words}
        return [each for each in self.found if each.score and each.word in allowed]

    @cached_property
    def found(self) -> list[PhotoObject]:
        """All the model's objects, even those of a word that the photo is known to lack."""
        if not self._prediction.objects:
            return []
        words = self._words.lexicon.named.words if self._words.lexicon else ()
        frame = self._prediction.height, self._prediction.width
        return predicted_objects(self._prediction.objects, frame, words)

    @cached_property
    def detected_words(self) -> frozenset[str]:
        """The words that the model looks for as objects. Its regions of them count nothing."""
        found = {each.word for each in self.found if each.score}
        if quality := self.region_quality.objects:
            found.update(each.word for each in quality.words)
        hidden = self._words.lexicon.hidden if self._words.lexicon else ()
        return frozenset(found.difference(hidden))

    @property
    def region_quality(self) -> RegionQuality:
        return self._lexicon.regions

    @property
    def frame_time(self) -> float | None:
        """The second of a clip that its segments and objects are of, once it is annotated."""
        return self._prediction.frame_time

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
        if (lexicon := self._words.lexicon) and (predicted := self._words.scores) is not None:
            for word, score in zip(lexicon.named.words, predicted.tolist(), strict=True):
                if word not in lexicon.hidden:
                    scores[word] = max(score, scores.get(word, 0.0))
        return scores | self._words.taught_scores()

    def score(self, name: str) -> float:
        """One word's entry in `scores`, or 0, without working out every word's."""
        return self._words.score(name)

    def is_predicted(self, name: str) -> bool:
        return self._words.is_predicted(name)

    @property
    def done(self) -> bool:
        """Whether the user has accepted all, so that nothing more is suggested."""
        return self._words.done

    def threshold(self, word: str) -> float | None:
        """The score from which the word is suggested, or None if it is not at any."""
        return self._words.threshold(word, self._generosity)

    @cached_property
    def segments(self) -> tuple[Segment, ...]:
        """The named segments. They are most of what a view costs, so are made when first used."""
        barred = self._words.barred
        offered = _offered(self._prediction, self._lexicon, barred)
        seen = segments_of(replace(self._prediction, distributions=offered), self._lexicon)
        segments = []
        for segment, name, area in zip(seen, self.names, self.areas.tolist(), strict=True):
            labels = [label for label in segment.labels if label.word not in barred]
            if name and segment.id in self.renamed:
                others = [label for label in labels if label.word != name and label.score > 0]
                labels = [WordScore(name, 1.0), *others][:LABELS_PER_SEGMENT]
            segments.append(
                Segment(segment.id, area, segment.box, tuple(labels), name, segment.background)
            )
        return tuple(segments)

    @property
    def name_scores(self) -> list[float]:
        """Each segment's probability of its name: 1 if the user gave it, and 0 if it has none."""
        chances, codes = self._prediction.distributions, self._prediction.segment_words.tolist()
        return [
            1.0 if at in self.renamed else chances.item(at, code) if name else 0.0
            for at, (name, code) in enumerate(zip(self.names, codes, strict=True))
        ]

    @property
    def reviewed(self) -> bool:
        """Whether something is settled, and no suggestion is waiting."""
        settled = bool(self.words or self.rejected or self.empty or self.done)
        return settled and all(word.state == "accepted" for word in self.words)

    @cached_property
    def renamed(self) -> frozenset[int]:
        """The segments whose word, or whose being background, the user has settled."""
        return frozenset(segment for segment, own in self.outlines.items() if not own.denied)

    @property
    def has_guesses(self) -> bool:
        """Whether some of the photo is as a model left it, and not as the user outlined it."""
        return not self.empty and len(self.renamed) < len(self.names)

    @cached_property
    def joined(self) -> "PhotoView":
        """The view with regions as its segments: neighbours with one predicted name are one."""
        from patchword_core.extraction.segmentation.pieces import joined

        if not self.names:
            return self
        numbers: dict[object, int] = {}
        codes = self._prediction.segment_words.tolist()
        kinds = [
            segment if segment in self.outlines or code == UNLABELLED else name
            for segment, (name, code) in enumerate(zip(self.names, codes, strict=True))
        ]
        regions = joined(
            self.segment_map, np.array([numbers.setdefault(k, len(numbers)) for k in kinds])
        )
        names = tuple(self.names[first] for first in np.unique(regions, return_index=True)[1])
        return replace(self, names=names, overlay=self.overlay.joined(regions))

    def map_at(self, shape: tuple[int, int], values: Ints, pixels: Pixels | None = None) -> Ints:
        """Each segment's value on a grid of (rows, columns), with drawn outlines exactly as drawn.

        Given the photo's `pixels` at that size, the other borders follow their edges.
        """
        return self.overlay.map_at(shape, values, pixels)

    def segments_at(self, down: Floats, across: Floats) -> Ints:
        """The ids where some rows and columns cross. These rise within 0 to 1 across the photo."""
        return self.overlay.ids_at(down, across)

    def background_chance(self, segment_id: int) -> float | None:
        """The chance that a segment shows none of the words, if the model has a background."""
        chances = self._prediction.background
        return None if chances is None or chances.max() < NEVER else float(chances[segment_id])

    def distribution(self, segment_id: int) -> tuple[WordScore, ...]:
        """What the model makes of a segment: all its words, best first."""
        merged: defaultdict[str, float] = defaultdict(float)
        shares = self._probabilities[segment_id].tolist()
        for word, share in zip(self._lexicon.words, shares, strict=True):
            if not (self._words.lexicon and word in self._words.lexicon.hidden):
                merged[word] += share
        return tuple(WordScore(*pair) for pair in sorted(merged.items(), key=lambda pair: -pair[1]))

    def heat_map(self, word: str) -> Floats:
        """How likely each pixel's segment is to be the word. A renamed segment is certain."""
        columns = [word_key(each) == word_key(word) for each in self._lexicon.words]
        heat = np.zeros(len(self.names), np.float32)
        if any(columns) and self.names:
            heat[:] = self._probabilities[:, columns].sum(axis=1)
        for segment, own in self.outlines.items():
            is_word = word_key(own.word or "") == word_key(word)
            if is_word or not own.denied:
                heat[segment] = is_word and not own.denied
        return heat[self.segment_map]

    def share(self, word: str) -> float:
        """The part of the photo that is named with the word."""
        return self._shares_by_key.get(word_key(word), 0.0)

    @cached_property
    def _shares_by_key(self) -> dict[str, float]:
        shares: dict[str, float] = {}
        for name, share in self.shares.items():
            shares[word_key(name)] = shares.get(word_key(name), 0.0) + share
        return shares

    @cached_property
    def shares(self) -> Mapping[str, float]:
        """The part of the photo under each name that any segment has."""
        shares: defaultdict[str, float] = defaultdict(float)
        for name, area in zip(self.names, self.areas.tolist(), strict=True):
            if name is not None:
                shares[name] += area
        return dict(shares)

    @property
    def background_share(self) -> float:
        return float(self.areas[self._prediction.segment_words == BACKGROUND].sum())

    @cached_property
    def areas(self) -> Floats:
        """Each segment's part of the photo."""
        return self.overlay.shares

    @cached_property
    def _probabilities(self) -> Floats:
        """The distributions, less each segment's chance of being background."""
        distributions, background = self._prediction.distributions, self._prediction.background
        return distributions if background is None else distributions * (1 - background)[:, None]


def _offered(prediction: Prediction, lexicon: Lexicon, rejected: Collection[str]) -> Floats:
    """The segments' distributions with the rejected words ranked last."""
    offered = prediction.distributions.copy()
    if len(offered) and rejected:
        offered[:, lexicon.among(rejected)] = -1
    return offered
