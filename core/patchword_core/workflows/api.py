"""The public functions: the workflows with the few arguments that programs need."""

import os
import warnings
from pathlib import Path
from typing import Literal

import numpy as np

from patchword_core.arrays import Ints
from patchword_core.extraction.extractor import FeatureExtractor
from patchword_core.model.model import ImageLike, Model, read_image
from patchword_core.options import (
    Background,
    CaptionOptions,
    Detail,
    FeatureKind,
    GroupBy,
    TrainOptions,
)
from patchword_core.outlines.geometry.upsampling import upsample_labels
from patchword_core.places import Places
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.workflows.train import remember_folders, train_model


def train(
    folder: str | os.PathLike[str],
    *,
    captions: str | os.PathLike[str] | None = None,
    features: FeatureKind = "deep",
    min_count: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    background: Background = "auto",
    detail: Detail | None = None,
    masks: str | os.PathLike[str] | None = None,
    group_by: GroupBy = "auto",
    blank_is_empty: bool = False,
) -> Model:
    """Train on a captioned folder, as `patchword train` does. Unusable files give warnings."""
    stores = Stores()
    training = train_model(
        stores,
        [Path(folder)],
        TrainOptions(
            features=features,
            min_count=min_count,
            seed=seed,
            background=background,
            detail=detail,
            group_by=group_by,
        ),
        captions=CaptionOptions(
            file=_absolute(captions), masks=_absolute(masks), blank_is_empty=blank_is_empty
        ),
        workers=jobs,
    )
    remember_folders(stores, training)
    for problem in training.problems:
        warnings.warn(f"{problem.file}: {problem.reason}", stacklevel=2)
    return training.model


def segment(
    image: ImageLike, n_segments: int = 10, *, method: Literal["ncut", "skimage"] = "ncut"
) -> Ints:
    """Each pixel's segment, numbered from 0 without gaps, at the upright image's full size.

    The cut follows colour and texture. "skimage" is scikit-image's, which chooses how many.
    """
    options = TrainOptions(features="classic", segments=n_segments, segmenter=method)
    places = Places.of_user()
    extractor = FeatureExtractor.for_training(places, options, Progress())
    loaded = read_image(image, extractor.max_side)
    features = extractor.prepare(places, Progress())(loaded)
    labels = upsample_labels(features["segment_map"], loaded.width, loaded.height)
    return np.asarray((np.cumsum(np.bincount(labels.ravel()) > 0) - 1).astype(np.int32)[labels])


def _absolute(path: str | os.PathLike[str] | None) -> str | None:
    return None if path is None else str(Path(path).absolute())
