"""Running a model over a folder, and keeping its predictions in the catalog."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from patchword_core.errors import PatchwordError
from patchword_core.folder.listing import find_photos
from patchword_core.folder.recogniser import Recogniser
from patchword_core.library import Library
from patchword_core.predictions import Prediction
from patchword_core.progress import Progress
from patchword_core.store.catalog import results
from patchword_core.store.stores import Stores

if TYPE_CHECKING:
    from patchword_core.model.predicting import Predicts


@dataclass(frozen=True, eq=False, slots=True)
class Annotated:
    """One photo's result. It is not `fresh` where an earlier run had stored its prediction.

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
    model: "Predicts",
    *,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Generator[Annotated, None, None]:
    """Annotate every photo in name order, storing each before it is yielded."""
    progress = progress or Progress()
    progress.stage("Looking for photos")
    library = Library(stores, folder)
    require_photos(folder, library.files)
    known = library.recognise(progress)
    library.tell_notices(progress)
    yield from _annotate(stores, folder, library.files, known, model, workers, progress)


def require_photos(folder: Path, files: Sequence[str] | None = None) -> Sequence[str]:
    """The folder's photos, which are listed unless they are given. Raises if there are none."""
    if not (files := find_photos(folder) if files is None else files):
        raise PatchwordError(f"There are no photos in {folder} or its subfolders.")
    return files


def annotate_photo(stores: Stores, folder: Path, file: str, model: "Predicts") -> Annotated:
    """Annotate one photo in the calling thread, without waiting for a batch."""
    (annotated,) = annotate_files(stores, folder, [file], model, 1, Progress())
    return annotated


def annotate_files(
    stores: Stores,
    folder: Path,
    files: Sequence[str],
    model: "Predicts",
    workers: int | None,
    progress: Progress,
) -> Iterator[Annotated]:
    """Annotate some of a folder's photos, in their order."""
    known = Recogniser(stores.catalog, folder).known(files, progress)
    return _annotate(stores, folder, files, known, model, workers, progress)


def _annotate(
    stores: Stores,
    folder: Path,
    files: Sequence[str],
    known: Sequence[int | None],
    model: "Predicts",
    workers: int | None,
    progress: Progress,
) -> Iterator[Annotated]:
    def predict(wanted: Sequence[str]) -> Generator[Annotated, None, None]:
        from patchword_core.model.predicting import predict_files

        stream = predict_files(stores, folder, wanted, model, lexicon, workers, progress)
        with closing(stream):
            for file, problem, packed, familiar in stream:
                load = packed.unpack if packed else None
                yield Annotated(file, problem, True, load, not familiar)

    def reload(file: str, photo: int) -> Prediction:
        with stores.catalog.reading() as db:
            if packed := results.load(db, photo, lexicon):
                return packed.unpack()
        # A run with another model has been here in the meantime.
        return annotate_photo(stores, folder, file, model).prediction()

    with stores.catalog.writing() as db:
        lexicon = results.add_lexicon(db, model.lexicon)
    with stores.catalog.reading() as db:
        done = results.predicted_with(db, lexicon, list(filter(None, known)))
    stored = _stored(known, done, model)
    wanted = [file for file, photo in zip(files, stored, strict=True) if photo is None]
    with closing(predict(wanted)) as fresh:
        for file, photo in zip(files, stored, strict=True):
            if photo is None:
                yield next(fresh)
            else:
                progress.checkpoint()
                yield Annotated(file, None, False, partial(reload, file, photo))


def _stored(known: Sequence[int | None], done: set[int], model: "Predicts") -> list[int | None]:
    """Each file's photo, where it is `done` and need not be annotated again."""
    stored = [photo if photo in done else None for photo in known]
    if None not in stored:
        return stored
    # Imported late because of SciPy, which a folder that is done need not wait for.
    from patchword_core.model.predicting import pools

    if pools(model):
        # A photo that was opened ahead of the batch was annotated without its burst.
        for row in range(1, len(stored) - 1):
            if known[row - 1] not in done and known[row + 1] not in done:
                stored[row] = None
    return stored
