"""Carrying out an export, a few photos at a time."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TypeVar

from patchword_core.atomic import replacing
from patchword_core.catalog.export_ledger import Companion, ExportLedger
from patchword_core.digests import file_digest
from patchword_core.errors import PatchwordError
from patchword_core.files.exports import tables
from patchword_core.files.exports.coco import coco_image, write_coco
from patchword_core.files.exports.masks import LABELS_FILE, Labels, mask_png
from patchword_core.files.exports.photo import ExportedPhoto, ExportedWord
from patchword_core.library import PhotoView
from patchword_core.phrasing import counted
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.workflows.export.planning import ExportPlan
from patchword_core.workflows.output_options import FORMATS

_Result = TypeVar("_Result")
# Scaling and compressing release the interpreter. Each thread holds one full-size mask.
_THREADS = min(4, os.cpu_count() or 1)
_BATCH = 4 * _THREADS


@dataclass(frozen=True)
class Exported:
    """What an export wrote. `left_out` tells of what was passed over with good reason, if any."""

    photos: int
    left_out: str
    destination: Path
    problems: tuple[Problem, ...]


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
    ledger = plan.library.stores.ledger
    if FORMATS[plan.format].suffix is None:
        _fill_folder(plan, results.photos(), ledger)
    else:
        _write_file(plan, results)
        ledger.record({plan.destination: file_digest(plan.destination)})
    passed_over = plan.photos - results.count - len(results.problems)
    notes = [f"Left out {counted(passed_over, 'photo')} with no {plan.needs}."] * bool(passed_over)
    problems = results.problems
    if not plan.is_selection:
        contents = plan.library.contents
        notes, problems = notes + contents.notes, contents.problems + problems
    return Exported(results.count, " ".join(notes), plan.destination, tuple(problems))


class _Results:
    """The plan's photos, counted as they are taken."""

    def __init__(self, plan: ExportPlan, progress: Progress) -> None:
        self._plan, self._progress = plan, progress
        self.count = 0
        self.problems: list[Problem] = []

    def __iter__(self) -> Iterator[ExportedPhoto | Problem]:
        plan = self._plan
        self._progress.stage("Exporting", plan.photos, "photos")
        for view in plan.library.views(plan.files, self._progress):
            if view.problem is not None:
                self.problems.append(Problem(view.file, view.problem))
                yield self.problems[-1]
            elif plan.covers(view):
                self.count += 1
                yield _exported(view, plan)

    def photos(self) -> Iterator[ExportedPhoto]:
        return (result for result in self if isinstance(result, ExportedPhoto))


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
    # Working the segments out would be most of the cost of the formats that do not show them.
    segments = () if plan.format in ("csv", "txt") else view.segments
    if plan.accepted_only:
        accepted = {each.word for each in words}
        segments = tuple(s if s.word in accepted else replace(s, word=None) for s in segments)
    return ExportedPhoto(view.file, view.width, view.height, words, segments, view.segment_map)


def _write_file(plan: ExportPlan, results: _Results) -> None:
    with replacing(plan.destination) as stream:
        if plan.format == "csv":
            tables.write_csv(stream, results.photos())
        elif plan.format == "jsonl":
            tables.write_jsonl(stream, results)
        else:
            labels = Labels(plan.library.vocabulary())
            batches = _in_threads(partial(coco_image, labels=labels), results.photos())
            images = (image for batch in batches for image in batch)
            write_coco(stream, images, labels, plan.destination.parent)


def _fill_folder(plan: ExportPlan, photos: Iterable[ExportedPhoto], ledger: ExportLedger) -> None:
    render: Callable[[ExportedPhoto], bytes]
    if plan.format == "masks":
        labels = _mask_labels(plan)
        _save({plan.destination / LABELS_FILE: labels.text()}, ledger)
        render = partial(mask_png, labels=labels)
    else:
        render = tables.caption_text if plan.format == "txt" else _labelme_renderer(plan)
    is_beside_photos = plan.format != "masks" and plan.destination == plan.library.folder
    for batch in _in_threads(lambda photo: (photo, render(photo)), photos):
        if is_beside_photos:
            ledger.record_companions(_companions(plan, batch))
        _save({plan.path_for(photo.file): data for photo, data in batch}, ledger)


def _companions(plan: ExportPlan, batch: list[tuple[ExportedPhoto, bytes]]) -> Iterator[Companion]:
    """Beside its photo a file is read as a caption, in which a guess must stay a guess."""
    pictures = plan.library.digests([photo.file for photo, _ in batch])
    for photo, data in batch:
        if picture := pictures.get(photo.file):
            words = list(dict.fromkeys([*(each.word for each in photo.words), *photo.region_words]))
            accepted = {each.word for each in photo.words if each.state == "accepted"}
            guesses = [word for word in words if word not in accepted]
            yield Companion(picture, hashlib.sha256(data).hexdigest(), words, guesses)


def _mask_labels(plan: ExportPlan) -> Labels:
    """Exporting a selection must not change the meaning of the masks that are there already."""
    path = plan.destination / LABELS_FILE
    is_extended = plan.is_selection and path.is_file() and path not in plan.conflicts
    earlier = path.read_text(encoding="utf-8").splitlines() if is_extended else []
    return Labels([*earlier, *plan.library.vocabulary()])


def _labelme_renderer(plan: ExportPlan) -> Callable[[ExportedPhoto], bytes]:
    # scikit-image is slow to load, and no other format needs it.
    from patchword_core.files.exports.labelme import labelme_json

    def render(photo: ExportedPhoto) -> bytes:
        image, folder = plan.library.path(photo.file), plan.path_for(photo.file).parent
        # Windows has no relative path from one drive to another.
        route = Path(os.path.relpath(image, folder)) if image.drive == folder.drive else image
        return labelme_json(photo, route.as_posix())

    return render


def _save(contents: dict[Path, bytes], ledger: ExportLedger) -> None:
    ledger.record({path: hashlib.sha256(data).hexdigest() for path, data in contents.items()})
    for path, data in contents.items():
        with replacing(path) as stream:
            stream.write(data)


def _in_threads(
    work: Callable[[ExportedPhoto], _Result], photos: Iterable[ExportedPhoto]
) -> Iterator[list[_Result]]:
    remaining = iter(photos)
    with ThreadPoolExecutor(_THREADS) as pool:
        while batch := list(islice(remaining, _BATCH)):
            yield list(pool.map(work, batch))
