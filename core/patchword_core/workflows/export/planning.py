"""Planning an export: its photos, its validation split, and any of the user's files in its way."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.files import FileInUse, extended, is_file, is_same_file, is_there
from patchword_core.folder.stamps import version_of
from patchword_core.formats.text.decoding import read_text
from patchword_core.images.formats import PHOTO_SUFFIXES, is_clip, suffix_of
from patchword_core.library import Library, open_library
from patchword_core.limits import MAX_TEXT_BYTES
from patchword_core.options import FORMATS, CaptionOptions, DataSetOptions, ExportFormat
from patchword_core.outlines.geometry.outline import word_or_background
from patchword_core.outlines.importing import follow_outline_files, unreadable_label_files
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.spelling import word_key
from patchword_core.vocabulary.word_lists import checked, parse_words
from patchword_core.workflows.export.classes import (
    Classes,
    Covered,
    counted_words,
    earlier_labels,
    find_classes,
)
from patchword_core.workflows.export.coverage import Coverage
from patchword_core.workflows.export.layout import Layout
from patchword_core.workflows.export.plan import ExportPlan
from patchword_core.workflows.export.request import PARTS, Request
from patchword_core.workflows.export.sharing import Others, apart_from_others, without_outdated
from patchword_core.workflows.export.validation import share_held_out, usually_held_out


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
    """Check an export and return its plan, writing nothing. `files` limits it to some photos."""
    progress, options = progress or Progress(), options or DataSetOptions()
    options.check(format)
    labels = _read_label_list(options.labels) if options.labels else None
    destination = Path(os.path.realpath(destination))
    _check_kind(destination, format)
    library = open_library(stores, folder, progress)
    chosen = library.files if files is None else list(dict.fromkeys(map(library.find, files)))
    is_selection = files is not None
    request = Request(
        library, format, destination, chosen, is_selection, accepted_only, options, labels
    )
    coverage = Coverage(request, _read_outlines(request, progress), _stated_counts(request))
    found = _Found(request)
    layout, others = apart_from_others(Layout(request, _pairs_named_in_full(request)))
    layout = replace(layout, nested=_corrected_in_subfolders(layout, found.is_users))
    _check_apart(layout)
    classes, coverage, covered = _look_for_results(coverage, others, progress)
    _check_labels(coverage, others)
    if options.validation:
        held_out = share_held_out(library, covered, options.validation, progress)
    elif options.validation is None and request.writer.has_part_folders:
        held_out = usually_held_out(layout, covered, found.is_users, progress)
    else:
        held_out = frozenset()
    plan = ExportPlan(request, coverage, classes, replace(layout, validation=held_out), others)
    if others.paths and request.info.numbers_words:
        new = plan.numbers.words[len(earlier_labels(request)) :]
        plan = replace(plan, others=without_outdated(request, others, new))
    conflicts = _conflicts(plan, found, progress)
    # The folder's photos may be an earlier export's copies, which are no conflict.
    is_image = suffix_of(destination.name) in PHOTO_SUFFIXES and is_file(destination)
    _refuse_photos([*conflicts, destination] if is_image else conflicts, library)
    return replace(plan, conflicts=conflicts, locked=frozenset(found.locked))


class _Found:
    """The files in a destination, each read once. The `locked` ones could not be opened."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._is_users: dict[str, bool] = {}
        self.locked: set[Path] = set()

    def is_users(self, path: Path) -> bool:
        """Whether a file is there, with something in it that no export wrote."""
        if (name := str(path)) not in self._is_users:
            if not (is_file(path) and extended(path).stat().st_size):
                return False
            try:
                self._is_users[name] = not self._request.is_as_exported(path)
            except FileInUse:
                self._is_users[name] = False
                self.locked.add(path)
        return self._is_users[name]


def _check_kind(destination: Path, format: ExportFormat) -> None:
    suffix = FORMATS[format].suffix
    if not is_there(destination):
        return
    if suffix is None and not extended(destination).is_dir():
        raise PatchwordError(f"A {format} export fills a folder, and {destination} is a file.")
    if suffix is not None and not is_file(destination):
        raise PatchwordError(
            f"A {format} export is one file, and {destination} is not a file. "
            f"Give it a name such as words{suffix}."
        )


def _read_outlines(request: Request, progress: Progress) -> dict[str, Problem]:
    """Take in the folder's files of shapes, and return what could not be read, by file."""
    if not request.writer.reads_outlines:
        return {}
    problems = list(follow_outline_files(request.library, progress, request.files).problems)
    if request.info.needs_regions:
        problems += unreadable_label_files(request.library, progress)
    if request.info.is_data_set:
        reason = "A data set holds still pictures, so clips are left out."
        problems += (Problem(file, reason) for file in request.files if is_clip(file))
    unwanted = set(request.library.files).difference(request.files)
    return {each.file: each for each in problems if each.file not in unwanted}


def _stated_counts(request: Request) -> dict[str, dict[str, int]]:
    """The numbers that the user has typed or a label file gives, for the format that has them."""
    stated = defaultdict[str, dict[str, int]](dict)
    if request.format == "objects":
        for one in request.library.sightings(request.files, accepted_only=True):
            if one.individuals and one.counted_by in ("user", "caption"):
                stated[one.file][one.word] = one.individuals
    return dict(stated)


def _pairs_named_in_full(request: Request) -> frozenset[str]:
    """The RAW+JPEG pairs whose files in the destination have names like a.jpg.txt, as in 0.2.0.

    Under a new name, a label that the user has corrected would drop out of the data set unseen.
    """
    full = Layout(request, frozenset(request.library.contents.twins.values()))
    return frozenset(file for file in full.named_in_full if any(map(is_there, full.paths_of(file))))


def _corrected_in_subfolders(layout: Layout, is_users: Callable[[Path], bool]) -> frozenset[str]:
    """The photos whose YOLO labels lie in subfolders, as in 0.2.0, and were corrected there."""
    request = layout.request
    if not (request.writer.has_part_folders and is_there(request.destination)):
        return frozenset()
    nested = replace(layout, nested=frozenset(file for file in request.files if "/" in file))
    return frozenset(
        file for file in nested.nested for part in PARTS if is_users(nested.path_for(file, part))
    )


def _check_apart(layout: Layout) -> None:
    """Stop if a data set would mingle with the folder that it is made from."""
    request = layout.request
    if not request.has_images:
        return
    folder, images = request.library.folder, request.image_folder
    # One photo of each subfolder shows where all of its copies would go.
    files = {file.rpartition("/")[0]: file for file in request.files}.values()
    places = {images, *(layout.image_for(file, part).parent for file in files for part in PARTS)}
    real = {Path(os.path.realpath(place)) for place in places}
    if any(is_same_file(one, folder) for one in real.union(*(one.parents for one in real))):
        raise PatchwordError(
            f"The copies in {images} would count as photos of {folder}, or replace them. "
            "Export to a new place outside that folder."
        )


def _look_for_results(
    coverage: Coverage, others: Others, progress: Progress
) -> tuple[Classes, Coverage, Covered]:
    """Stop if there is nothing to export. The covered photos are listed only for a data set."""
    request, classes, covered = coverage.request, Classes(), Covered()
    progress.stage("Looking for results", len(request.files), "photos")
    views = request.library.brief_views(request.files, progress)
    if request.info.numbers_words:
        classes, coverage, covered = find_classes(coverage, views, bool(others.paths))
    elif request.writer.only_objects:
        classes = Classes(frozenset(counted_words(coverage, views)))
    else:
        # Unless some are to be held out, one photo is enough to know.
        wanted = None if request.options.validation else 1
        some = islice(filter(coverage.covers, views), wanted)
        covered = {view.file: tuple(each.word for each in view.words) for view in some}
    if not (covered or classes.words):
        raise PatchwordError(_why_nothing(coverage))
    return classes, coverage, covered


def _conflicts(plan: ExportPlan, found: _Found, progress: Progress) -> tuple[Path, ...]:
    """The user's files in the export's way. Stops if one that all the photos need is locked."""
    request, library, top = plan.request, plan.request.library, plan.request.destination
    shared = [top if request.is_one_file else request.labels_path, *plan.part_paths.values()]
    conflicts = list(filter(found.is_users, filter(None, shared)))
    for path in found.locked.intersection(shared):
        raise FileInUse(path)
    # Release 0.2.0 did not note which photos another folder's COCO file has.
    is_coco = request.is_one_file and request.info.is_data_set and is_there(top)
    if is_coco and list(request.ledger.sources(top, library.folder)) == [top]:
        conflicts.insert(0, top)
    theirs = {}
    if request.has_images if request.is_one_file else is_there(top):
        progress.stage("Checking the destination", len(request.files), "photos")
        for file in request.files:
            # A corrected label would drop out of the data set if its photo changed sides.
            if paths := list(filter(found.is_users, plan.layout.paths_of(file))):
                theirs[file] = paths
            progress.advance()
    for view in filter(plan.coverage.covers, library.brief_views(list(theirs), Progress())):
        conflicts += theirs[view.file]
    return tuple(dict.fromkeys(conflicts))


def _refuse_photos(conflicts: Sequence[Path], library: Library) -> None:
    """Stop if a file in the way is one of the folder's photos, or the RAW file of a pair."""
    alike = defaultdict(list)
    for path in conflicts:
        alike[version_of(path)].append(path)
    for photo in map(library.path, library.contents.photos if conflicts else ()):
        if any(is_same_file(path, photo) for path in alike[version_of(photo)]):
            raise PatchwordError(f"The export would replace the photo {photo}. Export elsewhere.")


def _why_nothing(coverage: Coverage) -> str:
    library = coverage.request.library
    for problem in coverage.problems.values():
        return f"Nothing can be exported. {problem.file}: {problem.reason}"
    if coverage.unplaced:
        return (
            f"Every photo in {library.folder} has a word with no region, and would teach that "
            "it is not there. Outline those words, or finish the photos."
        )
    remedy = {
        "regions": "Annotate them with a trained model first.",
        "finished outlines": "Finish some in the window first, or export the others too.",
        "accepted regions": "Outline some first, or export suggestions too.",
        "accepted words": "Review some first, or export suggestions too.",
        "objects": "Outline some, or annotate them with a model that has learned objects.",
        "accepted objects": "Outline some first, or export suggestions too.",
        "words": "Annotate them first.",
    }[coverage.needs]
    if not library.files:
        remedy = next(iter(library.contents.passed_over), remedy)
    return f"The photos in {library.folder} have no {coverage.needs} to export. {remedy}"


def _read_label_list(path: Path) -> tuple[str, ...]:
    """The words of a file that has one a line, or all on one line with commas."""
    try:
        lines = read_text(path, MAX_TEXT_BYTES, CaptionOptions()).content.strip().splitlines()
        # Lines that are all spaced out alike can mean only one thing.
        if not any(map(str.strip, lines[1::2])) and len(lines) > 3:
            lines = lines[::2]
        if blank := next((n for n, line in enumerate(lines, 1) if not line.strip()), 0):
            raise UnreadableFile(
                f"Line {blank} is empty, which leaves the later words' numbers in doubt. Remove "
                "it, or write a word there."
            )
        return parse_words(lines[0]) if len(lines) == 1 else checked(lines)
    except PatchwordError as error:
        raise PatchwordError(f"The list of labels {path} cannot be used. ", error) from error


def _check_labels(coverage: Coverage, others: Others) -> None:
    """Stop if a fixed list fits none of the words, or would renumber files that are left."""
    request = coverage.request
    if request.labels is None:
        return
    keys = list(map(word_key, request.labels))
    if not set(keys).intersection(map(word_key, request.library.vocabulary())):
        raise PatchwordError(
            f"The list of labels has none of the folder's words. It begins “{request.labels[0]}”, "
            "and must have one word a line."
        )
    earlier = [word_key(word_or_background(each) or each) for each in earlier_labels(request)]
    is_cut_short = coverage.problems or request.out_of_reach
    is_part = request.is_selection and not request.is_one_file
    if (others.paths or is_cut_short or is_part) and earlier != keys[: len(earlier)]:
        raise PatchwordError(
            f"The files in {request.destination} number their words in another way than the list "
            "of labels. Export all the photos, or export elsewhere."
        )
