"""Gathering a folder's work into one file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from patchword_core.library import Library
from patchword_core.library.search.browsing import subfolder_counts
from patchword_core.model.stored_lexicon import read_lexicon
from patchword_core.options import CaptionOptions
from patchword_core.outlines.label_files import deleted_shapes
from patchword_core.phrasing import counted, some
from patchword_core.progress import Progress
from patchword_core.store.catalog import decisions, photos
from patchword_core.store.catalog.outline_files import outline_files_of
from patchword_core.store.catalog.outlines import outlines_of
from patchword_core.store.catalog.training_folders import model_key, training_folders
from patchword_core.store.database import chunks
from patchword_core.store.stores import Stores
from patchword_core.workflows.work.subfolders import own_choices
from patchword_core.workflows.work.work_file import (
    FolderWork,
    PhotoWork,
    PixelChecksum,
    TrainedOn,
    write_work,
)


@dataclass
class Saved:
    """What went into a work file. `words` counts those about which something is chosen."""

    photos: int
    words: int
    has_model: bool
    notes: list[str]

    @property
    def summary(self) -> str:
        parts = [f"the work on {counted(self.photos, 'photo')}"]
        parts += [f"changes to {counted(self.words, 'word')}"] * bool(self.words)
        parts += ["the model"] * self.has_model
        return f"Saved {', '.join(parts)} and the folder's settings."


def save_work(library: Library, path: Path, progress: Progress | None = None) -> Saved:
    progress = progress or Progress()
    stores, folder, settings = library.stores, library.folder, library.stores.settings
    known = library.recognise(progress)
    model, choices = settings.folder_model(folder), library.word_choices()
    subfolders = subfolder_counts(library.files)
    with stores.catalog.reading() as db:
        within = {sub: own for sub in subfolders if (own := own_choices(db, folder / sub))}
    saved = Saved(0, len(choices) + sum(map(len, within.values())), model is not None, [])
    lexicon = library.lexicon()
    if lexicon and lexicon.kind == "suggested":
        saved.notes.append("Words that were suggested without a model must be suggested again.")
    if apart := [sub for sub in subfolders if settings.own(folder / sub)]:
        saved.notes.append(
            f"The settings or model that you chose within {some(apart)} are left out. "
            "To take them along, also save each such subfolder's work by itself."
        )
    whole = FolderWork(
        choices,
        within,
        library.generosity,
        _portable(settings.caption_options(folder), folder, saved.notes),
        settings.own_words(folder),
        _trained_on(stores, model, folder) if model else [],
        annotated=lexicon is not None and lexicon.kind == "trained",
        distinct_words=settings.distinct_words(folder),
    )
    files = {photo: file for file, photo in zip(library.files, known, strict=True) if photo}
    progress.stage("Saving the work", len(files), "photos")
    write_work(path, whole, _photos_work(stores, files, saved, progress), model)
    return saved


def _photos_work(
    stores: Stores, files: Mapping[int, str], saved: Saved, progress: Progress
) -> Iterator[PhotoWork]:
    with stores.catalog.reading() as db:
        for part in chunks(list(files)):
            decided, outlines = decisions.decisions_of(db, part), outlines_of(db, part)
            empty, done = decisions.marked_empty(db, part), decisions.marked_done(db, part)
            deleted = {
                photo: keys
                for photo, records in outline_files_of(db, part).items()
                if (keys := deleted_shapes(records, outlines.get(photo, ())))
            }
            worked = sorted({*decided, *outlines, *empty, *done, *deleted})
            contents, times = photos.contents_of(db, worked), photos.capture_times(db, worked)
            for photo in worked:
                look = photos.signature_of(db, photo)
                yield PhotoWork(
                    files[photo],
                    contents[photo],
                    PixelChecksum(look.width, look.height, look.side, look.checksum.hex()),
                    times.get(photo),
                    list(decided[photo].values()),
                    [outline for outline in outlines[photo] if outline.area],
                    empty.get(photo),
                    done.get(photo),
                    sorted(deleted.get(photo, ())),
                )
            saved.photos += len(worked)
            progress.advance(len(part))


def _portable(
    options: CaptionOptions | None, folder: Path, notes: list[str]
) -> CaptionOptions | None:
    """With paths from the folder. One that leads out of it means nothing on another computer."""

    def within(typed: str | None) -> str | None:
        if typed is None:
            return None
        if (path := (folder / typed).resolve()).is_relative_to(folder):
            return path.relative_to(folder).as_posix()
        notes.append(f"{path} lies outside the folder. Take it along, and point to it again there.")
        return None

    return options and replace(options, file=within(options.file), masks=within(options.masks))


def _trained_on(stores: Stores, model: Path, folder: Path) -> list[TrainedOn]:
    key = model_key(read_lexicon(model).id)
    with stores.catalog.reading() as db:
        return [
            TrainedOn(path.relative_to(folder).as_posix(), True, guesses)
            if path.is_relative_to(folder)
            else TrainedOn(path.name, False, guesses)
            for path, guesses in training_folders(db, key).items()
        ]
