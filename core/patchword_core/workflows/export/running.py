"""Carrying out an export, a few photos at a time."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TypeVar

from patchword_core.arrays import Ints
from patchword_core.atomic import replacing
from patchword_core.catalog.export_ledger import Companion
from patchword_core.digests import file_digest
from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.files.exports import tables
from patchword_core.files.exports.coco import coco_image, write_coco
from patchword_core.files.exports.labelme_image import image_data
from patchword_core.files.exports.masks import LABELS_FILE, mask_png
from patchword_core.files.exports.photo import ExportedPhoto, ExportedWord
from patchword_core.files.images import load_image
from patchword_core.library import PhotoView
from patchword_core.library.cover import measure_cover
from patchword_core.phrasing import counted
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.workflows.export.cover import cover_rows
from patchword_core.workflows.export.destination import Destination
from patchword_core.workflows.export.numbering import labels_for
from patchword_core.workflows.export.planning import ExportPlan
from patchword_core.workflows.output_options import FORMATS

_Result = TypeVar("_Result")
# Scaling and compressing release the interpreter. Each thread holds one full-size mask.
_THREADS = min(4, os.cpu_count() or 1)
_BATCH = 4 * _THREADS


@dataclass(frozen=True)
class Exported:
    """What an export wrote. `left_out` tells of what was passed over or removed, if any.

    `regions` says how far the regions can be trusted, for a format that shows them.
    """

    photos: int
    left_out: str
    destination: Path
    problems: tuple[Problem, ...]
    regions: str = ""


def run_export(
    plan: ExportPlan, *, overwrite: bool = False, progress: Progress | None = None
) -> Exported:
    if plan.conflicts and not overwrite:
        first, *more = plan.conflicts
        raise PatchwordError(
            f"{first}{f' and {len(more):,} more' if more else ''} would be replaced, and may be "
            "your own work. Export elsewhere, or allow it with --overwrite."
        )
    results = _Results(plan, progress or Progress())
    removed = 0
    if FORMATS[plan.format].suffix is None:
        removed = _fill_folder(plan, results)
    else:
        _write_file(plan, results)
        plan.library.stores.ledger.record({plan.destination: file_digest(plan.destination)})
    passed_over = plan.photos - results.count - len(results.problems)
    notes = [f"Left out {counted(passed_over, 'photo')} with no {plan.needs}."] * bool(passed_over)
    if removed:
        notes.append(f"Removed {counted(removed, 'file')} left over from an earlier export.")
    problems = results.problems
    if not plan.is_selection:
        contents = plan.library.contents
        notes, problems = notes + contents.notes, contents.problems + problems
    regions = "" if plan.format == "txt" else " ".join(results.verdicts)
    return Exported(results.count, " ".join(notes), plan.destination, tuple(problems), regions)


class _Results:
    """The plan's photos, counted as they are taken."""

    def __init__(self, plan: ExportPlan, progress: Progress) -> None:
        self._plan, self._progress = plan, progress
        self.count = 0
        self.verdicts: dict[str, None] = {}
        self.problems: list[Problem] = []

    def __iter__(self) -> Iterator[ExportedPhoto | Problem]:
        for view in self.views():
            yield _exported(view, self._plan) if view.problem is None else self.problems[-1]

    def views(self) -> Iterator[PhotoView]:
        """Those to export, and those with a problem."""
        plan = self._plan
        self._progress.stage("Exporting", plan.photos, "photos")
        for view in plan.library.views(plan.files, self._progress):
            if view.problem is not None:
                self.problems.append(Problem(view.file, view.problem))
                yield view
            elif plan.covers(view):
                self.count += 1
                if view.kind == "trained" and view.segment_map.size:
                    self.verdicts[view.region_quality.verdict] = None
                yield view

    def photos(self) -> Iterator[ExportedPhoto]:
        return (result for result in self if isinstance(result, ExportedPhoto))

    def fail(self, problem: Problem) -> None:
        """Take back a photo that was counted, but could not be written."""
        self.count -= 1
        self.problems.append(problem)


def _exported(view: PhotoView, plan: ExportPlan) -> ExportedPhoto:
    assert view.width is not None and view.height is not None
    is_segmented = view.segment_map.size > 0
    words = tuple(
        ExportedWord(
            each.word, each.score, each.state, view.share(each.word) if is_segmented else None
        )
        for each in view.words
        if each.state == "accepted" or not plan.accepted_only
    )
    if plan.format == "csv" and not plan.accepted_only:
        listed = {each.word for each in words}
        words += tuple(
            ExportedWord(word, view.scores.get(word, 0.0), "suggested region", share)
            for word, share in view.shares.items()
            if word not in listed
        )
    # Working the segments out would be most of the cost of the formats that do not show them.
    segments = () if plan.format in ("csv", "txt") else view.segments
    if plan.accepted_only:
        accepted = {each.word for each in words}
        segments = tuple(s if s.word in accepted else replace(s, word=None) for s in segments)
    map_at = partial(_map_at, view, plan.library.path(view.file))
    return ExportedPhoto(view.file, view.width, view.height, words, segments, map_at)


def _map_at(view: PhotoView, path: Path, shape: tuple[int, int], values: Ints) -> Ints:
    pixels = None
    if view.follows_edges and shape[0] > len(view.segment_map):
        # The regions are known even if the photo cannot be read just now.
        with suppress(UnreadableFile):
            pixels = load_image(path, max(shape)).pixels
    return view.map_at(shape, values, pixels)


def _write_file(plan: ExportPlan, results: _Results) -> None:
    with replacing(plan.destination) as stream:
        if plan.format == "csv":
            tables.write_csv(stream, results.photos())
        elif plan.format == "jsonl":
            tables.write_jsonl(stream, results)
        elif plan.format == "cover":
            cover = measure_cover(plan.library, results.views(), plan.accepted_only)
            tables.write_table(stream, cover_rows(cover))
        else:
            labels = labels_for(plan)
            batches = _in_threads(partial(coco_image, labels=labels), results.photos())
            images = (image for batch in batches for image in batch)
            write_coco(stream, images, labels, plan.destination.parent)


def _fill_folder(plan: ExportPlan, results: _Results) -> int:
    """Returns how many files of earlier exports were removed."""
    destination = Destination(plan)
    render: Callable[[ExportedPhoto], bytes | Problem]
    if plan.format == "masks":
        labels = labels_for(plan)
        for reason in destination.save({plan.destination / LABELS_FILE: labels.text()}).values():
            raise PatchwordError(f"Could not export to {plan.destination}. {reason}")
        render = partial(mask_png, labels=labels)
    else:
        render = tables.caption_text if plan.format == "txt" else _labelme_renderer(plan)
    is_beside_photos = plan.format != "masks" and plan.destination == plan.library.folder
    for batch in _in_threads(lambda photo: (photo, render(photo)), results.photos()):
        rendered = [(photo, data) for photo, data in batch if isinstance(data, bytes)]
        if is_beside_photos:
            plan.library.stores.ledger.record_companions(_companions(plan, rendered))
        refused = destination.save({plan.path_for(photo.file): data for photo, data in rendered})
        for photo, data in batch:
            if isinstance(data, Problem):
                results.fail(data)
            elif why := refused.get(plan.path_for(photo.file)):
                results.fail(Problem(photo.file, why))
    return destination.remove_stale()


def _companions(plan: ExportPlan, batch: list[tuple[ExportedPhoto, bytes]]) -> Iterator[Companion]:
    """Beside its photo a file is read as a caption, in which a guess must stay a guess."""
    pictures = plan.library.digests([photo.file for photo, _ in batch])
    for photo, data in batch:
        if picture := pictures.get(photo.file):
            words = list(dict.fromkeys([*(each.word for each in photo.words), *photo.region_words]))
            accepted = {each.word for each in photo.words if each.state == "accepted"}
            guesses = [word for word in words if word not in accepted]
            yield Companion(picture, hashlib.sha256(data).hexdigest(), words, guesses)


def _labelme_renderer(plan: ExportPlan) -> Callable[[ExportedPhoto], bytes | Problem]:
    # scikit-image is slow to load, and no other format needs it.
    from patchword_core.files.exports.labelme import labelme_json

    def render(photo: ExportedPhoto) -> bytes | Problem:
        image, folder = plan.library.path(photo.file), plan.path_for(photo.file).parent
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
            yield list(pool.map(work, batch))
