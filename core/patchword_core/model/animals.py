"""A prediction from the animals in a frame: its words, and objects and regions that agree."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from patchword_core.arrays import Arrays, Floats, Ints
from patchword_core.extraction.segmentation.pieces import renumbered
from patchword_core.learning.animals.finder import CROPPED, Candidates
from patchword_core.learning.animals.naming import Animals
from patchword_core.learning.animals.presence import Sighted
from patchword_core.learning.objects.detector import Found
from patchword_core.learning.words.inference import node_potentials
from patchword_core.learning.words.tree_crf import potentials
from patchword_core.model.format import Learned
from patchword_core.model.objects import in_pixels
from patchword_core.outlines.geometry.outline import resized
from patchword_core.predictions import BACKGROUND, Lexicon, Prediction, probably_empty


class Words(NamedTuple):
    """N photos' `scores` if anything is there, their potentials, and the chance that it is."""

    scores: Floats
    node: Floats
    edge: Floats
    presence: Floats


class Unnamed(NamedTuple):
    """A frame's N animals, which have no words yet, and their crops' `odds` (N, words)."""

    found: Found
    odds: Floats


def name_animals(
    learned: Learned, animals: Animals, features: Sequence[Arrays], runs: Ints, hints: Floats | None
) -> tuple[Words, list[Unnamed]]:
    frames = [Candidates.among(photo) for photo in features]
    sighted = animals.judge(frames, runs)
    presence = np.array([one.presence for one in sighted], np.float32)
    counts = [len(frame.vectors) for frame in frames]
    vectors = learned.vector_scaling(np.vstack([frame.vectors for frame in frames]))
    starts = np.cumsum(counts)[:-1]
    crops = np.split(vectors, starts)
    node, edge = potentials(learned.crf, *animals.naming.pooled(crops, hints, sighted, runs))
    hints = None if hints is None else hints.repeat(counts, axis=0)
    by_crop = np.split(potentials(learned.crf, animals.naming.whitened(vectors), hints)[0], starts)
    unnamed = list(map(_unnamed, frames, sighted, by_crop))
    if not animals.naming.sharpness:
        # A second animal may be of another species.
        for own, one in zip(node, unnamed, strict=True):
            if len(one.odds) > 1:
                np.maximum(own, one.odds.max(axis=0), out=own)
    tree, thresholds = learned.lexicon.edges, learned.lexicon.thresholds
    scores = animals.naming.scores(tree, (node, edge), presence, thresholds)
    node = node_potentials(tree, scores, edge).astype(np.float32)
    return Words(scores, node, edge.astype(np.float32), presence), unnamed


def with_animals(prediction: Prediction, animals: Unnamed, lexicon: Lexicon) -> Prediction:
    """The prediction with the animals as its objects and regions, under the words that it has.

    Words beyond the CRF's `lexicon` are known only from outlines, and keep their regions.
    """
    known = len(lexicon.words)
    given = lexicon.choose(prediction.scores[:known])
    words = np.where(given, animals.odds, -np.inf).argmax(axis=1)
    found = animals.found._replace(words=words).take(given[words])
    rows, columns = prediction.segment_map.shape
    overlaid, count = prediction.segment_map.astype(np.int32), len(prediction.segment_words)
    cells = in_pixels(found, columns, rows).boxes.tolist()
    for number, (left, top, width, height) in reversed(list(enumerate(cells))):
        window = overlaid[top : top + height, left : left + width]
        window[resized(found.masks[number], window.shape)] = count + number
    segment_map, kept = renumbered(overlaid)
    is_outlined = prediction.segment_words >= known
    certain = np.eye(prediction.distributions.shape[1], dtype=np.float32)[found.words]
    names = np.r_[np.where(is_outlined, prediction.segment_words, BACKGROUND), found.words][kept]
    if not (given.any() or probably_empty(np.array(prediction.presence))):
        # A frame that cannot be named is the one whose crop a reviewer needs most.
        found = animals.found._replace(words=animals.odds.argmax(axis=1), scores=0 * words)
    return replace(
        prediction,
        segment_map=segment_map,
        distributions=np.vstack([prediction.distributions, certain])[kept],
        segment_words=names,
        background=(names == BACKGROUND).astype(np.float32),
        objects=in_pixels(found, prediction.width, prediction.height),
    )


def _unnamed(frame: Candidates, sighted: Sighted, by_crop: Floats) -> Unnamed:
    """An animal that has no crop of its own is taken to be like the best one."""
    rows = sighted.animals
    found = Found(0 * rows, sighted.chances[rows], frame.boxes[rows], frame.masks[rows])
    return Unnamed(found, by_crop[np.where(rows < CROPPED, rows, sighted.best)])
