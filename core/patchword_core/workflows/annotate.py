"""Running a model over a folder, and keeping its predictions in the catalog."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Protocol, runtime_checkable

import numpy as np

from patchword_core.arrays import Arrays
from patchword_core.catalog import results
from patchword_core.catalog.results import PackedPrediction
from patchword_core.catalog.stores import Stores
from patchword_core.errors import PatchwordError
from patchword_core.files.folders import find_photos
from patchword_core.photos.clues import whole_runs
from patchword_core.photos.extraction import Describes, Extracted, extract
from patchword_core.photos.recogniser import Recogniser
from patchword_core.photos.workers import OneThread
from patchword_core.predictions import Lexicon, Prediction
from patchword_core.progress import Progress

# Counted and not timed, so that the arithmetic is the same on every run.
_BATCH = 16


class Predicts(Protocol):
    @property
    def lexicon(self) -> Lexicon: ...
    @property
    def describer(self) -> Describes: ...
    def predict(self, features: Sequence[Arrays], /) -> list[Prediction]: ...


@runtime_checkable
class Pools(Protocol):
    """A model that may let the frames of a burst inform each other."""

    @property
    def pools(self) -> bool: ...
    def predict(self, features: Sequence[Arrays], runs: Sequence[int], /) -> list[Prediction]: ...


@dataclass(frozen=True, eq=False, slots=True)
class Annotated:
    """`fresh` is False where an earlier run had stored the prediction already.

    `unfamiliar` is set on a fresh photo that is unlike the model's training photos.
    """

    file: str
    problem: str | None
    fresh: bool
    _load: Callable[[], Prediction] | None = field(default=None, repr=False)
    unfamiliar: bool = False

    def prediction(self) -> Prediction:
        if self._load is None:
            raise PatchwordError(f"{self.file}: {self.problem}")
        return self._load()


def annotate_folder(
    stores: Stores,
    folder: Path,
    model: Predicts,
    *,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Generator[Annotated, None, None]:
    """Every photo in name order, each stored before it is yielded."""
    progress = progress or Progress()
    progress.stage("Looking for photos")
    files = require_photos(folder)
    yield from _Run(stores, folder, model, workers, progress).annotate(files)


def require_photos(folder: Path) -> list[str]:
    if not (files := find_photos(folder)):
        raise PatchwordError(f"There are no photos in {folder} or its subfolders.")
    return files


def annotate_photo(stores: Stores, folder: Path, file: str, model: Predicts) -> Annotated:
    """One photo in the calling thread, without waiting for a batch that is running or paused."""
    (annotated,) = _Run(stores, folder, model, 1, Progress()).annotate([file])
    return annotated


class _Run:
    def __init__(
        self, stores: Stores, folder: Path, model: Predicts, workers: int | None, progress: Progress
    ) -> None:
        self._folder, self._model, self._workers, self._progress = folder, model, workers, progress
        self._stores, self._catalog, self._one_thread = stores, stores.catalog, OneThread()
        self._pooling = model if isinstance(model, Pools) and model.pools else None
        with self._catalog.writing() as db:
            self._lexicon = results.add_lexicon(db, model.lexicon)

    def annotate(self, files: Sequence[str]) -> Iterator[Annotated]:
        stored = self._stored_photos(files)
        wanted = [file for file, photo in zip(files, stored, strict=True) if photo is None]
        with closing(self._predict(wanted)) as fresh:
            for file, photo in zip(files, stored, strict=True):
                if photo is None:
                    yield next(fresh)
                else:
                    self._progress.checkpoint()
                    yield Annotated(file, None, False, partial(self._reload, file, photo))

    def _stored_photos(self, files: Sequence[str]) -> list[int | None]:
        """Each file's photo, where this model's prediction for it is in the catalog."""
        known = Recogniser(self._catalog, self._folder).recognise(files, self._progress)
        with self._catalog.reading() as db:
            done = results.predicted_with(db, self._lexicon, list(filter(None, known)))
        stored = [photo if photo in done else None for photo in known]
        if self._pooling:
            # A photo that was opened ahead of the batch was annotated without its burst.
            for row in range(1, len(stored) - 1):
                if known[row - 1] not in done and known[row + 1] not in done:
                    stored[row] = None
        return stored

    def _predict(self, files: Sequence[str]) -> Generator[Annotated, None, None]:
        stream = extract(
            self._stores,
            self._folder,
            files,
            self._model.describer,
            workers=self._workers,
            progress=self._progress,
            stage="Annotating",
            # A photo that is annotated on its own is open, and may be painted again soon.
            keep_patches=files if len(files) == 1 else (),
        )
        with closing(stream):
            if self._pooling:
                for batch, runs in whole_runs(self._catalog, stream, self._model.describer, _BATCH):
                    yield from self._store(batch, runs)
            else:
                while batch := list(islice(stream, _BATCH)):
                    yield from self._store(batch, ())

    def _store(self, batch: list[Extracted], runs: Sequence[int]) -> Iterator[Annotated]:
        features = [item.features for item in batch if item.features]
        with self._one_thread.held():
            if not features:
                found = []
            elif self._pooling:
                found = self._pooling.predict(features, runs)
            else:
                found = self._model.predict(features)
        predictions = dict(zip((item.photo for item in batch if item.photo), found, strict=True))
        packed = {photo: PackedPrediction.of(each) for photo, each in predictions.items()}
        shortlists = {
            photo: results.shortlist(each.scores.astype(np.float32), self._model.lexicon)._replace(
                presence=each.presence, familiar=each.familiar
            )
            for photo, each in predictions.items()
        }
        with self._catalog.writing() as db:
            for photo, shortlist in shortlists.items():
                results.store(db, photo, self._lexicon, packed[photo], shortlist)
        for item in batch:
            load = packed[item.photo].unpack if item.photo else None
            unfamiliar = bool(item.photo and not predictions[item.photo].familiar)
            yield Annotated(item.file, item.problem, True, load, unfamiliar)

    def _reload(self, file: str, photo: int) -> Prediction:
        with self._catalog.reading() as db:
            stored = results.load(db, photo)
        if stored is not None and stored[0] == self._lexicon:
            return stored[1].unpack()
        # A run with another model has been here in the meantime.
        return annotate_photo(self._stores, self._folder, file, self._model).prediction()
