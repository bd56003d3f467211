"""Where an export's files will go, and whether any of the user's own are in the way."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from patchword_core.catalog.export_ledger import ExportLedger
from patchword_core.catalog.stores import Stores
from patchword_core.digests import file_digest
from patchword_core.errors import PatchwordError
from patchword_core.files.exports.masks import LABELS_FILE
from patchword_core.files.images.formats import without_suffix
from patchword_core.library import Library, PhotoView, open_library
from patchword_core.progress import Progress
from patchword_core.vocabulary.spelling import word_key
from patchword_core.workflows.output_options import FORMATS, ExportFormat


@dataclass(frozen=True)
class ExportPlan:
    """`conflicts` are the files in the way that are not an earlier export's, left untouched."""

    library: Library = field(repr=False)
    format: ExportFormat
    destination: Path
    files: Sequence[str] = field(repr=False)
    is_selection: bool
    accepted_only: bool
    conflicts: tuple[Path, ...] = ()

    @property
    def photos(self) -> int:
        """How many will be looked at. Those without results are then passed over."""
        return len(self.files)

    @property
    def needs(self) -> str:
        """What a photo must have to be exported."""
        if FORMATS[self.format].needs_regions:
            return "regions"
        return "accepted words" if self.accepted_only else "words"

    def covers(self, view: PhotoView) -> bool:
        """A photo that nobody has looked at is unknown, so it is not given as having no words."""
        if view.problem is not None:
            return False
        if FORMATS[self.format].needs_regions:
            return view.segment_map.size > 0
        if self.accepted_only:
            return view.reviewed or any(word.state == "accepted" for word in view.words)
        return bool(view.kind or view.words)

    def path_for(self, file: str) -> Path:
        """The file for one photo, in a format that fills a folder."""
        if self.format == "masks":
            return self.destination / f"{file}.png"
        stem = without_suffix(file)
        name = stem if self._name_counts[word_key(stem)] == 1 else file
        return self.destination / f"{name}{'.txt' if self.format == 'txt' else '.json'}"

    @cached_property
    def _name_counts(self) -> Counter[str]:
        files = self.library.files
        return Counter(map(word_key, (*files, *map(without_suffix, files))))


def plan_export(
    stores: Stores,
    folder: Path,
    format: ExportFormat,
    destination: Path,
    *,
    files: Sequence[str] | None = None,
    accepted_only: bool = False,
    progress: Progress | None = None,
) -> ExportPlan:
    """Writes nothing. `files` limits the export to some of the folder's photos."""
    progress = progress or Progress()
    destination = Path(os.path.realpath(destination))
    _check_kind(destination, format)
    library = open_library(stores, folder, progress)
    chosen = library.files if files is None else list(dict.fromkeys(files))
    plan = ExportPlan(library, format, destination, chosen, files is not None, accepted_only)
    progress.stage("Looking for results", len(chosen), "photos")
    if not any(map(plan.covers, library.views(chosen, progress))):
        raise PatchwordError(_why_nothing(plan))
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


def _in_the_way(plan: ExportPlan, progress: Progress) -> Iterator[Path]:
    if FORMATS[plan.format].suffix is not None:
        yield plan.destination
        return
    if plan.format == "masks":
        yield plan.destination / LABELS_FILE
    progress.stage("Checking the destination", plan.photos, "photos")
    for file in plan.files if plan.destination.exists() else ():
        path = plan.path_for(file)
        if os.path.lexists(path) and plan.covers(plan.library.photo(file)):
            yield path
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
        "accepted words": "Review some first, or export suggestions too.",
        "words": "Annotate them first.",
    }[plan.needs]
    if not plan.library.files:
        remedy = next(iter(plan.library.contents.passed_over), remedy)
    return f"The photos in {plan.library.folder} have no {plan.needs} to export. {remedy}"
