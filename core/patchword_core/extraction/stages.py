"""The work on one photo: from its pixels to its tokens, and from those to its features."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from patchword_core.arrays import Arrays, Floats, Ints, Pixels
from patchword_core.extraction.detail import PATCH
from patchword_core.extraction.features.classic import (
    classic_backbone,
    classic_features,
    gabor_texture,
)
from patchword_core.extraction.features.patches import deep_blobs, deep_vector, pooled, tiled_tokens
from patchword_core.extraction.recipes import RECIPES, Cut
from patchword_core.extraction.segmentation.pieces import renumbered
from patchword_core.extraction.segmentation.pipeline import skimage_segments
from patchword_core.images.loading import LoadedImage
from patchword_core.learning.animals.finder import Candidates, Finder
from patchword_core.learning.objects.detector import Detector
from patchword_core.learning.patches.classifier import PatchClassifier
from patchword_core.learning.patches.regions import CELLS_A_PATCH, paint
from patchword_core.predictions import MAP_SIDE

if TYPE_CHECKING:
    from patchword_core.extraction.backbones.dinov2 import Dinov2
    from patchword_core.extraction.backbones.siglip import Siglip
    from patchword_core.extraction.extractor import FeatureExtractor

_SMALLEST_SIDE = 16
# The cut sees a large frame's tokens averaged down to this many either way.
_MOST_CUT_PATCHES = 96
_CLOSE_PATCHES, _CLOSE_SIDE = 576, 512
# Fine patches and animals are cut from the photo at this size.
_FINE_SIDE = 1024


@dataclass(frozen=True)
class Stages:
    """A prepared extractor, small enough to send to workers. A call gives a photo's features."""

    extractor: "FeatureExtractor"
    backbone: "Dinov2 | None" = None
    siglip: "Siglip | None" = None
    classifier: PatchClassifier | None = None
    detector: Detector | None = None
    finder: Finder | None = None

    def patches(self, image: LoadedImage, known: Arrays | None = None) -> Arrays:
        """The grid of "tokens", and all else that pretrained models give, where not yet `known`."""
        patches, finder, backbone = dict(known or {}), self.finder, self.backbone
        if "tokens" not in patches:
            pixels = _not_too_small(image.pixels)
            class_token, grid = self._tokens(image, pixels)
            patches["tokens"] = grid.astype(np.float16, copy=False)
            if backbone:
                patches["vector"] = deep_vector(pixels, class_token, grid)
            if self.siglip:
                patches["views"] = views = self.siglip.views(pixels).astype(np.float16)
                patches["vector"] = np.concatenate([patches["vector"], views[0]])
        if finder and backbone and not np.array_equal(patches.get("finder", ()), finder.weights):
            pixels = image.at(_FINE_SIDE).pixels
            found = finder.find(patches["tokens"], pixels, backbone.grid_tokens)
            patches |= found.as_features() | {"finder": finder.weights}
        return patches

    def __call__(self, image: LoadedImage, patches: Arrays | None = None) -> Arrays:
        # Classic features are made without tokens.
        patches = patches or (self.patches(image) if self.backbone or self.classifier else {})
        features = self._of_recipe(image, patches)
        if self.classifier:
            grid = patches["tokens"]
            pixels = image.at(max(MAP_SIDE, CELLS_A_PATCH * max(grid.shape[:2]))).pixels
            features |= paint(self.classifier, grid, features["segment_map"], pixels).as_features()
        if self.detector:
            features |= self.detector.find(patches["tokens"]).as_features()
        if self.finder:
            features |= Candidates.among(patches).as_features()
        return features

    def _tokens(self, image: LoadedImage, pixels: Pixels) -> tuple[Floats, Floats]:
        """The class token and the grid. `pixels` is the photo at the recipe's own size."""
        extractor = self.extractor
        if self.backbone and extractor.close:
            return self.backbone.tokens(image.at(_CLOSE_SIDE).pixels, _CLOSE_PATCHES)
        run = self.backbone.grid_tokens if self.backbone else classic_backbone
        if extractor.detail == "normal":
            return run(pixels, *extractor.patch_shape(*pixels.shape[:2]))
        shape = extractor.patch_shape(image.height, image.width)
        if extractor.detail == "fine":
            return run(image.at(_FINE_SIDE).pixels, *shape)
        return tiled_tokens(run, image.at(PATCH * max(shape)).pixels, *shape)

    def _of_recipe(self, image: LoadedImage, patches: Arrays) -> Arrays:
        pixels, recipe = _not_too_small(image.pixels), RECIPES[self.extractor.recipe]
        if self.backbone:
            of_whole: Arrays = {
                name: patches[name] for name in ("vector", "views") if name in patches
            }
            grid = pooled(patches["tokens"], _MOST_CUT_PATCHES)
            segment_map = self._segments(recipe.cut, pixels, grid)
            blobs = deep_blobs(grid, segment_map)
        else:
            texture = gabor_texture(pixels)
            segment_map = self._segments(recipe.classic_cut, pixels, texture)
            blobs, vector = classic_features(pixels, texture, segment_map)
            of_whole = {"vector": vector}
        segment_map, kept = _within(segment_map, image)
        size = np.array([image.width, image.height])
        return {"size": size, "segment_map": segment_map, "blobs": blobs[kept], **of_whole}

    def _segments(self, cut: Cut, pixels: Pixels, cues: Floats) -> Ints:
        if self.extractor.segmenter == "skimage":
            return skimage_segments(pixels, self.extractor.segments)
        return cut(pixels, self.extractor.segments, cues)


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
