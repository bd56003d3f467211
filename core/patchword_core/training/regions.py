"""Teaching a model where its words are, from captions and from whatever outlines there are."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from patchword_core.arrays import Ints
from patchword_core.learning.patches.classifier import PatchExamples, PatchFitter
from patchword_core.learning.patches.locating import everywhere
from patchword_core.learning.patches.points import LabelledPoints
from patchword_core.learning.patches.prototypes import Prototypes
from patchword_core.learning.patches.regions import RegionModel
from patchword_core.learning.scoring.regions import held_out, mean_iou
from patchword_core.model.format import Learned, identified
from patchword_core.options import Detail
from patchword_core.predictions import BACKGROUND
from patchword_core.progress import Progress
from patchword_core.region_quality import RegionQuality
from patchword_core.training.examples import Example
from patchword_core.training.fitting import Described
from patchword_core.training.patch_reading import (
    MOST_PLACED_WORDS,
    Numbering,
    PatchReader,
    sample_of,
)
from patchword_core.training.targets import Wording, truth_matrix

# Outlines that call this much of their photos background settle the question.
_MUCH_BACKGROUND = 0.3


def captioned_sample(
    examples: Sequence[Example], wording: Wording, words: Sequence[str], detail: Detail
) -> list[Example]:
    """The photos that prototypes are taken from."""
    captioned = [example for example in examples if example.complete]
    present = truth_matrix(captioned, wording, words) == 1
    return [captioned[row] for row in sample_of(captioned, present, detail)]


def with_regions(
    learned: Learned,
    photos: Sequence[Described],
    sample: Sequence[Example],
    outlined: Sequence[Example],
    reader: PatchReader,
) -> Learned:
    """`learned` with its regions. `photos` are all that its CRF and MLBoost were fitted to."""
    words, options = learned.lexicon.words, learned.options
    wording, numbering = Wording(learned.choices, words), Numbering(words)
    points = reader.points(
        outlined, lambda one: wording.outlines(one, one.every_outline()), numbering
    )
    complete = [photo for photo in photos if photo.example.complete]
    present = truth_matrix([photo.example for photo in complete], wording, words) == 1
    ubiquitous = np.flatnonzero(everywhere(present))
    background, small = learned.regions.quality.background, learned.regions.small_things
    if not background and options.background != "no":
        # MLBoost has learned no background, so only a patch classifier can have one.
        background = small = options.background == "yes" or _is_much_background(points)
    quality = RegionQuality(background, unplaced=tuple(words[word] for word in ubiquitous))
    # A backbone's tokens come with the features. Classic ones are made only when needed.
    is_needed = bool(points) or background or options.detail == "tiles"
    sampled = None
    if is_needed or learned.extractor.features != "classic":
        sampled = reader.prototypes(learned, sample, truth_matrix(sample, wording, words) == 1)
    if not sampled:
        return identified(replace(learned, regions=RegionModel(quality)))
    prototypes = sampled.prototypes
    small = background and (small or options.detail == "tiles")
    learned = replace(learned, regions=RegionModel(quality, small_things=small))
    return with_patch_classifier(learned, prototypes, points, numbering.words, reader.progress)


def with_patch_classifier(
    learned: Learned,
    prototypes: Prototypes,
    points: Sequence[LabelledPoints],
    words: Sequence[str],
    progress: Progress,
) -> Learned:
    """`learned` with a patch classifier fitted afresh, if there is anything for one to do.

    `words` is the CRF's vocabulary and then any other that `points` refer to.
    """
    known, background = len(learned.lexicon.words), learned.regions.quality.background
    ubiquitous, small = ubiquitous_words(learned), learned.regions.small_things
    joined, added = _without_unused(LabelledPoints.join(points, prototypes.tokens.shape[1]), known)
    words = [*words[:known], *(words[word] for word in added)]
    placeable = np.setdiff1d(np.flatnonzero(prototypes.present[:, :known].any(axis=0)), ubiquitous)
    # The cut's few segments are no use on a frame that needs tiles.
    places_all = small or learned.extractor.detail == "tiles"
    placed = placeable[: MOST_PLACED_WORDS * places_all]
    examples = PatchExamples(prototypes, joined, placed, ubiquitous, small)
    shown = joined.words[~joined.denied]
    quality = RegionQuality(
        background,
        outlined=len(np.unique(joined.photos[joined.exact])),
        answers=int(joined.answered.sum()),
        unplaced=tuple(words[word] for word in np.setdiff1d(ubiquitous, shown)),
    )
    classifier = None
    if len(joined) or len(placed):
        progress.stage("Learning where the words are")
        fitter = PatchFitter(examples, learned.options.seed)
        classifier = fitter.fit()
        progress.checkpoint()
        scored, complete = held_out(fitter, examples, words)
        quality = replace(quality, complete=complete, words=scored, mean_iou=mean_iou(scored))
    regions = RegionModel(quality, tuple(words[known:]), examples, classifier, small)
    return identified(replace(learned, regions=regions))


def ubiquitous_words(learned: Learned) -> Ints:
    """The words that nearly every training caption had."""
    if learned.regions.examples:
        return learned.regions.examples.ubiquitous
    return np.flatnonzero(np.isin(learned.lexicon.words, learned.regions.quality.unplaced))


def _without_unused(points: LabelledPoints, known: int) -> tuple[LabelledPoints, list[int]]:
    """The points renumbered to the added words that some outline still shows, and those words."""
    added = np.unique(points.words[(points.words >= known) & ~points.denied])
    points = points.take((points.words < known) | np.isin(points.words, added))
    numbers = np.where(
        points.words < known, points.words, known + np.searchsorted(added, points.words)
    )
    return replace(points, words=numbers.astype(np.int32)), added.tolist()


def _is_much_background(points: Sequence[LabelledPoints]) -> bool:
    shares = [each.shares[(each.words == BACKGROUND) & ~each.denied].sum() for each in points]
    return bool(points) and bool(np.mean(shares) >= _MUCH_BACKGROUND)
