"""How long each choice of features and detail would take on this machine, for some folders."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import get_args

from joblib import cpu_count

from patchword_core.extraction.backbones.siglip import Siglip
from patchword_core.extraction.extracting import features_key
from patchword_core.extraction.extractor import FeatureExtractor
from patchword_core.folder.recogniser import Recogniser
from patchword_core.options import Detail, FeatureKind, TrainOptions
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.training.times import Speed, Times, Workload, estimate_times, measure_speed
from patchword_core.workflows.downloads import needed_for_training
from patchword_core.workflows.survey import Survey

_LOOKED_UP = 100
# What a core's second thread adds to it.
_SECOND_THREAD = 0.25

FeaturesAndDetail = tuple[FeatureKind, Detail]


class Estimator:
    """Estimates times by running the extractors on a few of the photos. It downloads nothing."""

    def __init__(self, stores: Stores, surveys: Sequence[Survey]) -> None:
        self._stores, self._surveys = stores, surveys
        self._speeds: dict[tuple[object, ...], Speed] = {}

    def times(
        self, options: TrainOptions, words: int, workers: int | None, progress: Progress
    ) -> dict[FeaturesAndDetail, Times]:
        """The times for `options` with each kind of features and each detail."""
        photos = [
            (survey.folder / photo.file, (photo.width or 1, photo.height or 1))
            for survey in self._surveys
            for photo in survey.photos
        ]
        ready = self._ready_features()
        if (key := (options.segments, options.segmenter, *ready)) not in self._speeds:
            self._speeds[key] = measure_speed(self._stores.places, photos, options, ready, progress)
        examples = [example for survey in self._surveys for example in survey.examples]
        outlined = sum(one.is_outlined for one in examples)
        known, times = self._known_sample(len(photos), progress), {}
        for features, detail in product(get_args(FeatureKind), get_args(Detail)):
            progress.checkpoint()
            chosen = replace(options, features=features, detail=detail)
            download = needed_for_training(self._stores, features)
            cached = round(len(photos) * self._cached(known, chosen)) if features in ready else 0
            paints, size = outlined > 0 or detail == "tiles", download.size if download else 0
            job = Workload(chosen, len(photos), cached, words, paints, size, outlined)
            times[features, detail] = estimate_times(self._speeds[key], job, _cores(workers))
        return times

    def _ready_features(self) -> list[FeatureKind]:
        """The kinds that can run with no download, and without the long build of SigLIP's graph."""
        if needed_for_training(self._stores, "deep"):
            return ["classic"]
        has_siglip = Siglip.if_used_before(self._stores.places)
        return ["classic", "deep", "best"] if has_siglip else ["classic", "deep"]

    def _known_sample(self, photos: int, progress: Progress) -> list[str | None]:
        """The digests of some of the photos, with None for those that the catalog has not met."""
        sample: list[str | None] = []
        for survey in self._surveys:
            files = [photo.file for photo in survey.photos[:: 1 + photos // _LOOKED_UP]]
            digests = Recogniser(self._stores.catalog, survey.folder).digests(files, progress)
            sample += map(digests.get, files)
        return sample

    def _cached(self, sample: Sequence[str | None], options: TrainOptions) -> float:
        """The share of the sample whose features are in the cache."""
        places, cache = self._stores.places, self._stores.cache
        extractor = FeatureExtractor.for_training(places, options, Progress())
        keys = (features_key(digest, extractor) for digest in sample if digest)
        return sum(cache.get("features", key) is not None for key in keys) / len(sample)


def _cores(workers: int | None) -> float:
    threads = min(workers or cpu_count(), cpu_count())
    whole = min(threads, cpu_count(only_physical_cores=True))
    return float(whole + _SECOND_THREAD * (threads - whole))
