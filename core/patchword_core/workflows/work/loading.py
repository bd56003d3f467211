"""Loading a work file into a folder that may have work of its own."""

import filecmp
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from patchword_core.errors import PatchwordError
from patchword_core.files import file_digest, replacing
from patchword_core.library import Change, Library
from patchword_core.outlines.importing import follow_outline_files
from patchword_core.phrasing import counted, listed
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.remedies import Remedy
from patchword_core.store.catalog.collections import note_work_file
from patchword_core.store.catalog.folder_settings import DEFAULTS, TITLES
from patchword_core.store.catalog.outline_files import OutlineFile, put_outline_file
from patchword_core.store.catalog.training_folders import (
    model_key,
    set_training_folders,
    training_folders,
)
from patchword_core.store.catalog.words import ChoiceEdit, all_words, choice_edits, word_choices
from patchword_core.vocabulary.renames import Renames, WordChoices
from patchword_core.workflows.work.finding import locate_photos
from patchword_core.workflows.work.hidden_words import has_hashes, revealed
from patchword_core.workflows.work.merging import Merge
from patchword_core.workflows.work.work_file import FolderWork, Work, copy_model, read_work

# A folder is a work file's own if they share this much of the one that has fewer photos.
_SHARED_PHOTOS = 0.1


class OtherFolder(PatchwordError):
    """A work file's photos are not those of the folder."""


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
    any_folder: bool = False,
    progress: Progress | None = None,
) -> Loaded:
    """Load a work file. Where the two disagree, what is here stays, unless it may `overwrite`.

    The work of another folder is refused, unless it is for `any_folder`.
    """
    progress, stores = progress or Progress(), library.stores
    progress.stage("Reading the work file")
    work = read_work(path)
    located = locate_photos(library, work.photos, progress)
    if not any_folder:
        _require_its_folder(library, path, work, located, progress)
    if has_hashes(work.folder):
        library.read_captions(progress=progress)
        with stores.catalog.reading() as db:
            stored = all_words(db)
        work = revealed(work, [*library.source_words(), *stored])
    with _unpacked_model(path, work) as model:
        readable = {at: photo for at, file in located.items() if (photo := library.identify(file))}
        found = {photo: (located[at], work.photos[at]) for at, photo in readable.items()}
        known = dict(zip(library.files, library.recognise(progress), strict=True))
        with stores.catalog.reading() as db:
            merge = Merge(db, found, filter(None, known.values()), overwrite=overwrite)
            place = library.place(db)
            ours = word_choices(db, place)
            choices = merge.choices(ours, WordChoices.of(work.folder.choices))
            top, within = choice_edits(db, place, choices), list[ChoiceEdit]()
            for name, theirs in work.folder.subfolder_choices.items():
                below = place._replace(subfolder=place.subfolder + os.fsencode(f"{name}/"))
                inside = (
                    photo for file, photo in known.items() if photo and file.startswith(f"{name}/")
                )
                within += merge.subfolder_choices(db, below, choices, theirs, inside)
        merge.photos(Renames.of(choices))
        settings = _Settings(library, work.folder, model, merge)
        progress.checkpoint()
        change = None
        if not dry_run:
            files = {photo: file for photo, (file, _) in found.items()}
            change = library.take_over(files, merge.edits, [*top, *within])
            settings.save()
            if choices.removed != ours.removed:
                library.read_captions()
            _pass_over_shapes(library, files, merge.unread_shapes)
            if (overwrite or not merge.conflicts) and len(readable) == len(work.photos):
                digest = file_digest(path)
                with stores.catalog.writing() as db:
                    note_work_file(db, library.place(db).collection, digest, "loaded")
        return Loaded(
            len(merge.edits.photos() | merge.unread_shapes.keys()),
            len(choices.differences(ours)) + len(within),
            tuple(settings.taken),
            tuple(merge.conflicts),
            tuple(one.file for at, one in enumerate(work.photos) if at not in readable),
            change,
            settings.shared_model() if work.folder.annotated else None,
        )


def _require_its_folder(
    library: Library, path: Path, work: Work, located: Mapping[int, str], progress: Progress
) -> None:
    def is_enough(found: int, count: int) -> bool:
        return found >= max(1, _SHARED_PHOTOS * min(count, len(library.files)))

    sample = work.folder.sample
    if is_enough(len(located), len(work.photos)) or not (work.photos or work.folder.all_choices):
        return
    if sample and is_enough(len(locate_photos(library, sample, progress)), 2 * len(sample)):
        return
    # Format 1 has no sample.
    fault = (
        f"holds the work of another folder: {library.folder} has few or none of its photos"
        if sample or work.photos
        else "holds word changes, and does not say for which folder"
    )
    raise OtherFolder(
        f"{path} {fault}. Nothing was changed. To load it here all the same, ",
        Remedy.ANY_FOLDER,
        ".",
    )


def _pass_over_shapes(
    library: Library, files: Mapping[int, str], shapes: Mapping[int, frozenset[str]]
) -> None:
    """Note shapes as read. A label file takes over such a record by the shapes that they share."""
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
        ours, folder, captions = library.read_settings(), library.folder, theirs.settings.captions
        their_model = model and (self.shared_model() or model[0])
        wanted = replace(
            theirs.settings,
            model=str(their_model) if their_model else None,
            captions=replace(
                captions,
                file=captions.file and str(folder / captions.file),
                masks=captions.masks and str(folder / captions.masks),
            ),
        )
        self._values: dict[str, object] = {}
        for name, title in TITLES.items():
            here, there, unset = (getattr(one, name) for one in (ours, wanted, DEFAULTS))
            here = unset if name == "model" and not ours.model_file else here
            if isinstance(there, tuple):
                there = tuple(dict.fromkeys(here + there))
            is_news = there not in (here, unset)
            is_free = here == unset or isinstance(there, tuple)
            if is_news and (
                is_free or merge.wins(f"The {title}", "The file has another than the folder.")
            ):
                self._values[name] = there
        self.taken = [TITLES[name] for name in self._values]

    def shared_model(self) -> Path | None:
        """The folder's model, if it is the very one that the file has."""
        ours = self._library.settings.model_file
        return ours if ours and self._model and filecmp.cmp(ours, self._model[0], False) else None

    def save(self) -> None:
        if self._model and "model" in self._values:
            self._values["model"] = str(self._install(*self._model))
        self._library.remember(**self._values)

    def _install(self, model: Path, identifier: str) -> Path:
        """Copy the model among the user's own, and return where it is."""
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
        stores.settings.remember_model(path)
        return path
