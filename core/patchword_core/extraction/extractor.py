"""A model's feature extractor: from one photo's pixels to its segments and features."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, TypeGuard

import numpy as np

from patchword_core.arrays import Arrays, Floats
from patchword_core.errors import PatchwordError
from patchword_core.extraction.detail import TILE_PATCH, patch_shape
from patchword_core.extraction.recipes import RECIPES, newest_recipe
from patchword_core.extraction.stages import Stages
from patchword_core.learning.animals.finder import ANIMAL_PREFIX, Finder
from patchword_core.learning.objects.detector import FEATURE_PREFIX, Detector
from patchword_core.learning.patches.classifier import PatchClassifier
from patchword_core.learning.patches.regions import PAINTED_PREFIX
from patchword_core.learning.vectors import unit
from patchword_core.options import Detail, FeatureKind, Segmenter, TrainOptions, default_segments
from patchword_core.places import Places
from patchword_core.progress import Progress

if TYPE_CHECKING:
    from patchword_core.extraction.backbones.dinov2 import Dinov2
    from patchword_core.extraction.backbones.siglip import Siglip


@dataclass(frozen=True)
class FeatureExtractor:
    """A recipe with its settings. `weights` is the SHA-256 of each pretrained model it needs.

    With tiles, a patch covers `tile_patch` of the photo's pixels each way. A `close` one
    has more patches than normal detail, as finding animals needs.
    """

    recipe: int
    features: FeatureKind
    segments: int
    segmenter: Segmenter
    weights: tuple[str, ...] = ()
    detail: Detail = "normal"
    tile_patch: int = TILE_PATCH
    close: bool = False

    @classmethod
    def for_training(
        cls, places: Places, options: TrainOptions, progress: Progress, tile_patch: int = TILE_PATCH
    ) -> "FeatureExtractor":
        detail = options.detail or "normal"
        return cls(
            newest_recipe(options.features),
            options.features,
            options.segments or default_segments(options.features),
            options.segmenter,
            _digests(*_models(places, options.features, progress)),
            detail,
            tile_patch if detail == "tiles" else TILE_PATCH,
        )

    def for_animals(self, detail: Detail | None) -> "FeatureExtractor":
        """The extractor with which animals are found, given any `detail` that the user chose."""
        is_fine = detail == "fine"
        return replace(
            self, detail="fine" if is_fine else "normal", tile_patch=TILE_PATCH, close=not is_fine
        )

    def patch_shape(self, height: int, width: int) -> tuple[int, int]:
        return patch_shape(self.detail, height, width, self.tile_patch)

    @property
    def max_side(self) -> int:
        return RECIPES[self.recipe].max_side

    @property
    def vector_blocks(self) -> tuple[tuple[int, float], ...]:
        return RECIPES[self.recipe].blocks[self.features]

    @property
    def vector_key(self) -> str:
        """A key made of all that changes a photo's vector."""
        first = RECIPES[self.recipe].vectors_as
        parts = [str(first), self.features, *(digest[:16] for digest in self.weights)]
        if self.weights:
            from patchword_core.extraction.backbones.runtime import graph_variant

            parts.append(graph_variant())
        if self.weights and self.detail != "normal":
            parts.append(self.detail)
        if self.tile_patch != TILE_PATCH:
            parts.append(f"{self.tile_patch}px")
        if self.close:
            parts.append("close")
        return ":".join(parts)

    @property
    def patches_key(self) -> str:
        """A key made of all that changes a photo's tokens."""
        return f"{self.vector_key}:{self.detail}"

    @property
    def key(self) -> str:
        return self.features_key

    @property
    def other_keys(self) -> tuple[str, ...]:
        return ()

    @property
    def features_key(self) -> str:
        """A key made of all that changes a photo's features."""
        key = f"{self.vector_key}:{self.segments}:{self.segmenter}"
        return key if self.recipe == RECIPES[self.recipe].vectors_as else f"{key}:{self.recipe}"

    def prepare(self, places: Places, progress: Progress) -> Stages:
        """Fetch the pretrained models, and return the function that workers run."""
        backbone, siglip = _models(places, self.features, progress)
        if _digests(backbone, siglip) != self.weights:
            raise PatchwordError(
                "This model was trained with other pretrained weights than those on this machine; "
                "set PATCHWORD_WEIGHTS to the folder of those weights, or train it again."
            )
        return Stages(self, backbone, siglip)

    def backbone(self, places: Places, progress: Progress) -> "Dinov2":
        """The backbone that gives this extractor's tokens, for other views of a photo."""
        backbone = self.prepare(places, progress).backbone
        assert backbone is not None
        return backbone

    def unit_vector(self, features: Arrays) -> Floats:
        """The photo's vector at length 1, with its parts weighted, for comparing photos."""
        sizes, weights = zip(*self.vector_blocks, strict=True)
        parts = np.split(features["vector"].astype(np.float32), np.cumsum(sizes)[:-1])
        # Classic parts are all positive, so uncentred they would all look alike.
        weighed = [
            weight * unit(part - part.mean()) for part, weight in zip(parts, weights, strict=True)
        ]
        return unit(np.concatenate(weighed))


@dataclass(frozen=True)
class PaintingExtractor(FeatureExtractor):
    """An extractor that also finds a photo's regions, objects or animals, from its tokens."""

    classifier: PatchClassifier | None = None
    detector: Detector | None = None
    finder: Finder | None = None
    model_id: str = field(kw_only=True)

    @property
    def key(self) -> str:
        return f"{self.features_key}:{self.model_id}"

    def prepare(self, places: Places, progress: Progress) -> Stages:
        stages = super().prepare(places, progress)
        return replace(
            stages, classifier=self.classifier, detector=self.detector, finder=self.finder
        )


def finds_animals(extractor: object) -> TypeGuard[PaintingExtractor]:
    return isinstance(extractor, PaintingExtractor) and extractor.finder is not None


def of_recipe(features: Arrays) -> Arrays:
    """The features that do not depend on a model's regions, objects or animals."""
    prefixes = PAINTED_PREFIX, FEATURE_PREFIX, ANIMAL_PREFIX
    return {name: array for name, array in features.items() if not name.startswith(prefixes)}


def _models(
    places: Places, features: FeatureKind, progress: Progress
) -> "tuple[Dinov2 | None, Siglip | None]":
    if features == "classic":
        return None, None
    # Classic features should not pay for loading ONNX Runtime.
    from patchword_core.extraction.backbones.dinov2 import Dinov2
    from patchword_core.extraction.backbones.siglip import Siglip

    backbone = Dinov2.load(places, progress)
    return backbone, Siglip.load(places, progress) if features == "best" else None


def _digests(*models: "Dinov2 | Siglip | None") -> tuple[str, ...]:
    return tuple(model.weights.sha256 for model in models if model)
