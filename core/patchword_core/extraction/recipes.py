"""What a model's features mean. Each model records the number of its recipe.

A recipe never changes once released. Other features are a new entry in RECIPES, beside the old.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from patchword_core.arrays import Floats, Ints, Pixels
from patchword_core.extraction.features.classic import CLASSIC_BLOCKS
from patchword_core.extraction.features.patches import BEST_BLOCKS, DEEP_BLOCKS
from patchword_core.extraction.segmentation.pipeline import (
    cut_segments,
    full_size_segments,
    textured_segments,
)
from patchword_core.options import FeatureKind

# A map of segments, from pixels, a count, and tokens or texture.
Cut = Callable[[Pixels, int, Floats], Ints]


@dataclass(frozen=True)
class Recipe:
    """One way to extract the features of a photo that is decoded at `max_side`.

    `blocks` gives the parts of the photo's vector, as (size, weight), for each kind of features.
    `vectors_as` is the first recipe that has the same tokens and vectors, whose stores it shares.
    """

    vectors_as: int
    max_side: int
    blocks: Mapping[FeatureKind, tuple[tuple[int, float], ...]]
    cut: Cut
    classic_cut: Cut


_FIRST = Recipe(
    vectors_as=1,
    max_side=256,
    blocks={"classic": CLASSIC_BLOCKS, "deep": DEEP_BLOCKS, "best": BEST_BLOCKS},
    cut=full_size_segments,
    classic_cut=lambda pixels, count, _: full_size_segments(pixels, count),
)
RECIPES = {
    1: _FIRST,
    2: replace(_FIRST, cut=cut_segments),
    3: replace(_FIRST, cut=cut_segments, classic_cut=textured_segments),
}


def newest_recipe(features: FeatureKind) -> int:
    """The recipe that a new model takes. The third is new only for classic features."""
    return max(number for number in RECIPES if number != 3 or features == "classic")
