"""Features for a folder's photos: from the cache where they are, from workers where not."""

from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from patchword_core.arrays import Arrays, Floats
from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.extraction.extractor import FeatureExtractor, of_recipe
from patchword_core.extraction.frames import describe_clip, frame_at
from patchword_core.extraction.stages import Stages
from patchword_core.extraction.workers import WorkerDied, Workers
from patchword_core.folder.recogniser import Observation, Recogniser
from patchword_core.folder.signatures import signature_of_image
from patchword_core.images.formats import decoding_version, is_clip
from patchword_core.images.loading import LoadedImage, load_image
from patchword_core.places import Places
from patchword_core.progress import Progress
from patchword_core.store.cache import Kind
from patchword_core.store.catalog.images import Signature, digest_of
from patchword_core.store.packing import pack
from patchword_core.store.stores import Stores

# How many results may wait behind a slow photo.
_LOOKAHEAD = 256
_LOOKAHEAD_WITH_PATCHES = 16
_SECONDS_BETWEEN_CHECKPOINTS = 0.05
_VECTORS_AT_ONCE = 64
# Up to this many photos all keep their tokens, so that a model which has learned more need not run
# the backbone on them again. One run's tokens take at most this share of the cache.
MOST_WITH_TOKENS = 2000
_SHARE_FOR_TOKENS = 0.5
# Marks a photo's patches while they travel among its features.
_PATCHES = "patches/"

FeatureFunction = Callable[[LoadedImage], Arrays]


class Extractor(Protocol):
    """Any feature extractor. `key` names its features in the cache, and `vector_key` its matrix.

    Features that are cached under one of `other_keys` serve as well as its own.
    """

    @property
    def key(self) -> str: ...
    @property
    def other_keys(self) -> tuple[str, ...]: ...
    @property
    def vector_key(self) -> str: ...
    @property
    def max_side(self) -> int: ...
    def prepare(self, places: Places, progress: Progress, /) -> FeatureFunction: ...
    def unit_vector(self, features: Arrays, /) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Extracted:
    """A file's features, or its problem. Files with one `digest` hold the catalog's `photo`.

    `patches` is its grid of tokens, if that was asked for.
    """

    file: str
    digest: str | None
    features: Arrays | None
    problem: str | None
    photo: int | None = field(default=None, repr=False)
    patches: Floats | None = field(default=None, repr=False)


def extract(
    stores: Stores,
    folder: Path,
    files: Sequence[str],
    extractor: Extractor,
    *,
    workers: int | None = None,
    progress: Progress | None = None,
    stage: str = "Describing photos",
    keep_patches: Collection[str] = (),
    with_patches: bool = False,
) -> Generator[Extracted, None, None]:
    """One result for each file, in order. Whatever is finished stays cached if this is stopped.

    Patch tokens are cached if they have to be computed anyway, but in a long run only for the files
    in `keep_patches`. `with_patches` computes, caches and returns them for every file.
    """
    progress = progress or Progress()
    progress.stage(stage, len(files), "photos")
    kept = set(files if len(files) <= MOST_WITH_TOKENS else keep_patches)
    extraction = _Extraction(stores, folder, extractor, workers, progress, kept, with_patches)
    try:
        for result in extraction.run(files, stage):
            progress.advance()
            yield result
    except WorkerDied as death:
        suspects = " or ".join(files[number] for number in death.numbers) or "a photo"
        raise PatchwordError(
            f"A worker process stopped while on {suspects}, most likely for lack of memory. "
            "Finished photos are kept. Try again with fewer workers, or without that file."
        ) from death
    finally:
        extraction.stop()


def features_key(digest: str, extractor: Extractor) -> str:
    return f"{digest}:{extractor.key}"


class _Computed(NamedTuple):
    """A worker's result. It has `new_patches` if those were wanted, and were not all cached."""

    signature: Signature
    captured: float | None
    features: Arrays
    new_patches: Arrays | None
    tokens: Floats | None


_Outcome = _Computed | UnreadableFile


def _describe(
    path: Path, side: int, describe: FeatureFunction, known: Arrays, keep: bool, with_tokens: bool
) -> _Outcome:
    if isinstance(describe, Stages) and (known or keep):
        describe = partial(_with_patches, describe, known)
    try:
        if is_clip(path.name):
            image, features = describe_clip(path, side, describe)
        else:
            features = describe(image := load_image(path, side))
    except UnreadableFile as error:
        return error
    names = [name for name in features if name.startswith(_PATCHES)]
    patches = {name.removeprefix(_PATCHES): features.pop(name) for name in names}
    are_new = any(array is not known.get(name) for name, array in patches.items())
    return _Computed(
        signature_of_image(image, side),
        image.captured,
        features,
        patches if keep and are_new else None,
        patches.get("tokens") if with_tokens else None,
    )


def _with_patches(stages: Stages, known: Arrays, image: LoadedImage) -> Arrays:
    patches = stages.patches(image, frame_at(known, image.frame_time))
    return stages(image, patches) | {_PATCHES + name: array for name, array in patches.items()}


class _Extraction:
    def __init__(
        self,
        stores: Stores,
        folder: Path,
        extractor: Extractor,
        workers: int | None,
        progress: Progress,
        keep_patches: Collection[str],
        with_patches: bool,
    ) -> None:
        self._stores = stores
        self._recogniser = Recogniser(stores.catalog, folder)
        self._extractor = extractor
        self._staged = extractor if isinstance(extractor, FeatureExtractor) else None
        self._keep_patches, self._with_patches = keep_patches, with_patches
        self._lookahead = _LOOKAHEAD_WITH_PATCHES if with_patches else _LOOKAHEAD
        self._progress = progress
        self._room = _SHARE_FOR_TOKENS * stores.settings.cache_limit()
        self._vectors: dict[int, Floats] = {}
        self._workers: Workers[_Outcome] = Workers(workers)
        self._in_hand: dict[int, Observation] = {}
        self._ready: dict[int, Extracted] = {}

    def run(self, files: Sequence[str], stage: str) -> Iterator[Extracted]:
        begun, describe = 0, None
        for turn in range(len(files)):
            while turn not in self._ready:
                self._progress.checkpoint()
                if begun == len(files) or begun - turn >= self._lookahead or self._workers.full:
                    self._keep(self._workers.collect(_SECONDS_BETWEEN_CHECKPOINTS))
                    continue
                if observation := self._look_up(begun, files[begun]):
                    if describe is None:
                        # A download shows a stage of its own.
                        describe = self._extractor.prepare(self._stores.places, self._progress)
                        self._progress.stage(stage, len(files), "photos")
                        self._progress.advance(turn)
                        self._room -= self._renew_patches()
                    self._in_hand[begun] = observation
                    self._workers.submit(begun, self._task(observation, describe))
                begun += 1
            result = self._ready.pop(turn)
            if result.photo and result.features:
                self._vectors[result.photo] = self._extractor.unit_vector(result.features)
            if len(self._vectors) == _VECTORS_AT_ONCE or turn == len(files) - 1:
                self._save_vectors()
            yield result

    def stop(self) -> None:
        self._workers.stop()
        # The failure that ended the run is the one to report.
        with suppress(PatchwordError):
            self._keep(self._workers.finished())
            self._save_vectors()

    def _save_vectors(self) -> None:
        if self._vectors:
            self._stores.vectors(self._extractor.vector_key).add(self._vectors)
            self._vectors.clear()

    def _look_up(self, number: int, file: str) -> Observation | None:
        """Take the file's result from the cache, or else return its observation, for a worker."""
        try:
            observation = self._recogniser.observe(file)
            keys = self._extractor.key, *self._extractor.other_keys
            found = (self._cached(observation, key, "features") for key in keys)
            features = next(filter(None, found), None)
            patches = self._patches(observation) if features and self._with_patches else None
            if features is None or (self._with_patches and patches is None):
                return observation
            photo = observation.photo or self._recogniser.identify(file)
            tokens = patches["tokens"] if patches else None
            self._ready[number] = Extracted(file, observation.digest, features, None, photo, tokens)
        except UnreadableFile as error:
            self._ready[number] = Extracted(file, None, None, str(error))
        return None

    def _renew_patches(self) -> int:
        """Put the tokens that the run will read last in line for eviction, and return their bytes.

        Otherwise each photo's results would push out of a full cache the next photo's tokens.
        """
        if self._staged is None:
            return 0
        with self._stores.catalog.reading() as db:
            records = self._recogniser.records(db, list(self._keep_patches))
            digests = {digest_of(db, one.photo) for one in records if one and one.is_read}
        key = self._staged.patches_key
        return self._stores.cache.renew("patches", [f"{digest}:{key}" for digest in digests])

    def _patches(self, observation: Observation) -> Arrays | None:
        if self._staged is None:
            return None
        return self._cached(observation, self._staged.patches_key, "patches")

    def _cached(self, observation: Observation, key: str, kind: Kind) -> Arrays | None:
        """What is cached for the file, unless files of its kind have since been decoded anew."""
        arrays = self._stores.cache.arrays(f"{observation.digest}:{key}", kind) or {}
        is_current = arrays.pop("decoding", 0) >= decoding_version(observation.file)
        return arrays if arrays and is_current else None

    def _task(self, observation: Observation, describe: FeatureFunction) -> Callable[[], _Outcome]:
        path, side = self._recogniser.folder / observation.file, self._extractor.max_side
        # Classic features are made without tokens.
        are_free = self._staged is not None and self._staged.features != "classic"
        is_wanted = self._room > 0 and observation.file in self._keep_patches
        known, keep = self._patches(observation), self._with_patches or (are_free and is_wanted)
        return partial(_describe, path, side, describe, known or {}, keep, self._with_patches)

    def _keep(self, outcomes: Iterable[tuple[int, _Outcome]]) -> None:
        for number, outcome in outcomes:
            observation = self._in_hand.pop(number)
            try:
                with self._recogniser.noting_problem(observation.file):
                    self._ready[number] = self._store(observation, outcome)
            except UnreadableFile as error:
                self._ready[number] = Extracted(observation.file, None, None, str(error))

    def _store(self, observation: Observation, outcome: _Outcome) -> Extracted:
        if isinstance(outcome, UnreadableFile):
            raise outcome
        signature, captured, features, patches, tokens = outcome
        observation = self._recogniser.enrol(observation, signature, captured)
        self._put(observation, self._extractor.key, "features", features)
        if (staged := self._staged) and staged.key != staged.features_key:
            self._put(observation, staged.features_key, "features", of_recipe(features))
        if staged and patches:
            self._room -= self._put(observation, staged.patches_key, "patches", patches)
        file, digest = observation.file, observation.digest
        return Extracted(file, digest, features, None, observation.photo, tokens)

    def _put(self, observation: Observation, key: str, kind: Kind, arrays: Arrays) -> int:
        """Cache arrays for the file, and return their bytes. Tokens would hardly compress."""
        version = {"decoding": np.array(decoding_version(observation.file))}
        packed = pack(arrays | version, compress=kind != "patches")
        self._stores.cache.put(kind, f"{observation.digest}:{key}", packed)
        return len(packed)
