"""Which features and detail suit some photos, and why."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from statistics import median
from typing import TYPE_CHECKING

import numpy as np

from patchword_core.arrays import Ints
from patchword_core.errors import UnreadableFile
from patchword_core.extraction.detail import Scale, patch_shape, scale_for
from patchword_core.folder.captions.scan import ScannedPhoto
from patchword_core.formats.text.languages import language_code
from patchword_core.options import Detail, FeatureKind
from patchword_core.outlines.geometry.outline import Area, Outline, fitted
from patchword_core.progress import Progress

if TYPE_CHECKING:
    from patchword_core.learning.objects.views import Truth

# SigLIP adds 0.14 to the F1 of words with at most this many examples, and little to others'.
_FEW_EXAMPLES = 10
_FEWEST_OUTLINED, _MEASURED_PHOTOS, _MEASURED_SIDE = 5, 20, 1024
# A thing needs to span about this many patches to get a region of its own.
_PATCHES_A_THING = 1.5
# Tiles are not worth recommending where they hardly differ from fine.
_TILES_GAIN = 2
_EMPTY_SHARE = 0.1
_STITCHED_PIXELS, _LARGE_PIXELS = 50e6, 8e6


@dataclass(frozen=True)
class Recommendation:
    """The features and detail to use. `reason` has a sentence for each."""

    features: FeatureKind
    detail: Detail
    reason: str


@dataclass(frozen=True)
class Material:
    """The photos to learn from. `empty` of them show nothing, and some have `outlines` to read.

    They are `for_regions` if the user is after cover or masks more than words.
    """

    photos: Sequence[ScannedPhoto]
    empty: int
    outlines: Sequence[Callable[[], list[Outline]]]
    for_regions: bool = False

    @cached_property
    def size(self) -> tuple[int, int]:
        """The middle photo's width and height."""
        sizes = [(photo.width or 1, photo.height or 1) for photo in self.photos]
        return sorted(sizes, key=lambda size: size[0] * size[1])[len(sizes) // 2]


def recommend_features(
    counts: Mapping[str, int], language: str, within_reach: Collection[FeatureKind]
) -> tuple[FeatureKind, str]:
    """The features to use, and why. `counts` are the examples of each word to learn."""
    if "deep" not in within_reach:
        return "classic", "Downloads are turned off, which leaves colour and texture."
    few = sum(count <= _FEW_EXAMPLES for count in counts.values())
    if 2 * few <= len(counts):
        return "deep", "Most words have enough examples to do without the larger network."
    scarce = f"Most words have {_FEW_EXAMPLES} examples or fewer"
    if language_code(language) != "en" or 2 * sum(map(_is_english, counts)) < len(counts):
        return "deep", f"{scarce}, but the larger network, which would help, reads English."
    if "best" not in within_reach:
        return "deep", f"{scarce}, but the larger network, which would help, needs a download."
    return "best", f"{scarce}, and a network that knows English helps most with those."


def _is_english(word: str) -> bool:
    """Whether the dictionary has a word's last part, as of "Birds|Arctic tern" or "red_fox"."""
    from simplemma import is_known

    return any(is_known(last, "en") for last in re.findall(r"[^\W\d_]+", word.lower())[-1:])


def recommend_detail(material: Material, progress: Progress) -> tuple[Detail, str]:
    width, height = material.size
    outlines = _some_outlines(material, progress)
    if (needed := _for_objects(outlines, width * height)) != "normal":
        return needed, "That is the detail at which the outlined objects can be told apart."
    if len(material.outlines) >= _FEWEST_OUTLINED and (found := _things(outlines)):
        side, are_exact = found
        normal, fine, tiles = (
            float(np.prod(patch_shape(detail, height, width)))
            for detail in ("normal", "fine", "tiles")
        )
        small = f"The smaller outlined things are about {side * (width * height) ** 0.5:.0f} pixels"
        if side * fine**0.5 < _PATCHES_A_THING and tiles >= _TILES_GAIN * fine:
            return (
                "tiles",
                f"{small} across in frames of {width:,} × {height:,}, so it takes tiles.",
            )
        if side * normal**0.5 < _PATCHES_A_THING:
            return "fine", f"{small} across, which is too small for normal detail."
        if are_exact:
            return "fine", "Outlines teach edges, and fine detail follows them more closely."
        if not material.for_regions:
            return "normal", "The boxed things are large enough for normal detail."
    megapixels = f"{width * height / 1e6:.0f} megapixels"
    if width * height >= _STITCHED_PIXELS and not any(one.captured for one in material.photos):
        return "tiles", f"Undated frames of {megapixels} look like mosaics, whose things are small."
    if material.for_regions:
        return "fine", "Cover and masks come from regions, which fine detail draws more closely."
    if (share := material.empty / len(material.photos)) >= _EMPTY_SHARE:
        trap = "as at a camera trap, where Patchword looks closely at the animal by itself"
        return "normal", f"{share:.0%} of the frames are empty, {trap}."
    if width * height >= _LARGE_PIXELS:
        return "normal", f"Even at {megapixels}, only small things in the frame need more detail."
    return "normal", "If the things to find are small in the frame, choose more detail."


def scale_of(truths: "Sequence[Truth]", frames: Ints) -> Scale:
    """The scale that some photos' objects need. `frames` are the photos' numbers of pixels."""
    from patchword_core.learning.objects.truth import patch_side

    words = np.concatenate([truth.words for truth in truths])
    shares = np.concatenate([truth.sides for truth in truths])
    pixels = shares * np.repeat(frames**0.5, [len(truth.words) for truth in truths])
    return scale_for(patch_side(shares, words), patch_side(pixels, words), float(np.median(frames)))


def _some_outlines(material: Material, progress: Progress) -> list[list[Outline]]:
    found = []
    for read in material.outlines[:: 1 + len(material.outlines) // _MEASURED_PHOTOS]:
        progress.checkpoint()
        with suppress(UnreadableFile):
            found.append(read())
    return found


def _for_objects(photos: Sequence[Sequence[Outline]], frame: int) -> Detail:
    # Slow to import, and the window imports this module.
    from patchword_core.learning.objects.truth import things_and_stuff, truth_of, without_specks

    if not (things := things_and_stuff(photos)[0]):
        return "normal"
    truths = without_specks([truth_of(outlines, things) for outlines in photos])
    return scale_of(truths, np.full(len(truths), frame)).detail


def _things(photos: Sequence[Sequence[Outline]]) -> tuple[float, bool] | None:
    """The smaller words' usual side, as a share of the photo's, and whether most are exact."""
    sides, kinds = defaultdict(list), []
    for outlines in photos:
        for one in outlines:
            if one.word and one.area and not one.denied and one.kind in ("drawn", "box"):
                sides[one.word].append(_side(one.area))
                kinds.append(one.kind)
    if not sides:
        return None
    usual = [median(each) for each in sides.values()]
    return float(np.quantile(usual, 0.25)), 2 * kinds.count("drawn") > len(kinds)


def _side(area: Area) -> float:
    """A typical thing's side: that of the median pixel's connected piece, as a mask has many."""
    from scipy.ndimage import label

    rows, columns = fitted(area.shape, _MEASURED_SIDE)
    pieces = label(area.cells((rows, columns))[1], np.ones((3, 3)))[0]
    pieces = pieces[pieces > 0]
    return sqrt(np.median(np.bincount(pieces)[pieces]) / (rows * columns))
