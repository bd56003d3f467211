"""Gathering a folder's work into one file."""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

from patchword_core.files import file_digest
from patchword_core.library import Library
from patchword_core.model.stored_lexicon import read_lexicon
from patchword_core.options import CaptionOptions
from patchword_core.outlines.geometry.outline import Outline
from patchword_core.outlines.label_files import deleted_shapes
from patchword_core.phrasing import counted, some
from patchword_core.progress import Progress
from patchword_core.store.catalog import decisions, images, results
from patchword_core.store.catalog.collections import note_work_file
from patchword_core.store.catalog.decisions import Decision
from patchword_core.store.catalog.folder_settings import subfolders_with_settings
from patchword_core.store.catalog.outline_files import outline_files_of
from patchword_core.store.catalog.outlines import outlines_of
from patchword_core.store.catalog.photos import files_at
from patchword_core.store.catalog.training_folders import model_key, training_folders
from patchword_core.store.catalog.words import stored_choices, subfolders_with_choices
from patchword_core.store.database import Connection, chunks
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.hierarchy import lineage
from patchword_core.vocabulary.renames import WordChoices
from patchword_core.vocabulary.spelling import missing_words, word_key
from patchword_core.workflows.work.hidden_words import (
    all_choices,
    hashes_of,
    is_hash,
    respelled_folder,
    respelled_photo,
)
from patchword_core.workflows.work.replacing import check_replaceable
from patchword_core.workflows.work.work_file import (
    FolderWork,
    PhotoWork,
    PixelChecksum,
    TrainedOn,
    write_work,
)

_SAMPLE = 8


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


def save_work(
    library: Library, path: Path, progress: Progress | None = None, *, overwrite: bool = False
) -> Saved:
    """Save the folder's work. Only with `overwrite` does it replace work that the folder lacks."""
    progress = progress or Progress()
    check_replaceable(library, path, overwrite, progress)
    stores, folder, settings = library.stores, library.folder, library.read_settings()
    model, choices = settings.model_file, library.word_choices()
    given_again = _given_again(library, choices) if choices.removed else {}
    sample = library.files[:: 1 + len(library.files) // _SAMPLE]
    for file in sample:
        library.identify(file)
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
        unread = [file for file, photo in zip(library.files, known, strict=True) if not photo]
        unread += (online := set(library.contents.online))
        records = files_at(db, place, list(map(os.fsencode, unread)))
        # The work on a file that cannot be read just now is saved too.
        unreadable = {
            one.photo: file
            for file, one in zip(unread, records, strict=True)
            if one and one.image and (one.problem or file in online)
        }
        kinds = results.kinds_among(db, list(filter(None, known)))
    saved = Saved(0, len(choices) + sum(map(len, within.values())), model is not None, [])
    if "suggested" in kinds:
        saved.notes.append("Words that were suggested without a model must be suggested again.")
    if apart:
        saved.notes.append(
            f"The settings that hold only within {some(apart)} are left out. "
            "To take them along, also save each such subfolder's work by itself."
        )
    if left_out := sorted(library.contents.left_out):
        saved.notes.append(
            f"Any work within {some(left_out)} is not in the file. To take it along, bring each "
            "such subfolder back first."
        )
    captions = _portable(settings.captions, folder, saved.notes)
    whole = FolderWork(
        list(choices.by_word().values()),
        within,
        # The keys may spell words that are removed, or that only other subfolders have.
        replace(settings.unplanned(), model=None, captions=captions, word_keys=(), export=None),
        _trained_on(stores, model, folder) if model else [],
        annotated="trained" in kinds,
    )
    files = {photo: file for file, photo in zip(library.files, known, strict=True) if photo}
    with stores.catalog.reading() as db:
        sampled = [photo for photo, file in files.items() if file in sample]
        whole = replace(whole, sample=[*_known_by(db, sampled, files).values()])
    whole = respelled_folder(whole, hashes := _words_to_hide(library, whole, model))
    saved.notes += _notes_on_former_words(library, whole)
    files |= unreadable
    progress.stage("Saving the work", len(files), "photos")
    photos = _photos_work(stores, files, given_again, saved, progress)
    hidden = (respelled_photo(photo, hashes) if hashes else photo for photo in photos)
    write_work(path, whole, hidden, model)
    with stores.catalog.writing() as db:
        note_work_file(db, library.place(db).collection, file_digest(path), "saved")
    return saved


def _words_to_hide(library: Library, whole: FolderWork, model: Path | None) -> dict[str, str]:
    """By key, the hash of each chosen word that no photo, caption or model has."""
    if not all_choices(whole):
        return {}
    library.read_captions()
    needed = {*chain(*map(lineage, library.vocabulary())), *library.source_words()}
    needed.update(word for one in whole.trained_on for word in chain(*one.guesses.values()))
    if model:
        lexicon = read_lexicon(model)
        needed.update(lexicon.words, lexicon.renamed or ())
    return hashes_of(whole, needed)


def _notes_on_former_words(library: Library, whole: FolderWork) -> list[str]:
    """A note that names the words which were renamed away or removed, and are still spelled out."""
    changed = [one.word for one in all_choices(whole) if one.name or one.removed]
    changed += [one.name for one in all_choices(whole) if one.name and one.removed]
    spelled = [word for word in changed if not is_hash(word)]
    former = [f"“{word}”" for word in missing_words(spelled, spelled and library.vocabulary())]
    note = (
        f"The file spells out {counted(len(former), 'word')} that you renamed or removed, since a "
        f"caption or a model still has them: {some(former)}."
    )
    return [note] if former else []


def _known_by(
    db: Connection, photos: Sequence[int], files: Mapping[int, str]
) -> dict[int, PhotoWork[Any]]:
    """What each photo is found by, with no work."""
    contents, times = images.contents_of(db, photos), images.capture_times(db, photos)
    signatures = {photo: images.signature_of(db, photo) for photo in photos}
    return {
        photo: PhotoWork(
            files[photo],
            contents[photo],
            PixelChecksum(*signature[:3], signature.checksum.hex()),
            times.get(photo),
        )
        for photo, signature in signatures.items()
    }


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
            for photo, work in _known_by(db, worked, files).items():
                yield replace(
                    work,
                    decisions=[*decided[photo].values(), *more.get(files[photo], ())],
                    outlines=[outline for outline in outlines[photo] if outline.area],
                    empty=empty.get(photo),
                    done=done.get(photo),
                    deleted_shapes=sorted(deleted.get(photo, ())),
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
