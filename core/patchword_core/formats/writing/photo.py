"""What every export format is given about a photo."""

import json
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from patchword_core.arrays import Bools, Ints
from patchword_core.records import Segment


@dataclass(frozen=True)
class ExportedWord:
    """`share` is the part of the photo that the word names; None when there are no segments."""

    word: str
    score: float
    state: str
    share: float | None


@dataclass(frozen=True, eq=False)
class ExportedObject:
    """`inside` is its box, whose top left pixel is at (x, y) `corner`."""

    word: str
    score: float
    is_drawn: bool
    inside: Bools
    corner: tuple[int, int]


@dataclass(frozen=True, eq=False)
class ExportedPhoto:
    """`map_at` takes (rows, columns) and a value for each segment, and gives the map of those.

    `drawn` holds the ids of the segments that the user outlined, each of which is one object.
    """

    file: str
    width: int
    height: int
    words: tuple[ExportedWord, ...]
    segments: tuple[Segment, ...]
    map_at: Callable[[tuple[int, int], Ints], Ints]
    drawn: Collection[int] = ()

    @property
    def region_words(self) -> list[str]:
        """The segments' names, each once."""
        return list(dict.fromkeys(each.word for each in self.segments if each.word is not None))

    def regions(self, width: int, height: int) -> Ints:
        """Each pixel's position in `region_words`, counted from 1; 0 is unlabelled."""
        numbers = {word: number for number, word in enumerate([None, *self.region_words])}
        by_segment = np.array([numbers[segment.word] for segment in self.segments])
        return self.map_at((height, width), by_segment)

    def objects(
        self, split: bool, shape: tuple[int, int] | None = None
    ) -> Iterator[ExportedObject]:
        """On a grid of (rows, columns), by default the photo's pixels.

        A model does not count objects. All its regions with one word are one, unless `split`.
        """
        from scipy import ndimage

        groups: dict[tuple[str, int | None], list[Segment]] = {}
        numbers = np.zeros(len(self.segments), int)
        for at, each in enumerate(self.segments):
            if each.word is not None:
                key = each.word, at if at in self.drawn else None
                groups.setdefault(key, []).append(each)
                numbers[at] = list(groups).index(key) + 1
        found = self.map_at(shape or (self.height, self.width), numbers)
        windows = ndimage.find_objects(found, len(groups)) if groups else []
        for number, ((word, own), window) in enumerate(zip(groups, windows, strict=True), 1):
            if window is None:
                continue
            inside, score = found[window] == number, _score(word, groups[word, own])
            parts = ndimage.label(inside, np.ones((3, 3)))[0] if split and own is None else inside
            for part, (down, across) in enumerate(
                ndimage.find_objects(parts.astype(np.int32, copy=False)), 1
            ):
                corner = window[1].start + across.start, window[0].start + down.start
                yield ExportedObject(
                    word, score, own is not None, parts[down, across] == part, corner
                )


def _score(word: str, named: list[Segment]) -> float:
    """The mean of the word's probability over some segments. A name the user gave counts as 1."""
    scores = [next((s.score for s in each.labels if s.word == word), 1.0) for each in named]
    weights = [segment.area for segment in named]
    return fmean(scores, weights if any(weights) else None)


def json_bytes(record: object) -> bytes:
    """In ASCII, since pycocotools and others open JSON in the locale's encoding."""
    return json.dumps(record).encode()
