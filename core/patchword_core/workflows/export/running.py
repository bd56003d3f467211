"""Carrying out an export, a few photos at a time, and leaving nothing out of date behind."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

import numpy as np

from patchword_core.arrays import Ints
from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.files import is_same_file, replacing
from patchword_core.formats.writing import (
    ExportedPhoto,
    ExportedShape,
    ExportedWord,
    LabelData,
    upright_image,
)
from patchword_core.images.formats import without_suffix
from patchword_core.images.loading import load_image
from patchword_core.library import PhotoView
from patchword_core.object_quality import ObjectQuality
from patchword_core.options import FORMATS
from patchword_core.phrasing import counted
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.region_quality import RegionQuality, verdict_on
from patchword_core.store.export_ledger import Companion
from patchword_core.vocabulary.spelling import word_key
from patchword_core.workflows.export.classes import record_classes
from patchword_core.workflows.export.destination import Destination
from patchword_core.workflows.export.plan import ExportPlan
from patchword_core.workflows.export.writers import Rendered

_Result = TypeVar("_Result")
# Scaling and compressing release the interpreter. Each thread holds one full-size mask.
_THREADS = min(4, os.cpu_count() or 1)
_BATCH, _BYTES_HELD = 32, 50_000_000
# A smaller photo's time goes to Python itself, where threads only get in each other's way.
_SMALL_PIXELS = 250_000
_WORDS_NAMED = 8


@dataclass(frozen=True)
class Exported:
    """What an export wrote. `left_out` tells of what was passed over or removed, if any.

    `trust` says how far the regions or the counts can be trusted, for a format that has them.
    """

    photos: int
    left_out: str
    destination: Path
    problems: tuple[Problem, ...]
    trust: str = ""


class Results:
    """The plan's photos as the writers take them, counted on the way.

    A writer sets `trust` if its figures do not rest on the model's regions.
    """

    def __init__(self, plan: ExportPlan, destination: Destination, progress: Progress) -> None:
        self.plan, self.destination, self.progress = plan, destination, progress
        self.count = self.crowds = 0
        self.trust = None if plan.writer.reads_outlines else ""
        self.object_qualities: set[ObjectQuality] = set()
        self.qualities: set[RegionQuality] = set()
        self.problems = list(plan.problems.values())
        self.unlisted: set[str] = set()
        self.notes: list[str] = []
        self._listed = None if plan.labels is None else set(map(word_key, plan.labels))

    def views(self, files: Sequence[str]) -> Iterator[PhotoView]:
        """The views of the photos to export, and of those with a problem."""
        self.progress.stage("Exporting", len(files), "photos")
        for view in self.plan.library.views(files, self.progress):
            if view.problem is not None:
                self.problems.append(Problem(view.file, view.problem))
                yield view
            elif self.plan.covers(view):
                self.count += 1
                if view.kind == "trained" and view.has_guesses and not self.plan.accepted_only:
                    self._note_guesses(view)
                self.crowds += sum(each.crowd for each in view.drawn)
                yield view

    def known(self, files: Sequence[str]) -> list[str]:
        """The photos to export, for a format that needs only the index and no views."""
        plan, library = self.plan, self.plan.library
        wanted = set(files)
        self.problems += (each for each in library.problems() if each.file in wanted)
        wanted.difference_update(each.file for each in self.problems)
        if plan.options.finished_only:
            wanted &= {*library.search("", "finished").files, *library.search("", "empty").files}
        known = [file for file in library.known(plan.accepted_only) if file in wanted]
        self.count += len(known)
        return known

    @property
    def verdict(self) -> str:
        """How far the model's objects and regions in the export can be trusted."""
        verdicts = [each.verdict for each in self.object_qualities]
        if len(verdicts) > 1:
            verdicts = ["The objects come from several models. Annotate again for one figure."]
        return " ".join(filter(None, (*verdicts, verdict_on(self.qualities))))

    def _note_guesses(self, view: PhotoView) -> None:
        writer, objects = self.plan.writer, view.region_quality.objects
        if objects and (writer.shows_objects or writer.only_objects):
            self.object_qualities.add(objects)
            if view.renamed.issuperset(self.plan.stuff(view)):
                return
        if not writer.only_objects:
            self.qualities.add(view.region_quality)

    def photos_and_problems(self, files: Sequence[str]) -> Iterator[ExportedPhoto | Problem]:
        for view in self.views(files):
            yield _exported(view, self.plan) if view.problem is None else self.problems[-1]

    def photos(self, files: Sequence[str]) -> Iterator[ExportedPhoto]:
        """The photos to export, without the regions whose words the user's list lacks."""
        for photo in self.photos_and_problems(files):
            if isinstance(photo, Problem):
                continue
            if self._listed is not None:
                lacking = {w for w in photo.region_words if word_key(w) not in self._listed}
                self.unlisted |= lacking
                kept = (replace(s, word=None) if s.word in lacking else s for s in photo.segments)
                objects = tuple(each for each in photo.objects if each.word not in lacking)
                photo = replace(photo, segments=tuple(kept), objects=objects)
            yield photo

    def rendered(
        self, render: Callable[[ExportedPhoto], _Result], files: Sequence[str]
    ) -> Iterator[list[tuple[ExportedPhoto, _Result]]]:
        """Batches of photos, each with what `render` makes of it. Copies their images if wanted."""

        def attempt(photo: ExportedPhoto) -> tuple[ExportedPhoto, _Result | Problem]:
            try:
                return photo, render(photo)
            except UnreadableFile as error:
                return photo, Problem(photo.file, str(error))

        photos = self._copied(self.photos(files)) if self.plan.has_images else self.photos(files)
        with ThreadPoolExecutor(_THREADS) as pool:
            while batch := list(islice(photos, _BATCH)):
                is_large = any(photo.width * photo.height > _SMALL_PIXELS for photo in batch)
                made = list((pool.map if is_large else map)(attempt, batch))
                self._fail(*(one for _, one in made if isinstance(one, Problem)))
                yield [(photo, one) for photo, one in made if not isinstance(one, Problem)]

    def save(self, batch: Rendered, path_of: Callable[[str], Path]) -> Rendered:
        """Write each photo's file, and return those that could be written."""
        files = {path_of(photo.file): (photo, made) for photo, made in batch}
        refused = self.destination.save(
            {path: made.data for path, (_, made) in files.items()},
            {path: photo.file for path, (photo, _) in files.items()},
        )
        for path, why in refused.items():
            self._fail(Problem(files.pop(path)[0].file, why))
        return list(files.values())

    def left_alone(self) -> Callable[[str], bool]:
        """A test of whether a name in the destination is of a photo that this export must keep.

        Those are the photos of other folders, and those that cannot be read just now.
        """
        plan = self.plan
        files = set(plan.library.files).intersection(each.file for each in self.problems)
        names = {name for f in files for name in (plan.listed_name(f), plan.image_name(f))}
        unlisted = [each.file for each in plan.library.contents.problems]
        inside = (path for path in plan.others if path.is_relative_to(plan.destination))
        theirs = {path.relative_to(plan.destination).as_posix() for path in inside}
        return lambda name: (
            name in names
            or name in theirs
            or any(f"{name}/".startswith(f"{file}/") for file in unlisted)
        )

    def _copied(self, photos: Iterable[ExportedPhoto]) -> Iterator[ExportedPhoto]:
        """Copy each photo's image. A photo that cannot be copied is left out altogether."""
        plan, batch = self.plan, Rendered()
        for photo in photos:
            try:
                side = max(photo.width, photo.height)
                path, keep_metadata = plan.library.path(photo.file), plan.options.keep_metadata
                batch.append((photo, LabelData(upright_image(path, side, keep_metadata))))
            except UnreadableFile as error:
                self._fail(Problem(photo.file, str(error)))
            if len(batch) == _BATCH or sum(len(image.data) for _, image in batch) > _BYTES_HELD:
                yield from (photo for photo, _ in self.save(batch, plan.image_for))
                batch = []
        yield from (photo for photo, _ in self.save(batch, plan.image_for))

    def _fail(self, *problems: Problem) -> None:
        """Take back photos that were counted, but could not be written."""
        self.count -= len(problems)
        self.problems += problems


def run_export(
    plan: ExportPlan, *, overwrite: bool = False, progress: Progress | None = None
) -> Exported:
    if plan.conflicts and not overwrite:
        first, *more = plan.conflicts
        raise PatchwordError(
            f"{first}{f' and {len(more):,} more' if more else ''} would be replaced, and may be "
            "your own work. Export elsewhere, or allow it with --overwrite."
        )
    # A plan may be run twice, and the copy reads the destination's numbers afresh.
    plan = replace(plan)
    destination = Destination(plan)
    results = Results(plan, destination, progress or Progress())
    notes = [*_take_out_outdated(plan), *destination.set_aside_replaced()]
    numbers = plan.numbers if FORMATS[plan.format].numbers_words else None
    if numbers and plan.labels_path and plan.writer.write_labels:
        text = plan.writer.write_labels(numbers, plan.is_split)
        _save_or_stop(destination, plan.labels_path, text)
        record_classes(plan)
    if plan.writer.write:
        for part, path in (plan.part_paths or {"train": plan.destination}).items():
            files = [file for file in plan.files if plan.part_of(file) == part]
            with replacing(path) as stream:
                plan.writer.write(results, files, stream, path)
            destination.note(path)
        if numbers:
            record_classes(plan)
    written = [] if plan.writer.write else _fill_folder(plan, results, destination)
    results.problems += destination.damaged_photos({each.file for each in results.problems})
    unreadable = {each.file for each in results.problems}
    notes += [*_left_out(plan, results, unreadable), *destination.clear_up(unreadable)]
    if not plan.is_one_file:
        _write_lists(plan, written, destination)
    notes += [*results.notes, *_data_set_notes(plan, results)]
    problems = results.problems
    if not plan.is_selection:
        contents = plan.library.contents
        notes, problems = notes + contents.notes, contents.problems + problems
    trust = results.verdict if results.trust is None else results.trust
    return Exported(results.count, " ".join(notes), plan.destination, tuple(problems), trust)


def _left_out(plan: ExportPlan, results: Results, unreadable: set[str]) -> Iterator[str]:
    unplaced = len(plan.unplaced - unreadable)
    if lacking := len(set(plan.files) - unreadable) - results.count - unplaced:
        yield f"Left out {counted(lacking, 'photo')} with no {plan.needs}."
    if unplaced:
        yield (
            f"Left out {counted(unplaced, 'photo')} with a word that has no region, which would "
            "teach that it is not there. Outline it, or finish the photo."
        )


def _take_out_outdated(plan: ExportPlan) -> Iterator[str]:
    # One file is written anew without them.
    for path in () if plan.is_one_file else chain(*plan.outdated):
        path.unlink(missing_ok=True)
    if plan.outdated:
        yield (
            f"Took {counted(len(plan.outdated), 'photo')} of other folders out of the data set, "
            "for having a new class's word and no region of it."
        )


def _data_set_notes(plan: ExportPlan, results: Results) -> Iterator[str]:
    if plan.validation:
        yield f"Held out {counted(len(plan.validation), 'photo')} for validation, in whole bursts."
    elif plan.writer.has_part_folders and not plan.is_split:
        yield "No photos are held out, so data.yaml validates on the training photos."
    if results.crowds and not plan.writer.shows_crowds:
        yield f"Left out {counted(results.crowds, 'crowd')}, which YOLO would take for one object."
    if results.unlisted:
        words = sorted(results.unlisted, key=word_key)
        named = ", ".join(words[:_WORDS_NAMED]) + ", …" * (len(words) > _WORDS_NAMED)
        yield f"Left out {counted(len(words), 'word')} that the list of labels lacks: {named}."
    if prefixes := sorted(filter(None, plan.prefixes.values())):
        yield (
            f"The names of {counted(len(prefixes), 'photo')} were taken by another folder's, and "
            f"now begin with “{prefixes[0].rstrip('/')}”."
        )


def _fill_folder(plan: ExportPlan, results: Results, destination: Destination) -> list[str]:
    """Write a file for each photo, and return the photos that got one."""
    writer, written = plan.writer, list[str]()
    assert writer.render is not None
    for batch in results.rendered(partial(writer.render, plan), plan.files):
        if writer.is_caption_beside_photo and is_same_file(plan.destination, plan.library.folder):
            plan.library.stores.ledger.record_companions(_companions(plan, batch))
        destination.announce({plan.path_for(photo.file): made.guesses for photo, made in batch})
        saved = results.save(batch, plan.path_for)
        if writer.after_saving:
            writer.after_saving(plan, saved)
        written += (photo.file for photo, _ in saved)
    return written


def _write_lists(plan: ExportPlan, written: Sequence[str], destination: Destination) -> None:
    """Write each part's list of photos. Those whose labels were left alone stay on it."""
    redone = set(map(plan.listed_name, written))
    for part, path in plan.part_paths.items():
        earlier = os.fsdecode(path.read_bytes()).splitlines() if path.is_file() else []
        names = [name for name in earlier if name not in redone and _has_labels(plan, name)]
        names += (plan.listed_name(file) for file in written if plan.part_of(file) == part)
        _save_or_stop(destination, path, os.fsencode("".join(f"{name}\n" for name in names)))


def _has_labels(plan: ExportPlan, name: str) -> bool:
    stems = name, without_suffix(name)
    labels = (plan.writer.photo_file.format(name=name, stem=stem) for stem in stems)
    return any(os.path.lexists(plan.destination / each) for each in labels)


def _save_or_stop(destination: Destination, path: Path, data: bytes) -> None:
    for reason in destination.save({path: data}, {}).values():
        raise PatchwordError(f"Could not export to {path.parent}. {reason}")


def _companions(plan: ExportPlan, batch: Rendered) -> Iterator[Companion]:
    """The ledger's records of files beside their photos, so that guesses read back as guesses."""
    digests = plan.library.digests([photo.file for photo, _ in batch])
    for photo, made in batch:
        if digest := digests.get(photo.file):
            words = list(dict.fromkeys([*(each.word for each in photo.words), *photo.region_words]))
            guesses = [word for word in words if word not in photo.accepted]
            yield Companion(digest, hashlib.sha256(made.data).hexdigest(), words, guesses)


def _exported(view: PhotoView, plan: ExportPlan) -> ExportedPhoto:
    assert view.width is not None and view.height is not None
    own = view.renamed
    segments = view.segments if plan.writer.shows_segments else ()
    if plan.accepted_only:
        # Accepting a word accepts none of the regions that a model gave it.
        segments = tuple(s if s.id in own else replace(s, word=None, labels=()) for s in segments)
    words = tuple(
        ExportedWord(each.word, each.score, each.state, _share(view, each.word, plan))
        for each in view.words
        if each.state == "accepted" or not plan.accepted_only
    )
    if plan.writer.lists_suggested_regions and not plan.accepted_only:
        listed = {each.word for each in words}
        words += tuple(
            ExportedWord(word, view.score(word), "suggested region", share)
            for word, share in view.shares.items()
            if word not in listed
        )
    return ExportedPhoto(
        view.file,
        view.width,
        view.height,
        words,
        segments,
        partial(_map_at, view, plan.library.path(view.file)),
        objects=tuple(_objects(view, plan)) if plan.writer.shows_objects else (),
        stuff=plan.stuff(view) if plan.writer.shows_objects else (),
        guessed={each.id for each in segments if each.word and each.id not in own},
        is_settled=plan.is_finished(view) or view.done,
        is_finished=plan.is_finished(view),
        captured=view.captured,
    )


def _objects(view: PhotoView, plan: ExportPlan) -> Iterator[ExportedShape]:
    for one in view.objects:
        if not (plan.accepted_only and one.is_guess):
            yield ExportedShape(one.word, one.score, one.source, one.area, one.is_box)
    for each in view.drawn:
        if each.crowd and each.word and view.height and view.width:
            area = each.area.on((view.height, view.width))
            yield ExportedShape(each.word, 1.0, each.source, area, each.kind == "box", True)


def _share(view: PhotoView, word: str, plan: ExportPlan) -> float | None:
    """The part of the photo that a word names, or None if that is unknown."""
    if not plan.accepted_only:
        return view.share(word) if view.segment_map.size else None
    areas = [view.segments[s].area for s in view.renamed if view.outlines[s].word == word]
    return sum(areas) if areas or view.finished else None


def _map_at(view: PhotoView, path: Path, shape: tuple[int, int], values: Ints) -> Ints:
    if not view.segment_map.size:
        return np.zeros(shape, np.uint8)
    pixels = None
    if view.follows_edges and not view.finished and shape[0] > len(view.segment_map):
        # The regions are known even if the photo cannot be read just now.
        with suppress(UnreadableFile):
            pixels = load_image(path, max(shape), view.frame_time).pixels
    return view.map_at(shape, values, pixels)
