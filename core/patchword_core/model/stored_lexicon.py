"""A model file's words and their tree, which are read without loading the learners."""

from dataclasses import replace
from pathlib import Path
from typing import Self

import msgspec
import numpy as np

from patchword_core.arrays import Arrays
from patchword_core.model.model_file import Header, read_model_file, reporting_damage
from patchword_core.predictions import Lexicon
from patchword_core.region_quality import RegionQuality

_ARRAYS = "counts", "thresholds", "edges", "strengths"


class _StoredChoices(msgspec.Struct):
    left_out: tuple[str, ...]
    renamed: dict[str, str]


class StoredWords(msgspec.Struct, kw_only=True):
    """The header's entries about words. Version 1 lacks those that have a default."""

    id: str
    words: tuple[str, ...]
    choices: _StoredChoices
    added_words: tuple[str, ...] = ()
    region_quality: RegionQuality = RegionQuality()

    @classmethod
    def of(cls, header: Header) -> Self:
        # Not strict, since a caller of `train` may have given 1 for True or 3.0 for 3.
        return msgspec.convert(header, cls, strict=False)

    def lexicon(self, arrays: Arrays) -> Lexicon:
        """The CRF's lexicon, which lacks the added words."""
        counts, thresholds, edges, strengths = (arrays[name] for name in _ARRAYS)
        if len(counts) != len(self.words) or edges.max(initial=0) >= len(self.words):
            raise ValueError("the words do not match the arrays")
        renamed = self.choices.renamed
        lexicon = Lexicon(
            self.id, "trained", self.words, counts, thresholds, edges, strengths, renamed
        )
        return replace(lexicon, held_out=arrays.get("held_out", lexicon.held_out))


def read_lexicon(path: Path) -> Lexicon:
    with reporting_damage(path):
        header, arrays = read_model_file(path, (*_ARRAYS, "held_out"))
        stored = StoredWords.of(header)
        return with_regions(stored.lexicon(arrays), stored.added_words, stored.region_quality)


def with_regions(of_crf: Lexicon, added: tuple[str, ...], quality: RegionQuality) -> Lexicon:
    """The whole model's lexicon, in which the `added` words follow the CRF's."""
    return replace(
        of_crf,
        words=of_crf.words + added,
        counts=np.pad(of_crf.counts, (0, len(added)), constant_values=1),
        thresholds=np.pad(of_crf.thresholds, (0, len(added)), constant_values=0.5),
        regions=quality,
    )
