"""A model file's words and their tree, which are read without loading the learners."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from patchword_core.arrays import Arrays
from patchword_core.model.model_file import Header, read_model_file, reporting_damage
from patchword_core.predictions import Lexicon
from patchword_core.region_quality import RegionQuality


def read_lexicon(path: Path) -> Lexicon:
    with reporting_damage(path):
        header, arrays = read_model_file(path, ("counts", "thresholds", "edges", "strengths"))
        return with_regions(stored_lexicon(header, arrays), *stored_regions(header))


def stored_lexicon(header: Header, arrays: Arrays) -> Lexicon:
    words, counts, edges = tuple(header["words"]), arrays["counts"], arrays["edges"]
    spelt = all(isinstance(word, str) for word in words)
    if not spelt or len(counts) != len(words) or edges.max(initial=0) >= len(words):
        raise ValueError("the words do not match the arrays")
    return Lexicon(
        str(header["id"]),
        "trained",
        words,
        counts,
        arrays["thresholds"],
        edges,
        arrays["strengths"],
        header["choices"]["renamed"],
    )


def stored_regions(header: Header) -> tuple[tuple[str, ...], RegionQuality]:
    """The words that only outlines taught, and the regions' quality. Version 1 has neither."""
    added = tuple(map(str, header.get("added_words", ())))
    return added, RegionQuality.from_json(header.get("region_quality", {}))


def with_regions(of_crf: Lexicon, added: tuple[str, ...], quality: RegionQuality) -> Lexicon:
    """The whole model's lexicon, in which the `added` words follow the CRF's."""
    return replace(
        of_crf,
        words=of_crf.words + added,
        counts=np.pad(of_crf.counts, (0, len(added)), constant_values=1),
        thresholds=np.pad(of_crf.thresholds, (0, len(added)), constant_values=0.5),
        regions=quality,
    )
