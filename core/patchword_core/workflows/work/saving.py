"""Gathering a folder's work into one file."""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

from patchword_core.errors import Cancelled, PatchwordError
from patchword_core.files import file_digest
from patchword_core.library import Library
from patchword_core.library.words import PhotoRecord
from patchword_core.model.stored_lexicon import read_lexicon
from patchword_core.options import CaptionOptions
from patchword_core.outlines.geometry.outline import Outline
from patchword_core.outlines.label_files import deleted_shapes
from patchword_core.phrasing import counted, listed, some
from patchword_core.places import WORK_SUFFIX
from patchword_core.progress import Progress
from patchword_core.remedies import Remedy
from patchword_core.store.catalog import decisions, images, results
from patchword_core.store.catalog.collections import note_work_file, work_file_history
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
from patchword_core.workflows.work.finding import locate_photos
from patchword_core.workflows.work.hidden_words import (
    hashes_of,
    is_hash,
    respelled_folder,
    respelled_photo,
)
from patchword_core.workflows.work.loading import load_work
from patchword_core.workflows.work.work_file import (
    FolderWork,
    PhotoWork,
    PixelChecksum,
    TrainedOn,
    is_work,
    read_work,
    write_work,
)

_SAMPLE = 8


class WouldLoseWork(PatchwordError):
    """The file that is to be replaced holds work which the folder lacks."""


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
    _check_replaceable(library, path, overwrite, progress)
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
    whole = respelled_folder(whole, hashes := _words_to_hide(library, whole, model, [*unreadable]))
    saved.notes += _notes_on_former_words(library, whole)
    files |= unreadable
    progress.stage("Saving the work", len(files), "photos")
    photos = _photos_work(stores, files, given_again, saved, progress)
    hidden = (respelled_photo(photo, hashes) if hashes else photo for photo in photos)
    write_work(path, whole, hidden, model)
    digest = file_digest(path)
    with stores.catalog.writing() as db:
        note_work_file(db, library.place(db).collection, digest, "saved")
    return saved


def _check_replaceable(library: Library, path: Path, overwrite: bool, progress: Progress) -> None:
    """Refuse to replace a file, unless none of the work in it would be lost."""
    if not (path.exists() and path.stat().st_size):
        return
    if not is_work(path) and not (overwrite and path.suffix == WORK_SUFFIX):
        raise PatchwordError(f"{path} exists and is not a work file; choose another name.")
    if overwrite:
        return
    digest = file_digest(path)
    with library.stores.catalog.reading() as db:
        history = work_file_history(db, library.place(db).collection, digest)
    try:
        if history == "saved":
            lacking = _out_of_reach(library, path, progress)
        else:
            lacking = _not_loaded(library, path, progress, was_loaded=history == "loaded")
    except Cancelled:
        raise
    except PatchwordError as error:
        raise WouldLoseWork(error, " To replace it, ", Remedy.REPLACE_WORK, ".") from error
    if lacking:
        raise WouldLoseWork(
            f"{path} holds what this folder lacks: {listed(lacking)}. Choose another name. To "
            "replace it and lose that, ",
            Remedy.REPLACE_WORK,
            ".",
        )


def _out_of_reach(library: Library, path: Path, progress: Progress) -> list[str]:
    """Phrases for what the folder's own file has, and the folder cannot reach now."""
    work, online = read_work(path), library.contents.online
    with library.stores.catalog.reading() as db:
        # The work on the photos that are only online is saved too.
        records = files_at(db, library.place(db), list(map(os.fsencode, online)))
        photos = {file: one.photo for file, one in zip(online, records, strict=True) if one}
        held = images.contents_of(db, list(photos.values()))
    works = [w for w in work.photos if held[photos.get(w.file, 0)].keys().isdisjoint(w.contents)]
    found = locate_photos(library, works, progress)
    elsewhere = [works[at].file for at in found if found[at] != works[at].file]
    with library.stores.catalog.reading() as db:
        records = files_at(db, library.place(db), list(map(os.fsencode, elsewhere)))
        # A photo that was renamed has taken its record along. So these were found only as copies.
        missing = [
            file
            for file, one in zip(elsewhere, records, strict=True)
            if one and one.missing and decisions.is_reviewed(db, one.photo)
        ]
    missing += [one.file for at, one in enumerate(works) if at not in found]
    has_lost_model = work.has_model and not library.read_settings().model_file
    return ["a model"] * has_lost_model + _about_missing(missing)


def _not_loaded(library: Library, path: Path, progress: Progress, *, was_loaded: bool) -> list[str]:
    """Phrases for what loading the file would bring. What was changed since a load is no loss."""
    loaded = load_work(library, path, dry_run=True, any_folder=True, progress=progress)
    parts = [loaded.contents] * bool(loaded)
    if loaded.conflicts and not was_loaded:
        parts.append(f"the other side of {counted(len(loaded.conflicts), 'conflict')}")
    return parts + _about_missing(list(loaded.missing))


def _about_missing(files: list[str]) -> list[str]:
    return [f"the work on {some(files)}, not found here"] if files else []


def _words_to_hide(
    library: Library, whole: FolderWork, model: Path | None, unreadable: Sequence[int]
) -> dict[str, str]:
    """By key, the hash of each chosen word that no photo, caption or model has."""
    if not whole.all_choices:
        return {}
    library.read_captions()
    shown, renames = set(library.vocabulary()), library.renames()
    # The vocabulary lacks the words of the photos that cannot be read just now.
    with library.stores.catalog.reading() as db:
        for decided in decisions.decisions_of(db, unreadable).values():
            settled = PhotoRecord((), tuple(decided.values())).settled(renames)
            shown.update(one.word for one in settled.values() if one.accepted)
    needed = {*chain(*map(lineage, shown)), *library.source_words()}
    needed.update(word for one in whole.trained_on for word in chain(*one.guesses.values()))
    if model:
        lexicon = read_lexicon(model)
        needed.update(lexicon.words, lexicon.renamed or ())
    return hashes_of(whole, needed)


def _notes_on_former_words(library: Library, whole: FolderWork) -> list[str]:
    """A note that names the words which were renamed away or removed, and are still spelled out."""
    changed = [one.word for one in whole.all_choices if one.name or one.removed]
    changed += [one.name for one in whole.all_choices if one.name and one.removed]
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
    for part in chunks(list(files)):
        with stores.catalog.reading() as db:
            decided, outlines = decisions.decisions_of(db, part), outlines_of(db, part)
            empty, done = decisions.marked_empty(db, part), decisions.marked_done(db, part)
            deleted = {
                photo: keys
                for photo, records in outline_files_of(db, part).items()
                if (keys := deleted_shapes(records, outlines.get(photo, ())))
            }
            worked = {photo for photo in part if files[photo] in more}
            known = _known_by(
                db, sorted(worked.union(decided, outlines, empty, done, deleted)), files
            )
        for photo, work in known.items():
            yield replace(
                work,
                decisions=[*decided[photo].values(), *more.get(files[photo], ())],
                outlines=[outline for outline in outlines[photo] if outline.area],
                empty=empty.get(photo),
                done=done.get(photo),
                deleted_shapes=sorted(deleted.get(photo, ())),
            )
        saved.photos += len(known)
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
