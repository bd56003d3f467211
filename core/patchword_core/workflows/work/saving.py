"""Gathering a folder's work into one file."""

import math
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from patchword_core.library import Library
from patchword_core.model.stored_lexicon import read_lexicon
from patchword_core.options import CaptionOptions
from patchword_core.outlines.geometry.outline import Outline
from patchword_core.outlines.label_files import deleted_shapes
from patchword_core.phrasing import counted, some
from patchword_core.progress import Progress
from patchword_core.store.catalog import decisions, images, results
from patchword_core.store.catalog.decisions import Decision
from patchword_core.store.catalog.folder_settings import subfolders_with_settings
from patchword_core.store.catalog.outline_files import outline_files_of
from patchword_core.store.catalog.outlines import outlines_of
from patchword_core.store.catalog.training_folders import model_key, training_folders
from patchword_core.store.catalog.words import stored_choices, subfolders_with_choices
from patchword_core.store.database import chunks
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.renames import WordChoices
from patchword_core.vocabulary.spelling import word_key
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
    stores, folder, settings = library.stores, library.folder, library.read_settings()
    model, choices = settings.model_file, library.word_choices()
    given_again = _given_again(library, choices) if choices.removed else {}
    known = library.recognise(progress)
    with stores.catalog.reading() as db:
        place = library.place(db)
        within = {
            os.fsdecode(below.subfolder.removeprefix(place.subfolder)[:-1]): [
                *stored_choices(db, below).values()
            ]
            for below in subfolders_with_choices(db, place)
        }
        apart = [os.fsdecode(subfolder[:-1]) for subfolder in subfolders_with_settings(db, place)]
        kinds = results.kinds_among(db, list(filter(None, known)))
    saved = Saved(0, len(choices) + sum(map(len, within.values())), model is not None, [])
    if "suggested" in kinds:
        saved.notes.append("Words that were suggested without a model must be suggested again.")
    if apart:
        saved.notes.append(
            f"The settings that hold only within {some(apart)} are left out. "
            "To take them along, also save each such subfolder's work by itself."
        )
    whole = FolderWork(
        list(choices.by_word().values()),
        within,
        replace(settings, model=None, captions=_portable(settings.captions, folder, saved.notes)),
        _trained_on(stores, model, folder) if model else [],
        annotated="trained" in kinds,
    )
    files = {photo: file for file, photo in zip(library.files, known, strict=True) if photo}
    progress.stage("Saving the work", len(files), "photos")
    write_work(path, whole, _photos_work(stores, files, given_again, saved, progress), model)
    return saved


def _given_again(library: Library, choices: WordChoices) -> dict[str, list[Decision]]:
    """By file, the caption words that came after their removal, as decisions that outlast it."""
    library.read_captions()
    steps, found = {word_key(word): step for word, step in choices.removed.items()}, {}
    for file, _, record, _ in library.records():
        decided = {word_key(one.word) for one in record.decisions}
        if words := [w for w in record.caption if word_key(w) in record.given_again - decided]:
            library.identify(file)
            later = (math.nextafter(steps[word_key(word)], math.inf) for word in words)
            found[file] = [
                Decision(word, True, step, "file") for word, step in zip(words, later, strict=True)
            ]
    return found


def _photos_work(
    stores: Stores,
    files: Mapping[int, str],
    more: Mapping[str, list[Decision]],
    saved: Saved,
    progress: Progress,
) -> Iterator[PhotoWork[Outline]]:
    with stores.catalog.reading() as db:
        for part in chunks(list(files)):
            decided, outlines = decisions.decisions_of(db, part), outlines_of(db, part)
            empty, done = decisions.marked_empty(db, part), decisions.marked_done(db, part)
            deleted = {
                photo: keys
                for photo, records in outline_files_of(db, part).items()
                if (keys := deleted_shapes(records, outlines.get(photo, ())))
            }
            worked = sorted(
                {
                    *decided,
                    *outlines,
                    *empty,
                    *done,
                    *deleted,
                    *(p for p in part if files[p] in more),
                }
            )
            contents, times = images.contents_of(db, worked), images.capture_times(db, worked)
            for photo in worked:
                signature = images.signature_of(db, photo)
                yield PhotoWork(
                    files[photo],
                    contents[photo],
                    PixelChecksum(*signature[:3], signature.checksum.hex()),
                    times.get(photo),
                    [*decided[photo].values(), *more.get(files[photo], ())],
                    [outline for outline in outlines[photo] if outline.area],
                    empty.get(photo),
                    done.get(photo),
                    sorted(deleted.get(photo, ())),
                )
            saved.photos += len(worked)
            progress.advance(len(part))


def _portable(options: CaptionOptions, folder: Path, notes: list[str]) -> CaptionOptions:
    """The options with paths from the folder. One that leads out of it is dropped, with a note."""

    def within(typed: str | None) -> str | None:
        if typed is None:
            return None
        if (path := (folder / typed).resolve()).is_relative_to(folder):
            return path.relative_to(folder).as_posix()
        notes.append(f"{path} lies outside the folder. Take it along, and point to it again there.")
        return None

    return replace(options, file=within(options.file), masks=within(options.masks))


def _trained_on(stores: Stores, model: Path, folder: Path) -> list[TrainedOn]:
    key = model_key(read_lexicon(model).id)
    with stores.catalog.reading() as db:
        return [
            TrainedOn(path.relative_to(folder).as_posix(), True, guesses)
            if path.is_relative_to(folder)
            else TrainedOn(path.name, False, guesses)
            for path, guesses in training_folders(db, key).items()
        ]
