"""What a model's features mean. Each model records the number of its recipe.

A recipe never changes once released. Other features are a new entry in RECIPES, beside the old.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from patchword_core.arrays import Arrays, Floats, Ints, Pixels
from patchword_core.extraction.detail import TILE_PATCH
from patchword_core.extraction.features.classic import CLASSIC_BLOCKS, classic_features
from patchword_core.extraction.features.patches import (
    BEST_BLOCKS,
    DEEP_BLOCKS,
    deep_blobs,
    deep_vector,
    patch_tokens,
    pooled,
)
from patchword_core.extraction.segmentation.pieces import renumbered
from patchword_core.extraction.segmentation.pipeline import (
    cut_segments,
    full_size_segments,
    skimage_segments,
)
from patchword_core.images.loading import LoadedImage
from patchword_core.options import Detail, FeatureKind, Segmenter

if TYPE_CHECKING:
    from patchword_core.extraction.backbones.dinov2 import Dinov2
    from patchword_core.extraction.backbones.siglip import Siglip

_SMALLEST_SIDE = 16
# The cut sees a large frame's tokens averaged down to this many either way.
_MOST_CUT_PATCHES = 96
_CLOSE_PATCHES, _CLOSE_SIDE = 576, 512

# A map of segments, from pixels, a count and any tokens.
Cut = Callable[[Pixels, int, Floats | None], Ints]


@dataclass(frozen=True)
class Tools:
    """What a recipe works with, small enough to send to workers. Classic features have no model.

    `close` raises normal detail to what an animal needs. `patches` is what the recipe's first stage
    gave for the photo in hand. Classic features do without it.
    """

    segments: int
    segmenter: Segmenter
    backbone: "Dinov2 | None"
    siglip: "Siglip | None"
    detail: Detail = "normal"
    tile_patch: int = TILE_PATCH
    close: bool = False
    patches: Arrays | None = None

    def segment(self, pixels: Pixels, tokens: Floats | None, cut: Cut) -> Ints:
        if self.segmenter == "skimage":
            return skimage_segments(pixels, self.segments)
        return cut(pixels, self.segments, tokens)


@dataclass(frozen=True)
class Recipe:
    """One way to extract the features of a photo that is decoded at `max_side`.

    `blocks` gives the parts of the photo's vector, as (size, weight), for each kind of features.
    `patches` is the first stage: the grid of "tokens", and all else that pretrained models give.
    `vectors_as` is the first recipe that has the same tokens and vectors, whose stores it shares.
    """

    vectors_as: int
    max_side: int
    blocks: Mapping[FeatureKind, tuple[tuple[int, float], ...]]
    patches: Callable[[Tools, LoadedImage], Arrays]
    describe: Callable[[Tools, LoadedImage], Arrays]


def _patches_1(tools: Tools, image: LoadedImage) -> Arrays:
    pixels = _not_too_small(image.pixels)
    if tools.backbone and tools.close:
        class_token, grid = tools.backbone.tokens(image.at(_CLOSE_SIDE).pixels, _CLOSE_PATCHES)
    else:
        class_token, grid = patch_tokens(
            tools.backbone, tools.detail, tools.tile_patch, image, pixels
        )
    patches: Arrays = {"tokens": grid.astype(np.float16, copy=False)}
    if tools.backbone:
        patches["vector"] = deep_vector(pixels, class_token, grid)
    if tools.siglip:
        patches["views"] = views = tools.siglip.views(pixels).astype(np.float16)
        patches["vector"] = np.concatenate([patches["vector"], views[0]])
    return patches


def _describe_1(cut: Cut, tools: Tools, image: LoadedImage) -> Arrays:
    pixels = _not_too_small(image.pixels)
    if tools.backbone is None:
        segment_map = tools.segment(pixels, None, cut)
        blobs, vector = classic_features(pixels, segment_map)
        of_whole: Arrays = {"vector": vector}
    else:
        assert tools.patches is not None
        of_whole = {
            name: tools.patches[name] for name in tools.patches.keys() & {"vector", "views"}
        }
        grid = pooled(tools.patches["tokens"], _MOST_CUT_PATCHES)
        segment_map = tools.segment(pixels, grid, cut)
        blobs = deep_blobs(grid, segment_map)
    segment_map, kept = _within(segment_map, image)
    size = np.array([image.width, image.height])
    return {"size": size, "segment_map": segment_map, "blobs": blobs[kept], **of_whole}


_FIRST = Recipe(
    vectors_as=1,
    max_side=256,
    blocks={"classic": CLASSIC_BLOCKS, "deep": DEEP_BLOCKS, "best": BEST_BLOCKS},
    patches=_patches_1,
    describe=partial(_describe_1, full_size_segments),
)
RECIPES = {1: _FIRST, 2: replace(_FIRST, describe=partial(_describe_1, cut_segments))}


def newest_recipe(features: FeatureKind) -> int:
    """The recipe that a new model takes. The half-size cut would cost classic features accuracy."""
    return max(number for number in RECIPES if (number, features) != (2, "classic"))


def _not_too_small(pixels: Pixels) -> Pixels:
    for axis, length in enumerate(pixels.shape[:2]):
        if length < _SMALLEST_SIDE:
            pixels = pixels.repeat(-(-_SMALLEST_SIDE // length), axis)
    return pixels


def _within(segment_map: Ints, image: LoadedImage) -> tuple[Ints, Ints]:
    """Undo `_not_too_small`: the map at the image's own size, and the segments left in it."""
    if segment_map.shape == image.pixels.shape[:2]:
        return segment_map, np.arange(int(segment_map.max()) + 1)
    rows, columns = np.array(segment_map.shape) // image.pixels.shape[:2]
    return renumbered(segment_map[::rows, ::columns])
