"""Loading a work file into a folder that may have work of its own."""

import filecmp
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from patchword_core.atomic import replacing
from patchword_core.errors import PatchwordError
from patchword_core.library import Change, Library
from patchword_core.options import CaptionOptions
from patchword_core.outlines.importing import follow_outline_files
from patchword_core.phrasing import counted, listed
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.store.catalog.outline_files import OutlineFile, put_outline_file
from patchword_core.store.catalog.training_folders import (
    model_key,
    set_training_folders,
    training_folders,
)
from patchword_core.vocabulary.renames import Renames
from patchword_core.workflows.work.finding import locate_photos
from patchword_core.workflows.work.merging import Merge
from patchword_core.workflows.work.subfolders import subfolder_edits
from patchword_core.workflows.work.work_file import FolderWork, Work, copy_model, read_work


@dataclass(frozen=True)
class Loaded:
    """What a load adds. `change` can undo its decisions and words, and is None for a preview.

    `missing` are the file's photos that the folder lacks. `annotate_with` is the folder's model if
    it came in the file, and had annotated the photos there.
    """

    photos: int
    words: int
    settings: tuple[str, ...]
    conflicts: tuple[Problem, ...]
    missing: tuple[str, ...]
    change: Change | None
    annotate_with: Path | None

    def __bool__(self) -> bool:
        return bool(self.photos or self.words or self.settings)

    @property
    def contents(self) -> str:
        parts = [f"the work on {counted(self.photos, 'photo')}"] * bool(self.photos)
        parts += [f"changes to {counted(self.words, 'word')}"] * bool(self.words)
        return listed([*parts, *(f"the {name}" for name in self.settings)]) or "nothing new"


def load_work(
    library: Library,
    path: Path,
    *,
    overwrite: bool = False,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> Loaded:
    """Where the two disagree, what is here stays, unless the file may `overwrite` it."""
    progress, stores = progress or Progress(), library.stores
    progress.stage("Reading the work file")
    work = read_work(path)
    with _unpacked_model(path, work) as model:
        known = library.recognise(progress)
        places = locate_photos(library, known, work.photos, progress)
        found = {p: (file, work.photos[at]) for at in places for p, file in places[at].items()}
        ours = library.word_choices()
        with stores.catalog.reading() as db:
            merge = Merge(db, found, filter(None, known), overwrite=overwrite)
            choices = merge.choices(ours, work.folder.choices)
            within = subfolder_edits(db, library, known, choices, work.folder, merge)
        merge.photos(Renames.of(choices))
        settings = _Settings(library, work.folder, model, merge)
        progress.checkpoint()
        change = None
        if not dry_run:
            files = {photo: file for photo, (file, _) in found.items()}
            change = library.take_over(files, merge.edits, choices, within)
            settings.save()
            _pass_over_shapes(library, files, merge.unread_shapes)
        return Loaded(
            len(merge.edits.photos() | merge.unread_shapes.keys()),
            len(choices.differences(ours)) + len(within),
            tuple(settings.taken),
            tuple(merge.conflicts),
            tuple(one.file for at, one in enumerate(work.photos) if at not in places),
            change,
            settings.shared_model() if work.folder.annotated else None,
        )


def _pass_over_shapes(
    library: Library, files: Mapping[int, str], shapes: Mapping[int, frozenset[str]]
) -> None:
    """Note them as read. A label file takes over such a record by the shapes that they share."""
    if not shapes:
        return
    with library.stores.catalog.writing(durable=True) as db:
        for photo, keys in shapes.items():
            put_outline_file(db, photo, OutlineFile(library.path(files[photo]), shapes=keys))
    # Training would read a label file whole until it has been taken in.
    library.read_captions()
    follow_outline_files(library, Progress(), [files[photo] for photo in shapes])


@contextmanager
def _unpacked_model(path: Path, work: Work) -> Iterator[tuple[Path, str] | None]:
    """A checked copy of the file's model, and its id."""
    if not work.has_model:
        yield None
        return
    from patchword_core.model.model import load_model

    with TemporaryDirectory(prefix="patchword-") as scratch:
        model = Path(scratch) / "model"
        with model.open("wb") as stream:
            copy_model(path, stream)
        try:
            identifier = load_model(model).lexicon.id
        except PatchwordError as error:
            raise PatchwordError(str(error).replace(str(model), f"in {path}")) from error
        yield model, identifier


class _Settings:
    """The file's settings and model. `taken` names those that are new to the folder."""

    def __init__(
        self, library: Library, theirs: FolderWork, model: tuple[Path, str] | None, merge: Merge
    ) -> None:
        self._library, self._theirs, self._model = library, theirs, model
        settings, folder = library.stores.settings, library.folder
        captions = theirs.captions or CaptionOptions()
        self._captions = replace(
            captions,
            file=captions.file and str(folder / captions.file),
            masks=captions.masks and str(folder / captions.masks),
        )
        their_model = model and (self.shared_model() or model[0])
        plain = CaptionOptions()
        # Each setting here, in the file, and when nobody has set it.
        values: dict[str, tuple[object, object, object]] = {
            "model": (settings.folder_model(folder), their_model, None),
            "caption options": (settings.caption_options(folder) or plain, self._captions, plain),
            "amount of suggestions": (library.generosity, theirs.generosity, 0),
            "words to suggest": (settings.own_words(folder), theirs.own_words, ""),
        }
        self.taken = [
            name
            for name, (here, there, unset) in values.items()
            if there not in (here, unset)
            and (
                here == unset or merge.wins(f"The {name}", "The file has another than the folder.")
            )
        ]
        distinct = settings.distinct_words(folder)
        self._distinct = [pair for pair in theirs.distinct_words if pair not in distinct]
        self.taken += ["pairs of words that are different"] * bool(self._distinct)

    def shared_model(self) -> Path | None:
        """The folder's model, if it is the very one that the file has."""
        ours = self._library.stores.settings.folder_model(self._library.folder)
        return ours if ours and self._model and filecmp.cmp(ours, self._model[0], False) else None

    def save(self) -> None:
        settings, folder = self._library.stores.settings, self._library.folder
        if self._model and "model" in self.taken:
            self._install(*self._model)
        if "caption options" in self.taken:
            settings.remember_caption_options(folder, self._captions)
        if "amount of suggestions" in self.taken:
            self._library.generosity = self._theirs.generosity
        if "words to suggest" in self.taken:
            settings.remember_own_words(folder, self._theirs.own_words)
        for pair in self._distinct:
            settings.remember_distinct_words(folder, pair)

    def _install(self, model: Path, identifier: str) -> None:
        stores, folder = self._library.stores, self._library.folder
        path = stores.places.unused_model_path(folder)
        with model.open("rb") as source, replacing(path) as stream:
            shutil.copyfileobj(source, stream)
        # A folder that is known only by its name is asked for when it is needed.
        sources = {
            folder / name if inside else Path(name): guesses
            for name, inside, guesses in self._theirs.trained_on
        }
        with stores.catalog.writing(durable=True) as db:
            if not training_folders(db, key := model_key(identifier)):
                set_training_folders(db, key, sources)
        stores.settings.remember_model(path, folder)
