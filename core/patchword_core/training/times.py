"""Estimates of how long training and annotating take, from timing a few of the user's photos.

What cannot be timed is a multiple of something that can: learning and painting, which need a
trained model, and a backbone that is not here yet. tests/benchmarks/estimates.py checks them.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean
from time import thread_time

import numpy as np

from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.extraction.extractor import FeatureExtractor
from patchword_core.extraction.features.patches import patches_computed
from patchword_core.extraction.workers import OneThread
from patchword_core.files import file_digest
from patchword_core.folder.signatures import miniature_of, signature_of_image
from patchword_core.images.loading import LoadedImage, load_image
from patchword_core.learning.animals.movement import has_fixed_cameras
from patchword_core.options import Detail, FeatureKind, TrainOptions, may_look_at_animals
from patchword_core.places import Places
from patchword_core.progress import Progress

MORE_PHOTOS = 1000
# Assumed, since measuring it would take a connection.
DOWNLOAD_MEGABITS = 50
# The places of the timed photos, among all in order of size.
_TIMED = (0.5, 0.2, 0.8)
# Decoding one very large frame can take this long, and is then measure enough.
_ENOUGH_SECONDS = 2
# In multiples of the time for a photo's classic features.
_DEEP, _DEEP_FINE = 1.4, 7.3
_LEARNING, _LEARNING_A_PHOTO, _PAINTING = 50, 0.1, 0.7
# Learning objects from one photo, and from many, in multiples of a photo's time at fine detail.
_OBJECTS, _MOST_FOR_OBJECTS = 65, 800
# What finding and cropping animals adds to a frame, in multiples of its time at normal detail.
_ANIMALS = 2.7
# Fixed cameras are told from so many runs of so many successive photos.
_RUNS, _RUN = 5, 4
# SigLIP's time for a photo, in multiples of that for its deep features.
_SIGLIP = 1.8
# SigLIP also reads the starter vocabulary, and a word has a third as many tokens as a photo.
_STARTER_WORDS, _WORDS_A_PHOTO = 370, 3

# A photo's file, and its upright width and height.
Photo = tuple[Path, tuple[int, int]]


@dataclass(frozen=True)
class Speed:
    """CPU seconds for a typical photo: to decode it, and then for each kind of features.

    `classic_patches` is `classic` with the patch tokens that painting needs. `siglip` is what the
    best features add to `deep`. Only the `measured` kinds were run, and the others are scaled.
    If the photos seem to be from `fixed_cameras`, training reads them again, for their animals.
    """

    decoding: float
    classic: float
    classic_patches: Mapping[Detail, float]
    deep: Mapping[Detail, float]
    siglip: float
    measured: Collection[FeatureKind]
    fixed_cameras: bool = False


@dataclass(frozen=True)
class Workload:
    """The size of a training run. Of its `photos`, `cached` have their features in the cache.

    `paints` says whether its model gets a patch classifier, and `download` is in bytes. Of the
    photos, so many are `outlined`, and may teach objects.
    """

    options: TrainOptions
    photos: int
    cached: int
    words: int
    paints: bool
    download: int
    outlined: int = 0


@dataclass(frozen=True)
class Times:
    """Seconds by the clock: to train, with any download, and to annotate MORE_PHOTOS.

    Unless `measured`, they are scaled from other features, by a ratio that varies by processor.
    """

    training: float
    annotating: float
    measured: bool


def measure_speed(
    places: Places,
    photos: Sequence[Photo],
    options: TrainOptions,
    kinds: Collection[FeatureKind],
    progress: Progress,
) -> Speed:
    """Time the `kinds` of features, whose weights must be here, with the cut that `options` set."""
    by_size = sorted(photos, key=lambda photo: photo[1][0] * photo[1][1])
    timed = [by_size[int(place * len(by_size))] for place in _TIMED]
    side = FeatureExtractor.for_training(places, TrainOptions("classic"), progress).max_side
    images, decoding = _decode([path for path, _ in timed], side)

    def seconds(features: FeatureKind, detail: Detail, patches: bool = True) -> float:
        chosen, quiet = replace(options, features=features, detail=detail), progress.silent()
        run = FeatureExtractor.for_training(places, chosen, quiet).prepare(places, quiet)
        return _mean_seconds(
            lambda image: run(image, run.patches(image) if patches else None), images, progress
        )

    classic = seconds("classic", "normal", patches=False)
    classic_patches = seconds("classic", "normal"), seconds("classic", "fine")
    deep = _DEEP * classic, _DEEP_FINE * classic
    if "deep" in kinds:
        deep = seconds("deep", "normal"), seconds("deep", "fine")
    siglip = seconds("best", "normal") - deep[0] if "best" in kinds else _SIGLIP * deep[0]
    sizes = [size for _, size in timed]
    return Speed(
        decoding,
        classic,
        _by_detail(*classic_patches, sizes),
        _by_detail(*deep, sizes),
        siglip,
        kinds,
        _seem_fixed(sorted(path for path, _ in photos), side),
    )


def estimate_times(speed: Speed, job: Workload, cores: float) -> Times:
    """The job's times, with features extracted on all the `cores` and learning done on one."""
    features, detail = job.options.features, job.options.detail or "normal"
    siglip = speed.siglip * (features == "best")
    if features == "classic":
        training = speed.decoding + speed.classic
        annotating = speed.decoding + speed.classic_patches[detail] if job.paints else training
    else:
        # More detail decodes the photo again, at a larger size. So does painting.
        decoding = speed.decoding * (1 + (detail != "normal"))
        training = annotating = decoding + speed.deep[detail] + siglip
    annotating += job.paints * (speed.decoding + _PAINTING * speed.classic)
    extracting = (job.photos - job.cached) * training
    if not job.cached:
        extracting += (job.words + _STARTER_WORDS) * siglip / _WORDS_A_PHOTO
    learning = speed.classic * (_LEARNING + _LEARNING_A_PHOTO * job.photos)
    if speed.fixed_cameras and may_look_at_animals(job.options):
        annotating = training + _ANIMALS * speed.deep["normal"]
        extracting += job.photos * annotating
        learning *= 2
    elif features != "classic":
        learning += speed.deep["fine"] * min(_MOST_FOR_OBJECTS, _OBJECTS * job.outlined**0.5)
    downloading = job.download * 8 / (DOWNLOAD_MEGABITS * 1e6)
    return Times(
        downloading + extracting / cores + learning,
        MORE_PHOTOS * annotating / cores,
        features in speed.measured,
    )


def _seem_fixed(paths: Sequence[Path], side: int) -> bool:
    """Whether a few runs of the photos, which are in order of name, look like a camera trap's."""
    if len(paths) < _RUNS * _RUN:
        return False
    starts = np.linspace(0, len(paths) - _RUN, _RUNS).astype(int).tolist()
    images, _ = _decode([path for start in starts for path in paths[start : start + _RUN]], side)
    miniatures = np.array([miniature_of(signature_of_image(image, side)) for image in images])
    return has_fixed_cameras(miniatures, np.arange(len(images)) // _RUN)


def _decode(paths: Sequence[Path], side: int) -> tuple[list[LoadedImage], float]:
    """The readable photos, and the mean CPU seconds to hash, decode and recognise one."""
    images, seconds = [], list[float]()
    for path in paths:
        start = thread_time()
        with suppress(UnreadableFile, OSError):
            file_digest(path)
            signature_of_image(image := load_image(path, side), side)
            # Decoding is counted apart, so the timing of features must not do it again.
            images.append(replace(image, reload=None))
            seconds.append(thread_time() - start)
        if sum(seconds) > _ENOUGH_SECONDS:
            break
    if not images:
        raise PatchwordError("The photos could not be read, so the time is not known.")
    return images, mean(seconds)


def _mean_seconds(
    work: Callable[[LoadedImage], object], images: Sequence[LoadedImage], progress: Progress
) -> float:
    """The mean CPU time of `work` for an image, after one call that sets up what is needed once."""
    moments, one_thread = [], OneThread()
    for image in (images[0], *images):
        progress.checkpoint()
        with one_thread.held():
            work(image)
        moments.append(thread_time())
    return (moments[-1] - moments[0]) / len(images)


def _by_detail(normal: float, fine: float, sizes: Sequence[tuple[int, int]]) -> dict[Detail, float]:
    """The seconds at each detail. Tiles are extrapolated, since one frame's can take minutes."""
    details: tuple[Detail, ...] = "normal", "fine", "tiles"
    few, more, most = (mean(patches_computed(one, h, w) for w, h in sizes) for one in details)
    a_patch = max(fine - normal, 0) / (more - few)
    return {"normal": normal, "fine": fine, "tiles": fine + a_patch * (most - more)}
