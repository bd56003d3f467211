"""A model's regions: from a patch classifier's output to a photo's segments and their names."""

from dataclasses import dataclass, field, replace
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import sparse

from patchword_core.arrays import Arrays, Floats, Ints, Pixels
from patchword_core.extraction.segmentation.edges import (
    DIFFUSION_REACH,
    along_edges,
    colours_at,
    diffused,
)
from patchword_core.extraction.segmentation.pieces import divided, renumbered
from patchword_core.learning.patches.classifier import OTHER, PatchClassifier, PatchExamples
from patchword_core.learning.patches.tokens import enlarged
from patchword_core.outlines.geometry.outline import resized
from patchword_core.predictions import BACKGROUND, UNLABELLED, Prediction
from patchword_core.region_quality import RegionQuality

CELLS_A_PATCH = 4
# How the fields of `Painted` are named among a photo's features.
PAINTED_PREFIX, _PARTS = "painted_", ("map", "probabilities", "within")
# Patches are classified in blocks, so that a large frame takes no more memory than a small one.
_BLOCK = 64
_MARGIN = 1 + DIFFUSION_REACH // CELLS_A_PATCH
_LEAST_SHARE_OF_OTHER = 0.5
_LEAST_SECONDED = 0.03
_SURE = 0.7
# Keeps a score's log-odds finite.
_SUREST = 0.99


class Painted(NamedTuple):
    """S segments of one class each, with their mean `probabilities` (S, classes).

    `within` (S) is the segment of the cut that holds most of each.
    """

    segment_map: Ints
    probabilities: Floats
    within: Ints

    def as_features(self) -> Arrays:
        return {PAINTED_PREFIX + name: array for name, array in zip(_PARTS, self, strict=True)}


def paint(classifier: PatchClassifier, grid: Floats, cut: Ints, pixels: Pixels) -> Painted:
    """Segments on a map of the size of `pixels`, from a (rows, columns, D) `grid` of tokens.

    The map of the `cut` may have any size.
    """
    shape = grid.shape[0] * CELLS_A_PATCH, grid.shape[1] * CELLS_A_PATCH
    levels = _levels(classifier, grid, colours_at(Image.fromarray(pixels), shape))
    cut = resized(cut, shape)
    segments = divided(levels.argmax(axis=2), cut)
    flat, count = segments.ravel(), int(segments.max()) + 1
    sums = np.column_stack([np.bincount(flat, one.ravel()) for one in np.moveaxis(levels, 2, 0)])
    overlaps = sparse.coo_array((np.ones(flat.size), (flat, cut.ravel())), (count, cut.max() + 1))
    segment_map, kept = renumbered(along_edges(segments, pixels))
    probabilities = (sums / sums.sum(axis=1, keepdims=True)).astype(np.float32)
    return Painted(segment_map, probabilities[kept], overlaps.toarray().argmax(axis=1)[kept])


@dataclass(frozen=True, eq=False)
class RegionModel:
    """A model's regions. With no `classifier`, they are the cut's segments as MLBoost names them.

    `added_words` are known from outlines alone, and follow the CRF's words in the vocabulary.
    `small_things` lie on a background and are too small for the cut, so the classifier finds them
    without MLBoost.
    """

    quality: RegionQuality = field(default_factory=RegionQuality)
    added_words: tuple[str, ...] = ()
    examples: PatchExamples | None = None
    classifier: PatchClassifier | None = None
    small_things: bool = False

    def applied(
        self, boosted: Prediction, features: Arrays, support: Floats, unplaced: Ints
    ) -> Prediction:
        """The CRF's and MLBoost's prediction with these regions. None gets an `unplaced` word."""
        prediction = self._painted(boosted, features, support) if self.classifier else boosted
        names = prediction.segment_words
        return replace(
            prediction, segment_words=np.where(np.isin(names, unplaced), UNLABELLED, names)
        )

    def _painted(self, boosted: Prediction, features: Arrays, support: Floats) -> Prediction:
        assert self.classifier is not None
        painted = Painted._make(features[PAINTED_PREFIX + name] for name in _PARTS)
        known = len(boosted.scores)
        distributions, background, names = _name_painted(
            painted,
            self.classifier,
            np.pad(support, (0, len(self.added_words)), constant_values=1),
            boosted,
        )
        # The CRF does not know the added words, so a photo has one if a segment does.
        chances = distributions[:, known:] * (1 - background)[:, None]
        added = chances.max(axis=0).clip(1 - _SUREST, _SUREST).astype(np.float32)
        return replace(
            boosted,
            scores=np.concatenate([boosted.scores, added]),
            node_potentials=np.concatenate([boosted.node_potentials, np.log(added / (1 - added))]),
            segment_map=painted.segment_map,
            distributions=distributions.astype(np.float32),
            segment_words=names,
            background=background.astype(np.float32),
        )


def _name_painted(
    painted: Painted, classifier: PatchClassifier, support: Floats, boosted: Prediction
) -> tuple[Floats, Floats, Ints]:
    """Each segment's distribution (S, words), its chance of being background, and its name.

    `support` (words) discounts what the photo as a whole does not seem to show. `boosted` has
    MLBoost's distributions and names for the cut's segments.
    """
    classes = classifier.classes
    is_word = classes >= 0
    of_cut, learned = boosted.distributions[painted.within], boosted.distributions.shape[1]
    # MLBoost's background is among the OTHER things, but it is no guide to small ones.
    nothing: Floats = np.zeros(len(of_cut))
    if boosted.background is not None and not classifier.small_things:
        nothing = boosted.background[painted.within]
    others = np.zeros((len(of_cut), len(support)))
    others[:, :learned] = of_cut * (1 - nothing)[:, None] + 1e-9
    # MLBoost has no opinion of outlined background, nor of a word that it never learned.
    seconded = np.ones(painted.probabilities.shape)
    known = is_word & (classes < learned)
    seconded[:, known] = others[:, classes[known]]
    others[:, classes[is_word]] = 0
    left = others.sum(axis=1) + nothing + 1e-30
    seconded[:, classes == OTHER] = left[:, None]
    others, nothing = others / left[:, None], nothing / left
    odds = (painted.probabilities + 1e-6) * seconded.clip(_LEAST_SECONDED) ** classifier.deference
    odds[:, is_word] *= support[classes[is_word]]
    odds /= odds.sum(axis=1, keepdims=True)
    distributions = others * odds[:, classes == OTHER]
    distributions[:, classes[is_word]] = odds[:, is_word]
    distributions /= distributions.sum(axis=1, keepdims=True)

    # Where MLBoost named the whole segment with a word that has a class, this is what is left.
    names, next_best = boosted.segment_words[painted.within], others.argmax(axis=1)
    is_likely = (others.max(axis=1) >= _LEAST_SHARE_OF_OTHER) & (support[next_best] == 1)
    is_taken = np.isin(names, classes[is_word])
    unnamed = np.where(nothing >= _LEAST_SHARE_OF_OTHER, BACKGROUND, UNLABELLED)
    names = np.where(is_taken, np.where(is_likely, next_best, unnamed), names)
    best = classes[odds.argmax(axis=1)]
    background = odds[:, classes == BACKGROUND].sum(axis=1)
    background += nothing * odds[:, classes == OTHER].sum(axis=1)
    if classifier.small_things:
        is_sure = (of_cut.max(axis=1) >= _SURE) & (support[names.clip(0)] == 1)
        is_other = (best == BACKGROUND) & is_sure & ~is_taken & (names >= 0)
        best[is_other], background[is_other], distributions[is_other] = OTHER, 0, others[is_other]
    return distributions, background, np.where(best == OTHER, names, best)


def _levels(classifier: PatchClassifier, grid: Floats, colours: Pixels) -> NDArray[np.uint8]:
    """Each cell's probabilities, in 255ths."""
    levels = np.zeros((*colours.shape[:2], len(classifier.classes)), np.uint8)
    for corner in product(*(range(0, length, _BLOCK) for length in grid.shape[:2])):
        top, left = (max(0, start - _MARGIN) for start in corner)
        bottom, right = (start + _BLOCK + _MARGIN for start in corner)
        probabilities = classifier.probabilities(grid[top:bottom, left:right])
        # Averaging cannot lift a class that rounds to 0 everywhere, and most do.
        seen = np.flatnonzero(255 * probabilities.max(axis=(0, 1)) >= 0.5)
        around = colours[_cells(top, bottom), _cells(left, right)]
        refined = diffused(enlarged(probabilities[..., seen], CELLS_A_PATCH // 2), around)
        y, x = corner
        inner = refined[_cells(y - top, y - top + _BLOCK), _cells(x - left, x - left + _BLOCK)]
        levels[_cells(y, y + _BLOCK), _cells(x, x + _BLOCK), seen] = np.rint(255 * inner)
    return levels


def _cells(start: int, stop: int) -> slice:
    return slice(start * CELLS_A_PATCH, stop * CELLS_A_PATCH)
