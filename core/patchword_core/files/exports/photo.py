"""What every export format is given about a photo."""

import json
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from patchword_core.arrays import Ints
from patchword_core.records import Segment


@dataclass(frozen=True)
class ExportedWord:
    """`share` is the part of the photo that the word names; None when there are no segments."""

    word: str
    score: float
    state: str
    share: float | None


@dataclass(frozen=True, eq=False)
class ExportedPhoto:
    """`map_at` takes (rows, columns) and a value for each segment, and gives the map of those."""

    file: str
    width: int
    height: int
    words: tuple[ExportedWord, ...]
    segments: tuple[Segment, ...]
    map_at: Callable[[tuple[int, int], Ints], Ints]

    @property
    def region_words(self) -> list[str]:
        """The segments' names, each once."""
        return list(dict.fromkeys(each.word for each in self.segments if each.word is not None))

    def regions(self, width: int, height: int) -> Ints:
        """Each pixel's position in `region_words`, counted from 1; 0 is unlabelled."""
        numbers = {word: number for number, word in enumerate([None, *self.region_words])}
        by_segment = np.array([numbers[segment.word] for segment in self.segments])
        return self.map_at((height, width), by_segment)

    def region_score(self, word: str) -> float:
        """The mean of the word's probability over its region. A name the user gave counts as 1."""
        named = [segment for segment in self.segments if segment.word == word]
        scores = [next((s.score for s in each.labels if s.word == word), 1.0) for each in named]
        return float(np.average(scores, weights=[segment.area for segment in named]))


def json_bytes(record: object) -> bytes:
    """In ASCII, since pycocotools and others open JSON in the locale's encoding."""
    return json.dumps(record).encode()
