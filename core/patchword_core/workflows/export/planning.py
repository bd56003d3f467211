"""Planning an export, and finding whether any of the user's own files are in its way."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from patchword_core.digests import file_digest
from patchword_core.errors import PatchwordError
from patchword_core.library import Library, open_library
from patchword_core.options import FORMATS, DataSetOptions, ExportFormat
from patchword_core.outlines.importing import follow_outline_files
from patchword_core.progress import Progress
from patchword_core.store.export_ledger import ExportLedger
from patchword_core.store.stores import Stores
from patchword_core.workflows.export.numbering import check_labels, read_label_list
from patchword_core.workflows.export.plan import PARTS, ExportPlan


def plan_export(
    stores: Stores,
    folder: Path,
    format: ExportFormat,
    destination: Path,
    *,
    files: Sequence[str] | None = None,
    accepted_only: bool = False,
    options: DataSetOptions | None = None,
    progress: Progress | None = None,
) -> ExportPlan:
    """Writes nothing. `files` limits the export to some of the folder's photos."""
    progress, options = progress or Progress(), options or DataSetOptions()
    options.check(format)
    labels = read_label_list(options.labels) if options.labels else None
    destination = Path(os.path.realpath(destination))
    _check_kind(destination, format)
    library = open_library(stores, folder, progress)
    chosen = library.files if files is None else list(dict.fromkeys(map(library.find, files)))
    if format != "txt":
        follow_outline_files(library, progress, chosen)
    is_selection = files is not None
    plan = ExportPlan(
        library, format, destination, chosen, is_selection, accepted_only, options, labels
    )
    _check_apart(plan)
    progress.stage("Looking for results", len(chosen), "photos")
    covered = (view.file for view in library.views(chosen, progress) if plan.covers(view))
    if (first := next(covered, None)) is None:
        raise PatchwordError(_why_nothing(plan))
    check_labels(plan)
    if options.validation:
        # Slow to import.
        from patchword_core.workflows.export.splitting import validation_files

        held_out = validation_files(library, [first, *covered], options.validation, progress)
        plan = replace(plan, validation=held_out)
    conflicts = tuple(
        path for path in _in_the_way(plan, progress) if _is_users(path, stores.ledger)
    )
    _refuse_photos(conflicts, library)
    return replace(plan, conflicts=conflicts)


def _check_kind(destination: Path, format: ExportFormat) -> None:
    suffix = FORMATS[format].suffix
    if not destination.exists():
        return
    if suffix is None and not destination.is_dir():
        raise PatchwordError(f"A {format} export fills a folder, and {destination} is a file.")
    if suffix is not None and not destination.is_file():
        raise PatchwordError(
            f"A {format} export is one file, and {destination} is not a file. "
            f"Give it a name such as words{suffix}."
        )


def _check_apart(plan: ExportPlan) -> None:
    """A data set must not mingle with the folder that it is made from."""
    folder, images = plan.library.folder, plan.image_folder
    lies_in_export = folder.is_relative_to(images) and any(
        plan.image_for(file, part).is_relative_to(folder) for file in plan.files for part in PARTS
    )
    holds_export = images.is_relative_to(folder)
    if plan.has_images and (holds_export or lies_in_export):
        raise PatchwordError(
            f"The copies in {images} would count as photos of {folder}, or replace them. "
            "Export to a new place outside that folder."
        )
    if plan.format == "yolo" and (holds_export or lies_in_export) and not plan.accepted_only:
        raise PatchwordError(
            f"The labels in {plan.destination} would be read as captions of {folder}, and their "
            "suggestions would count as accepted. Export only accepted words, or elsewhere."
        )


def _in_the_way(plan: ExportPlan, progress: Progress) -> Iterator[Path]:
    is_file = FORMATS[plan.format].suffix is not None
    single = [plan.destination if is_file else plan.labels_path, *plan.part_paths.values()]
    yield from filter(None, dict.fromkeys(single))
    if is_file and not plan.has_images:
        return
    progress.stage("Checking the destination", plan.photos, "photos")
    for file in plan.files if is_file or plan.destination.exists() else ():
        paths = list(filter(os.path.lexists, plan.paths_of(file)))
        if paths and plan.covers(plan.library.photo(file)):
            yield from paths
        progress.advance()


def _is_users(path: Path, ledger: ExportLedger) -> bool:
    return path.is_file() and path.stat().st_size > 0 and not ledger.knows(path, file_digest(path))


def _refuse_photos(conflicts: Sequence[Path], library: Library) -> None:
    photos = {file.lower() for file in library.files}
    for path in conflicts:
        inside = path.is_relative_to(library.folder)
        if inside and path.relative_to(library.folder).as_posix().lower() in photos:
            raise PatchwordError(f"The export would replace the photo {path}. Export elsewhere.")


def _why_nothing(plan: ExportPlan) -> str:
    remedy = {
        "regions": "Annotate them with a trained model first.",
        "finished outlines": "Finish some in the window first, or export the others too.",
        "accepted regions": "Outline or review some first, or export suggestions too.",
        "accepted words": "Review some first, or export suggestions too.",
        "words": "Annotate them first.",
    }[plan.needs]
    if not plan.library.files:
        remedy = next(iter(plan.library.contents.passed_over), remedy)
    return f"The photos in {plan.library.folder} have no {plan.needs} to export. {remedy}"
