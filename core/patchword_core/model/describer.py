"""From one photo's pixels to its segments and features. This is what the workers run."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from patchword_core.arrays import Arrays, Floats, Ints, Pixels
from patchword_core.errors import PatchwordError
from patchword_core.features.classic import CLASSIC_BLOCKS, classic_features
from patchword_core.features.deep import BEST_BLOCKS, DEEP_BLOCKS, deep_features
from patchword_core.files.images import LoadedImage
from patchword_core.model.options import FeatureKind, Segmenter, TrainOptions
from patchword_core.progress import Progress
from patchword_core.segmentation.pipeline import cut_segments, skimage_segments

if TYPE_CHECKING:
    from patchword_core.pretrained.dinov2 import Dinov2
    from patchword_core.pretrained.siglip import Siglip

WORKING_SIDE = 256
_SMALLEST_SIDE = 16
_PATCHES = 256
# Models record this. A change to what features mean needs a new number and keeps the old code.
RECIPE = 1


@dataclass(frozen=True)
class Describer:
    """`weights` holds the SHA-256 of each pretrained model that the features need."""

    features: FeatureKind
    segments: int
    segmenter: Segmenter
    weights: tuple[str, ...] = ()
    max_side = WORKING_SIDE

    @classmethod
    def for_training(cls, options: TrainOptions, progress: Progress) -> "Describer":
        segments = options.segments or (10 if options.features == "classic" else 16)
        weights = _fetch_weights(options.features, progress)
        return cls(options.features, segments, options.segmenter, weights)

    @property
    def key(self) -> str:
        weights = "+".join(digest[:16] for digest in self.weights) or None
        return f"{RECIPE}:{self.features}:{self.segments}:{self.segmenter}:{weights}"

    @property
    def vector_blocks(self) -> tuple[tuple[int, float], ...]:
        return {"classic": CLASSIC_BLOCKS, "deep": DEEP_BLOCKS, "best": BEST_BLOCKS}[self.features]

    def prepare(self, progress: Progress) -> None:
        if _fetch_weights(self.features, progress) != self.weights:
            raise PatchwordError(
                "This model was trained with other pretrained weights than those on this machine; "
                "set PATCHWORD_WEIGHTS to the folder of those weights, or train it again."
            )

    def describe(self, image: LoadedImage) -> Arrays:
        pixels = _not_too_small(image.pixels)
        if self.features == "classic":
            segment_map = self._segment(pixels, None)
            blobs, vector = classic_features(pixels, segment_map)
        else:
            class_token, grid = self._backbone.tokens(pixels, _PATCHES)
            segment_map = self._segment(pixels, grid)
            blobs, vector = deep_features(pixels, class_token, grid, segment_map)
        segment_map, kept = _within(segment_map, image)
        features: Arrays = {
            "size": np.array([image.width, image.height]),
            "segment_map": segment_map,
            "blobs": blobs[kept],
            "vector": vector,
        }
        return (
            with_views(features, self._siglip.views(pixels))
            if self.features == "best"
            else features
        )

    @cached_property
    def _backbone(self) -> "Dinov2":
        return _load_backbone(Progress())

    @cached_property
    def _siglip(self) -> "Siglip":
        return _load_siglip(Progress())

    def _segment(self, pixels: Pixels, tokens: Floats | None) -> Ints:
        if self.segmenter == "skimage":
            return skimage_segments(pixels, self.segments)
        return cut_segments(pixels, self.segments, tokens)


def with_views(features: Arrays, views: Floats) -> Arrays:
    """Deep features, and SigLIP's vectors for the whole photo and its parts."""
    views = views.astype(np.float16)
    return {**features, "vector": np.concatenate([features["vector"], views[0]]), "views": views}


def _fetch_weights(features: FeatureKind, progress: Progress) -> tuple[str, ...]:
    if features == "classic":
        return ()
    backbone = _load_backbone(progress).identity
    return (backbone, _load_siglip(progress).weights.sha256) if features == "best" else (backbone,)


def _load_siglip(progress: Progress) -> "Siglip":
    from patchword_core.pretrained.siglip import Siglip

    return Siglip.load(progress)


def _load_backbone(progress: Progress) -> "Dinov2":
    # Classic features should not pay for loading ONNX Runtime.
    from patchword_core.pretrained.dinov2 import Dinov2

    return Dinov2.load(progress)


def _not_too_small(pixels: Pixels) -> Pixels:
    for axis in (0, 1):
        pixels = pixels.repeat(-(-_SMALLEST_SIDE // pixels.shape[axis]), axis)
    return pixels


def _within(segment_map: Ints, image: LoadedImage) -> tuple[Ints, Ints]:
    """Undo `_not_too_small`: the map at the image's own size, and the segments left in it."""
    rows, columns = np.array(segment_map.shape) // image.pixels.shape[:2]
    shrunk = segment_map[::rows, ::columns]
    occurs = np.bincount(shrunk.ravel()) > 0
    return (np.cumsum(occurs) - 1).astype(segment_map.dtype)[shrunk], np.flatnonzero(occurs)
