"""Predictions for a folder's files, made in batches and stored in the catalog."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Protocol, TypeGuard, runtime_checkable

import numpy as np

from patchword_core.arrays import Arrays
from patchword_core.extraction.clues import whole_runs
from patchword_core.extraction.extracting import Extracted, Extractor, extract
from patchword_core.extraction.extractor import finds_animals
from patchword_core.extraction.workers import OneThread
from patchword_core.learning.animals.finder import Candidates
from patchword_core.learning.vectors import unit
from patchword_core.model.clips import predict_photos
from patchword_core.predictions import Lexicon, Prediction
from patchword_core.progress import Progress
from patchword_core.store.catalog import results
from patchword_core.store.catalog.results import PackedPrediction
from patchword_core.store.stores import Stores
from patchword_core.store.vectors import OF_ANIMALS

# Counted and not timed, so that the arithmetic is the same on every run.
_BATCH = 16


class Predicts(Protocol):
    @property
    def lexicon(self) -> Lexicon: ...
    @property
    def extractor(self) -> Extractor: ...
    def predict(self, features: Sequence[Arrays], /) -> list[Prediction]: ...


@runtime_checkable
class Pools(Protocol):
    """A model that may let the frames of a burst inform each other."""

    @property
    def pools(self) -> bool: ...
    def predict(self, features: Sequence[Arrays], runs: Sequence[int]) -> list[Prediction]: ...


def pools(model: object) -> TypeGuard[Pools]:
    return isinstance(model, Pools) and model.pools


class Predicted(NamedTuple):
    """A file's stored prediction, or the problem for which it has none."""

    file: str
    problem: str | None
    packed: PackedPrediction | None = None
    familiar: bool = True


def predict_files(
    stores: Stores,
    folder: Path,
    files: Sequence[str],
    model: Predicts,
    lexicon: int,
    workers: int | None,
    progress: Progress,
) -> Generator[Predicted, None, None]:
    """One result for each file, in order. `lexicon` is the model's number in the catalog."""
    stream = extract(
        stores,
        folder,
        files,
        model.extractor,
        workers=workers,
        progress=progress,
        stage="Annotating",
    )
    one_thread = OneThread()
    with closing(stream):
        for batch, runs in _batches(stores, stream, model):
            features = [item.features for item in batch if item.features]
            with one_thread.held():
                found = predict_photos(partial(_predict, model), features, runs)
            photos = (item.photo for item in batch if item.photo)
            predictions = dict(zip(photos, found, strict=True))
            _store_animals(stores, model.extractor, batch)
            packed = _store(stores, predictions, model.lexicon, lexicon)
            for item in batch:
                if item.photo:
                    familiar = predictions[item.photo].familiar
                    yield Predicted(item.file, None, packed[item.photo], familiar)
                else:
                    yield Predicted(item.file, item.problem)


def _batches(
    stores: Stores, stream: Iterator[Extracted], model: Predicts
) -> Iterator[tuple[list[Extracted], list[int]]]:
    """Batches of files, each with the number of the burst of every readable one."""
    extractor = model.extractor
    if pools(model):
        yield from whole_runs(stores.catalog, stream, extractor, _BATCH)
    else:
        while batch := list(islice(stream, _BATCH)):
            yield batch, [number for number, item in enumerate(batch) if item.features]


def _predict(model: Predicts, features: Sequence[Arrays], runs: Sequence[int]) -> list[Prediction]:
    return model.predict(features, runs) if pools(model) else model.predict(features)


def _store_animals(stores: Stores, extractor: Extractor, batch: Sequence[Extracted]) -> None:
    """Keep the vector of each frame's likeliest animal, for lessons and for search by likeness."""
    if finds_animals(extractor):
        vectors = {
            item.photo: unit(Candidates.among(item.features).vectors[0])
            for item in batch
            if item.photo and item.features
        }
        stores.vectors(OF_ANIMALS + extractor.weights[0][:16]).add(vectors)


def _store(
    stores: Stores, predictions: dict[int, Prediction], lexicon: Lexicon, number: int
) -> dict[int, PackedPrediction]:
    packed = {photo: PackedPrediction.of(each) for photo, each in predictions.items()}
    shortlists = {
        photo: results.shortlist(each.scores.astype(np.float32), lexicon)._replace(
            presence=each.presence, familiar=each.familiar
        )
        for photo, each in predictions.items()
    }
    with stores.catalog.writing() as db:
        for photo, shortlist in shortlists.items():
            results.store(db, photo, number, packed[photo], shortlist)
    return packed
