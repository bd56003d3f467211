"""Giving a folder's photos, or a region of one, the vectors that likeness is judged by."""

from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

import numpy as np

from patchword_core.arrays import Floats, Ints
from patchword_core.errors import PatchwordError
from patchword_core.extraction.detail import TILE_PATCH
from patchword_core.extraction.extracting import Extractor, extract
from patchword_core.extraction.extractor import FeatureExtractor
from patchword_core.images.loading import from_memory, load_image
from patchword_core.library import Library, PhotoView
from patchword_core.model.model import load_model
from patchword_core.options import Detail, FeatureKind, TrainOptions
from patchword_core.progress import Progress

# A region is cut from the photo at this size, with this share of its own size around it.
_SIDE, _MARGIN = 1024, 0.05


def describe_photos(
    library: Library,
    features: FeatureKind = "deep",
    *,
    first: Sequence[str] = (),
    workers: int | None = None,
    progress: Progress | None = None,
) -> None:
    """Describe the photos that have no vector, like the folder's others or else with `features`."""
    progress = progress or Progress()
    if not (files := library.undescribed()):
        return
    extractor = _extractor(library, features, progress)
    if extractor.vector_key != library.photo_vectors().kind:
        files = list(library.files)
    wanted = set(first)
    files.sort(key=lambda file: file not in wanted)
    stage = "Looking at the photos"
    for _ in extract(
        library.stores,
        library.folder,
        files,
        extractor,
        workers=workers,
        progress=progress,
        stage=stage,
    ):
        pass


def region_vector(library: Library, view: PhotoView, segment_id: int, progress: Progress) -> Floats:
    """The vector of a photo that showed only the region around a segment."""
    extractor = _extractor(library, "deep", progress)
    if extractor.vector_key != library.photo_vectors().kind:
        raise PatchwordError(
            "This folder's photos were described with other pretrained weights. "
            "Find photos like the whole photo instead."
        )
    pixels = load_image(library.path(view.file), _SIDE).pixels
    regions = view.joined.segment_map
    region = regions[view.segment_map == segment_id][0]
    inside = view.joined.map_at(pixels.shape[:2], np.arange(regions.max() + 1) == region) > 0
    # What else lies in the region's box is painted out, or a lawn would find the cow on it.
    alone = np.where(inside[..., None], pixels, pixels[inside].mean(axis=0).astype(np.uint8))
    box = tuple(_span(np.flatnonzero(inside.any(axis=axis))) for axis in (1, 0))
    describe = extractor.prepare(library.stores.places, progress)
    return extractor.unit_vector(describe(from_memory(alone[box], extractor.max_side)))


def _span(occupied: Ints) -> slice:
    margin = round(_MARGIN * len(occupied))
    return slice(max(occupied[0] - margin, 0), occupied[-1] + 1 + margin)


def _extractor(library: Library, features: FeatureKind, progress: Progress) -> Extractor:
    """What made the folder's vectors, or else that of the folder's model if it has one."""
    places, kind = library.stores.places, library.photo_vectors().kind
    if kind is None:
        if model := library.read_settings().model_file:
            return load_model(model).extractor
        return FeatureExtractor.for_training(places, TrainOptions(features=features), progress)
    parts = kind.split(":")
    if named := [one for one in get_args(FeatureKind) if one in parts]:
        detail: Detail = next((one for one in get_args(Detail) if one in parts), "normal")
        options = TrainOptions(features=named[0], detail=detail)
        side = next((int(one[:-2]) for one in parts if one.endswith("px")), TILE_PATCH)
        extractor = FeatureExtractor.for_training(places, options, progress, side)
        return replace(extractor, close="close" in parts)
    from patchword_core.extraction.backbones.siglip import Siglip
    from patchword_core.extraction.siglip_vectors import PhotoVectors

    return PhotoVectors(Siglip.load(places, progress))
