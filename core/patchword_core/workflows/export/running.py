"""Carrying out an export, a few photos at a time."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import filterfalse, islice
from pathlib import Path
from typing import TypeVar

from patchword_core.atomic import replacing
from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.folder.recogniser import Recogniser
from patchword_core.formats import yolo
from patchword_core.formats.coco import CocoImage, coco_image, write_coco
from patchword_core.formats.labelme import image_data
from patchword_core.formats.masks import mask_png
from patchword_core.formats.tables import writing as tables
from patchword_core.formats.writing.images import upright_image
from patchword_core.formats.writing.photo import ExportedPhoto, json_bytes
from patchword_core.library.counts import count_words
from patchword_core.library.cover import measure_cover
from patchword_core.options import FORMATS
from patchword_core.outlines.geometry.outline import word_or_background
from patchword_core.phrasing import counted
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.region_quality import verdict_on
from patchword_core.store.catalog.outline_files import OutlineFile, put_outline_file
from patchword_core.store.export_ledger import Companion
from patchword_core.vocabulary.spelling import word_key
from patchword_core.workflows.export.counts import count_rows
from patchword_core.workflows.export.cover import cover_rows
from patchword_core.workflows.export.destination import Destination
from patchword_core.workflows.export.numbering import labels_for
from patchword_core.workflows.export.plan import ExportPlan
from patchword_core.workflows.export.results import Results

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


def run_export(
    plan: ExportPlan, *, overwrite: bool = False, progress: Progress | None = None
) -> Exported:
    if plan.conflicts and not overwrite:
        first, *more = plan.conflicts
        raise PatchwordError(
            f"{first}{f' and {len(more):,} more' if more else ''} would be replaced, and may be "
            "your own work. Export elsewhere, or allow it with --overwrite."
        )
    results = Results(plan, progress or Progress())
    destination = Destination(plan)
    trust = "" if plan.format == "txt" else None
    if FORMATS[plan.format].suffix is None:
        _fill_folder(plan, results, destination)
    elif plan.format == "coco":
        _write_coco(plan, results, destination)
    else:
        trust = _write_table(plan, results)
        destination.note(plan.destination)
    removed, set_aside = destination.remove_stale()
    passed_over = plan.photos - results.count - len(results.problems)
    notes = [f"Left out {counted(passed_over, 'photo')} with no {plan.needs}."] * bool(passed_over)
    if removed:
        notes.append(f"Removed {counted(removed, 'file')} left over from an earlier export.")
    if set_aside:
        notes.append(
            f"Moved the copy of {counted(set_aside, 'photo')} that the folder no longer has to "
            f"{plan.gone_folder}."
        )
    notes += _data_set_notes(plan, results)
    problems = results.problems
    if not plan.is_selection:
        contents = plan.library.contents
        notes, problems = notes + contents.notes, contents.problems + problems
    trust = verdict_on(results.qualities) if trust is None else trust
    return Exported(results.count, " ".join(notes), plan.destination, tuple(problems), trust)


def _data_set_notes(plan: ExportPlan, results: Results) -> Iterator[str]:
    if plan.validation:
        yield f"Held out {counted(len(plan.validation), 'photo')} for validation, in whole bursts."
    elif plan.format == "yolo":
        yield "No photos are held out, so data.yaml validates on the training photos."
    if results.unlisted:
        words = sorted(results.unlisted, key=word_key)
        named = ", ".join(words[:_WORDS_NAMED]) + ", …" * (len(words) > _WORDS_NAMED)
        yield f"Left out {counted(len(words), 'word')} that the list of labels lacks: {named}."
    if FORMATS[plan.format].is_data_set:
        for word in sorted(filterfalse(word_or_background, results.region_words)):
            yield (
                f"Patchword reads the label “{word}” back as none of the words. To keep it as a "
                "word, rename it and export again."
            )


def _write_table(plan: ExportPlan, results: Results) -> str | None:
    """Returns how far to trust a table that does not rest on regions."""
    with replacing(plan.destination) as stream:
        if plan.format == "csv":
            tables.write_csv(stream, results.photos())
        elif plan.format == "jsonl":
            tables.write_jsonl(stream, results)
        elif plan.format == "counts":
            counts = count_words(plan.library, results.views(), plan.accepted_only)
            tables.write_table(stream, count_rows(counts))
            return counts.verdict * (not plan.accepted_only)
        else:
            cover = measure_cover(plan.library, results.views(), plan.accepted_only)
            tables.write_table(stream, cover_rows(cover))
    return None


def _write_coco(plan: ExportPlan, results: Results, destination: Destination) -> None:
    labels = labels_for(plan)

    def render(photo: ExportedPhoto) -> CocoImage:
        return coco_image(photo, labels, plan.image_name(photo.file) * plan.has_images)

    for part, path in (plan.part_paths or {"train": plan.destination}).items():
        photos = results.photos([file for file in plan.files if plan.part_of(file) == part])
        batches = _in_threads(render, _with_images(plan, photos, results, destination))
        with replacing(path) as stream:
            write_coco(stream, (image for batch in batches for image in batch), labels, path.parent)
        destination.note(path)


def _fill_folder(plan: ExportPlan, results: Results, destination: Destination) -> None:
    render, written = _renderer(plan, destination), list[str]()
    is_caption = plan.format in ("txt", "labelme") and plan.destination == plan.library.folder
    photos = _with_images(plan, results.photos(), results, destination)
    for batch in _in_threads(lambda photo: (photo, render(photo)), photos):
        rendered = [(photo, data) for photo, data in batch if isinstance(data, bytes)]
        if is_caption:
            plan.library.stores.ledger.record_companions(_companions(plan, rendered))
        paths = {photo.file: plan.path_for(photo.file) for photo, _ in batch}
        refused = destination.save({paths[photo.file]: data for photo, data in rendered})
        if plan.format == "labelme":
            _remember_shapes(plan, [one for one in rendered if paths[one[0].file] not in refused])
        for photo, data in batch:
            if isinstance(data, Problem):
                results.fail(data)
            elif why := refused.get(paths[photo.file]):
                results.fail(Problem(photo.file, why))
            else:
                written.append(photo.file)
    for part, path in plan.part_paths.items():
        listed = "".join(f"{plan.listed_name(f)}\n" for f in written if plan.part_of(f) == part)
        _save_or_stop(destination, path, os.fsencode(listed))


def _renderer(
    plan: ExportPlan, destination: Destination
) -> Callable[[ExportedPhoto], bytes | Problem]:
    """Writes the file that names the format's numbers, if it has one."""
    if not FORMATS[plan.format].numbers_words:
        return tables.caption_text if plan.format == "txt" else _labelme_renderer(plan)
    labels, is_yolo = labels_for(plan), plan.format == "yolo"
    if plan.labels_path is not None:
        text = yolo.data_yaml(labels, bool(plan.validation)) if is_yolo else labels.text()
        _save_or_stop(destination, plan.labels_path, text)
    return partial(yolo.label_text if is_yolo else mask_png, labels=labels)


def _save_or_stop(destination: Destination, path: Path, data: bytes) -> None:
    for reason in destination.save({path: data}).values():
        raise PatchwordError(f"Could not export to {path.parent}. {reason}")


def _with_images(
    plan: ExportPlan, photos: Iterable[ExportedPhoto], results: Results, destination: Destination
) -> Iterator[ExportedPhoto]:
    """Copies each photo, if that is wanted. One that cannot be copied is left out altogether."""
    if not plan.has_images:
        yield from photos
        return
    for batch in _copies(plan, photos, results):
        refused = destination.save({path: image for _, path, image in batch})
        for photo, path, _ in batch:
            if path in refused:
                results.fail(Problem(photo.file, refused[path]))
            else:
                yield photo


def _copies(
    plan: ExportPlan, photos: Iterable[ExportedPhoto], results: Results
) -> Iterator[list[tuple[ExportedPhoto, Path, bytes]]]:
    batch = []
    for photo in photos:
        try:
            image = upright_image(plan.library.path(photo.file), max(photo.width, photo.height))
            batch.append((photo, plan.image_for(photo.file), image))
        except UnreadableFile as error:
            results.fail(Problem(photo.file, str(error)))
        if len(batch) == _BATCH or sum(len(image) for *_, image in batch) > _BYTES_HELD:
            yield batch
            batch = []
    yield batch


def _remember_shapes(plan: ExportPlan, batch: list[tuple[ExportedPhoto, bytes]]) -> None:
    """So that the shapes which someone then adds to a file, or deletes from it, can be told."""
    catalog, files = plan.library.stores.catalog, [photo.file for photo, _ in batch]
    photos = Recogniser(catalog, plan.library.folder).known(files, Progress())
    with catalog.writing() as db:
        for number, (photo, data) in zip(photos, batch, strict=True):
            shapes = json_bytes(json.loads(data) | {"imageData": None})
            if number is not None:
                put_outline_file(
                    db, number, OutlineFile(plan.path_for(photo.file), exported=shapes)
                )


def _companions(plan: ExportPlan, batch: list[tuple[ExportedPhoto, bytes]]) -> Iterator[Companion]:
    """Beside its photo a file is read as a caption, in which a guess must stay a guess."""
    digests = plan.library.digests([photo.file for photo, _ in batch])
    for photo, data in batch:
        if digest := digests.get(photo.file):
            words = list(dict.fromkeys([*(each.word for each in photo.words), *photo.region_words]))
            accepted = {each.word for each in photo.words if each.state == "accepted"}
            guesses = [word for word in words if word not in accepted]
            yield Companion(digest, hashlib.sha256(data).hexdigest(), words, guesses)


def _labelme_renderer(plan: ExportPlan) -> Callable[[ExportedPhoto], bytes | Problem]:
    # scikit-image is slow to load, and no other format needs it.
    from patchword_core.formats.labelme import labelme_json

    def render(photo: ExportedPhoto) -> bytes | Problem:
        image, folder = plan.library.path(photo.file), plan.path_for(photo.file).parent
        if plan.has_images:
            return labelme_json(photo, plan.image_for(photo.file).name, None)
        # Windows has no relative path from one drive to another.
        route = Path(os.path.relpath(image, folder)) if image.drive == folder.drive else image
        try:
            copy = image_data(image, max(photo.width, photo.height))
        except UnreadableFile as error:
            return Problem(photo.file, str(error))
        return labelme_json(photo, route.as_posix(), copy)

    return render


def _in_threads(
    work: Callable[[ExportedPhoto], _Result], photos: Iterable[ExportedPhoto]
) -> Iterator[list[_Result]]:
    remaining = iter(photos)
    with ThreadPoolExecutor(_THREADS) as pool:
        while batch := list(islice(remaining, _BATCH)):
            is_large = any(photo.width * photo.height > _SMALL_PIXELS for photo in batch)
            yield list((pool.map if is_large else map)(work, batch))
