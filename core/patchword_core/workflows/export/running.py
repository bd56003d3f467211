"""Carrying out an export, and leaving nothing out of date behind."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from patchword_core.errors import PatchwordError
from patchword_core.files import extended, is_same_file, is_there, replacing
from patchword_core.formats.writing import LabelData
from patchword_core.images.formats import without_suffix
from patchword_core.phrasing import counted
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.store.export_ledger import Companion
from patchword_core.vocabulary.spelling import word_key
from patchword_core.workflows.export.classes import record_classes
from patchword_core.workflows.export.destination import Destination
from patchword_core.workflows.export.plan import ExportPlan
from patchword_core.workflows.export.request import Request
from patchword_core.workflows.export.results import Results
from patchword_core.workflows.export.writers import Rendered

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
    plan, request = replace(plan), plan.request
    with closing(Destination(plan)) as destination:
        results = Results(plan, destination, progress or Progress())
        notes = [*destination.take_out_outdated(), *destination.set_aside_replaced()]
        written = (_write_whole if request.is_one_file else _fill_folder)(results)
        results.problems += destination.damaged_photos({each.file for each in results.problems})
        unreadable = {each.file for each in results.problems}
        notes += [*_left_out(results, unreadable), *destination.clear_up(unreadable)]
        if not request.is_one_file:
            _write_lists(plan, written, destination)
    notes += [*results.notes, *_data_set_notes(results)]
    problems = results.problems + destination.problems
    if not request.is_selection:
        contents = request.library.contents
        notes, problems = notes + contents.notes, contents.problems + problems
    trust = results.verdict if results.trust is None else results.trust
    return Exported(results.count, " ".join(notes), request.destination, tuple(problems), trust)


def _write_whole(results: Results) -> list[str]:
    """Write the format's one file, or that of each part. No photo gets one of its own."""
    plan, request = results.plan, results.request
    assert request.writer.write is not None
    for part, path in (plan.part_paths or {"train": request.destination}).items():
        files = [file for file in request.files if plan.layout.part_of(file) == part]
        with replacing(path) as stream:
            request.writer.write(results, files, stream, path)
        results.destination.note(path)
    if request.info.numbers_words:
        record_classes(plan)
    return []


def _fill_folder(results: Results) -> list[str]:
    """Write a file for each photo, and return the photos that got one."""
    plan, request, written = results.plan, results.request, list[str]()
    writer, labels_path = request.writer, request.labels_path
    assert writer.render is not None
    numbers = plan.numbers if request.info.numbers_words else None
    if numbers and labels_path and writer.write_labels:
        text = writer.write_labels(numbers, plan.is_split)
        _save_or_stop(results.destination, labels_path, text)
        record_classes(plan)
    is_beside_photos = is_same_file(request.destination, request.library.folder)
    for batch in results.rendered(partial(writer.render, plan), request.files):
        if writer.is_caption_beside_photo and is_beside_photos:
            request.ledger.record_companions(_companions(request, batch))
        saved = results.save(batch, plan.layout.path_for)
        if writer.after_saving:
            writer.after_saving(plan, saved)
        written += (photo.file for photo, _ in saved)
    return written


def _write_lists(plan: ExportPlan, written: Sequence[str], destination: Destination) -> None:
    """Write each part's list of photos. Those whose labels were left alone stay on it."""
    layout = plan.layout
    redone = set(map(layout.listed_name, written if plan.part_paths else ()))
    for part, path in plan.part_paths.items():
        earlier = os.fsdecode(extended(path).read_bytes()).splitlines() if is_there(path) else []
        names = [name for name in earlier if name not in redone and _has_labels(plan.request, name)]
        names += (layout.listed_name(file) for file in written if layout.part_of(file) == part)
        _save_or_stop(destination, path, os.fsencode("".join(f"{name}\n" for name in names)))


def _has_labels(request: Request, name: str) -> bool:
    stems = name, without_suffix(name)
    labels = (request.writer.photo_file.format(name=name, stem=stem) for stem in stems)
    return any(is_there(request.destination / each) for each in labels)


def _save_or_stop(destination: Destination, path: Path, data: bytes) -> None:
    for error in destination.save({path: ("", LabelData(data))}).values():
        raise error


def _companions(request: Request, batch: Rendered) -> Iterator[Companion]:
    """The ledger's records of files beside their photos, so that guesses read back as guesses."""
    digests = request.library.digests([photo.file for photo, _ in batch])
    for photo, made in batch:
        if digest := digests.get(photo.file):
            words = list(dict.fromkeys([*(each.word for each in photo.words), *photo.region_words]))
            guesses = [word for word in words if word not in photo.accepted]
            yield Companion(digest, hashlib.sha256(made.data).hexdigest(), words, guesses)


def _left_out(results: Results, unreadable: set[str]) -> Iterator[str]:
    coverage = results.plan.coverage
    unplaced = len(coverage.unplaced - unreadable)
    if lacking := len(set(results.request.files) - unreadable) - results.count - unplaced:
        yield f"Left out {counted(lacking, 'photo')} with no {coverage.needs}."
    if unplaced:
        yield (
            f"Left out {counted(unplaced, 'photo')} with a word that has no region, which would "
            "teach that it is not there. Outline it, or finish the photo."
        )


def _data_set_notes(results: Results) -> Iterator[str]:
    layout, writer = results.plan.layout, results.request.writer
    if layout.validation:
        held_out = counted(len(layout.validation), "photo")
        yield f"Held out {held_out} for validation, in whole bursts."
    elif writer.has_part_folders and not results.plan.is_split:
        yield "No photos are held out, so data.yaml validates on the training photos."
    if results.crowds and not writer.shows_crowds:
        yield f"Left out {counted(results.crowds, 'crowd')}, which YOLO would take for one object."
    if results.unlisted:
        words = sorted(results.unlisted, key=word_key)
        named = ", ".join(words[:_WORDS_NAMED]) + ", …" * (len(words) > _WORDS_NAMED)
        yield f"Left out {counted(len(words), 'word')} that the list of labels lacks: {named}."
    if prefixes := sorted(filter(None, layout.prefixes.values())):
        yield (
            f"The names of {counted(len(prefixes), 'photo')} were taken by another folder's, and "
            f"now begin with “{prefixes[0].rstrip('/')}”."
        )
