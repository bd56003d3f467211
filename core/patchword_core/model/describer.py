"""A model's way from one photo's pixels to its segments and features."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from patchword_core.arrays import Arrays, Floats
from patchword_core.errors import PatchwordError
from patchword_core.files.images import LoadedImage
from patchword_core.model.options import FeatureKind, Segmenter, TrainOptions
from patchword_core.model.recipes import RECIPES, Tools
from patchword_core.places import Places
from patchword_core.progress import Progress


@dataclass(frozen=True)
class Describer:
    """A recipe with its settings. `weights` is the SHA-256 of each pretrained model it needs."""

    recipe: int
    features: FeatureKind
    segments: int
    segmenter: Segmenter
    weights: tuple[str, ...] = ()

    @classmethod
    def for_training(cls, places: Places, options: TrainOptions, progress: Progress) -> "Describer":
        segments = options.segments or (10 if options.features == "classic" else 16)
        tools = _tools(places, options.features, segments, options.segmenter, progress)
        return cls(max(RECIPES), options.features, segments, options.segmenter, _weights(tools))

    @property
    def max_side(self) -> int:
        return RECIPES[self.recipe].max_side

    @property
    def vector_blocks(self) -> tuple[tuple[int, float], ...]:
        return RECIPES[self.recipe].blocks[self.features]

    @property
    def vector_key(self) -> str:
        """All that changes a photo's vector."""
        parts = [str(self.recipe), self.features, *(digest[:16] for digest in self.weights)]
        if self.weights:
            from patchword_core.pretrained.runtime import graph_variant

            parts.append(graph_variant())
        return ":".join(parts)

    @property
    def key(self) -> str:
        """All that changes a photo's features."""
        return f"{self.vector_key}:{self.segments}:{self.segmenter}"

    def prepare(self, places: Places, progress: Progress) -> Callable[[LoadedImage], Arrays]:
        """Fetch the pretrained models, and return the function that workers run."""
        tools = _tools(places, self.features, self.segments, self.segmenter, progress)
        if _weights(tools) != self.weights:
            raise PatchwordError(
                "This model was trained with other pretrained weights than those on this machine; "
                "set PATCHWORD_WEIGHTS to the folder of those weights, or train it again."
            )
        return partial(RECIPES[self.recipe].describe, tools)

    def unit_vector(self, features: Arrays) -> Floats:
        """The photo's vector with its parts weighed, so that a dot product is a likeness."""
        sizes, weights = zip(*self.vector_blocks, strict=True)
        parts = np.split(features["vector"].astype(np.float32), np.cumsum(sizes)[:-1])
        # Classic parts are all positive, so uncentred they would all look alike.
        weighed = [
            weight * _unit(part - part.mean()) for part, weight in zip(parts, weights, strict=True)
        ]
        return _unit(np.concatenate(weighed))


def _unit(vector: Floats) -> Floats:
    return vector / max(float(np.linalg.norm(vector)), 1e-12)


def _tools(
    places: Places, features: FeatureKind, segments: int, segmenter: Segmenter, progress: Progress
) -> Tools:
    if features == "classic":
        return Tools(segments, segmenter, None, None)
    # Classic features should not pay for loading ONNX Runtime.
    from patchword_core.pretrained.dinov2 import Dinov2
    from patchword_core.pretrained.siglip import Siglip

    backbone = Dinov2.load(places, progress)
    siglip = Siglip.load(places, progress) if features == "best" else None
    return Tools(segments, segmenter, backbone, siglip)


def _weights(tools: Tools) -> tuple[str, ...]:
    return tuple(model.weights.sha256 for model in (tools.backbone, tools.siglip) if model)
