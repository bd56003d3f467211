"""Planning an export: its photos, its validation split, and any of the user's files in its way."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from patchword_core.arrays import Ints
from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.files import file_digest, is_same_file
from patchword_core.folder.recogniser import Recogniser
from patchword_core.folder.stamps import version_of
from patchword_core.formats.text.decoding import read_text
from patchword_core.images.formats import PHOTO_SUFFIXES, is_clip, suffix_of
from patchword_core.learning.vectors import unit
from patchword_core.library import Library, open_library
from patchword_core.limits import MAX_TEXT_BYTES
from patchword_core.options import (
    FORMATS,
    YOLO_VALIDATION,
    CaptionOptions,
    DataSetOptions,
    ExportFormat,
)
from patchword_core.outlines.geometry.outline import word_or_background
from patchword_core.outlines.importing import follow_outline_files, unreadable_label_files
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.store.export_ledger import ExportLedger
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.spelling import word_key
from patchword_core.vocabulary.word_lists import checked, parse_words
from patchword_core.workflows.export.classes import earlier_labels, with_classes, with_counted_words
from patchword_core.workflows.export.plan import PARTS, ExportPlan
from patchword_core.workflows.export.sharing import apart_from_others, without_outdated

# With fewer, whole shoots and camera positions could not make up the share that is asked for.
_FEWEST_GROUPS = 8
# With fewer, every photo is needed for training, and a figure from the rest would be noise.
_FEWEST_TO_SPLIT = 10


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
    plan = ExportPlan(
        library, format, destination, chosen, is_selection, accepted_only, options, labels
    )
    plan = replace(plan, problems=_read_outlines(plan, progress))
    plan = apart_from_others(replace(plan, named_in_full=_pairs_named_in_full(plan)))
    plan = replace(plan, nested=_corrected_in_subfolders(plan))
    _check_apart(plan)
    progress.stage("Looking for results", len(chosen), "photos")
    views = library.views(chosen, progress)
    if FORMATS[format].numbers_words:
        plan, found = with_classes(plan, views)
        covered = iter(found)
    elif plan.writer.only_objects:
        plan, found = with_counted_words(plan, views)
        covered = iter(found)
    else:
        covered = (view.file for view in views if plan.covers(view))
    if (first := next(covered, None)) is None:
        raise PatchwordError(_why_nothing(plan))
    _check_labels(plan)
    plan = without_outdated(plan)
    if options.validation:
        groups = _grouped(library, [first, *covered], progress)
        if len(groups) < 2:
            raise PatchwordError(
                "These photos are all one burst, so none can be kept apart for validation. Export "
                "more photos, or without a validation share."
            )
        held_out = _validation_files(library, groups, options.validation)
        smallest = min(groups, key=len)
        plan = replace(plan, validation=held_out or frozenset(smallest))
    elif options.validation is None and plan.writer.has_part_folders:
        plan = replace(plan, validation=_usual_validation(plan, [first, *covered], progress))
    conflicts = tuple(
        path for path in _in_the_way(plan, progress) if _is_users(path, stores.ledger)
    )
    if _is_another_folders(plan):
        conflicts = tuple(dict.fromkeys([destination, *conflicts]))
    # The folder's photos may be an earlier export's copies, which are no conflict.
    is_image = suffix_of(destination.name) in PHOTO_SUFFIXES and destination.is_file()
    _refuse_photos([*conflicts, destination] if is_image else conflicts, library)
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


def _read_outlines(plan: ExportPlan, progress: Progress) -> dict[str, Problem]:
    """Take in the folder's files of shapes, and return what could not be read, by file."""
    if not plan.writer.reads_outlines:
        return {}
    problems = list(follow_outline_files(plan.library, progress, plan.files).problems)
    if FORMATS[plan.format].needs_regions:
        problems += unreadable_label_files(plan.library, progress)
    if FORMATS[plan.format].is_data_set:
        reason = "A data set holds still pictures, so clips are left out."
        problems += (Problem(file, reason) for file in plan.files if is_clip(file))
    unwanted = set(plan.library.files).difference(plan.files)
    return {each.file: each for each in problems if each.file not in unwanted}


def _corrected_in_subfolders(plan: ExportPlan) -> frozenset[str]:
    """The photos whose YOLO labels lie in subfolders, as in 0.2.0, and were corrected there."""
    if not (plan.writer.has_part_folders and plan.destination.exists()):
        return frozenset()
    nested, ledger = replace(plan, nested=frozenset(plan.files)), plan.library.stores.ledger
    paths = ((file, nested.path_for(file, part)) for file in plan.files for part in PARTS)
    return frozenset(
        file
        for file, path in paths
        if "/" in file and os.path.lexists(path) and _is_users(path, ledger)
    )


def _is_another_folders(plan: ExportPlan) -> bool:
    """Whether it is another folder's COCO file, whose photos release 0.2.0 did not note."""
    if not (plan.is_one_file and FORMATS[plan.format].is_data_set and plan.destination.exists()):
        return False
    ledger = plan.library.stores.ledger
    return list(ledger.sources(plan.destination, plan.library.folder)) == [plan.destination]


def _pairs_named_in_full(plan: ExportPlan) -> frozenset[str]:
    """The RAW+JPEG pairs whose files in the destination have names like a.jpg.txt, as in 0.2.0.

    Under a new name, a label that the user has corrected would drop out of the data set unseen.
    """
    full = replace(plan, named_in_full=frozenset(plan.library.contents.twins.values()))
    return frozenset(
        file
        for file in full.named_in_full
        if any(os.path.lexists(path) for part in PARTS for path in full.paths_of(file, part))
    )


def _check_apart(plan: ExportPlan) -> None:
    """Stop if a data set would mingle with the folder that it is made from."""
    if not plan.has_images:
        return
    folder, images = plan.library.folder, plan.image_folder
    # One photo of each subfolder shows where all of its copies would go.
    files = {file.rpartition("/")[0]: file for file in plan.files}.values()
    places = {images, *(plan.image_for(file, part).parent for file in files for part in PARTS)}
    real = {Path(os.path.realpath(place)) for place in places}
    if any(is_same_file(one, folder) for one in real.union(*(one.parents for one in real))):
        raise PatchwordError(
            f"The copies in {images} would count as photos of {folder}, or replace them. "
            "Export to a new place outside that folder."
        )


def _in_the_way(plan: ExportPlan, progress: Progress) -> Iterator[Path]:
    is_file = plan.is_one_file
    single = [plan.destination if is_file else plan.labels_path, *plan.part_paths.values()]
    yield from filter(None, dict.fromkeys(single))
    if is_file and not plan.has_images:
        return
    progress.stage("Checking the destination", plan.photos, "photos")
    for file in plan.files if is_file or plan.destination.exists() else ():
        # A corrected label would drop out of the data set if its photo changed sides.
        wanted = (path for part in PARTS for path in plan.paths_of(file, part))
        paths = list(filter(os.path.lexists, dict.fromkeys(wanted)))
        if paths and plan.covers(plan.library.photo(file)):
            yield from paths
        progress.advance()


def _is_users(path: Path, ledger: ExportLedger) -> bool:
    return path.is_file() and path.stat().st_size > 0 and not ledger.knows(path, file_digest(path))


def _refuse_photos(conflicts: Sequence[Path], library: Library) -> None:
    """Stop if a file in the way is one of the folder's photos, or the RAW file of a pair."""
    alike = defaultdict(list)
    for path in conflicts:
        alike[version_of(path)].append(path)
    for photo in map(library.path, library.contents.photos if conflicts else ()):
        if any(is_same_file(path, photo) for path in alike[version_of(photo)]):
            raise PatchwordError(f"The export would replace the photo {photo}. Export elsewhere.")


def _why_nothing(plan: ExportPlan) -> str:
    for problem in plan.problems.values():
        return f"Nothing can be exported. {problem.file}: {problem.reason}"
    if plan.unplaced:
        return (
            f"Every photo in {plan.library.folder} has a word with no region, and would teach that "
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
    }[plan.needs]
    if not plan.library.files:
        remedy = next(iter(plan.library.contents.passed_over), remedy)
    return f"The photos in {plan.library.folder} have no {plan.needs} to export. {remedy}"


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


def _check_labels(plan: ExportPlan) -> None:
    """Stop if a fixed list fits none of the words, or would renumber files that are left."""
    if plan.labels is None:
        return
    keys = list(map(word_key, plan.labels))
    if not set(keys).intersection(map(word_key, plan.library.vocabulary())):
        raise PatchwordError(
            f"The list of labels has none of the folder's words. It begins “{plan.labels[0]}”, "
            "and must have one word a line."
        )
    earlier = [word_key(word_or_background(each) or each) for each in earlier_labels(plan)]
    is_cut_short = plan.problems or plan.library.contents.problems
    leaves_files = plan.others or is_cut_short or (plan.is_selection and not plan.is_one_file)
    if leaves_files and earlier != keys[: len(earlier)]:
        raise PatchwordError(
            f"The files in {plan.destination} number their words in another way than the list of "
            "labels. Export all the photos, or export elsewhere."
        )


def _usual_validation(plan: ExportPlan, files: list[str], progress: Progress) -> frozenset[str]:
    """The photos to hold out if no share is given. In an earlier split, they keep their side."""
    labels = [
        (file, part, path)
        for file in files
        for path in plan.possible_paths(file)
        for part in PARTS
        if path.is_relative_to(plan.destination / "labels" / part) and os.path.lexists(path)
    ]
    ledger = plan.library.stores.ledger
    sides = {file: part for file, part, _ in labels} if plan.was_split() else {}
    # A corrected label would be left behind.
    sides |= {file: part for file, part, path in labels if _is_users(path, ledger)}
    held_out = frozenset(file for file, part in sides.items() if part == "val")
    if len(sides) == len(files) or (len(files) < _FEWEST_TO_SPLIT and not held_out):
        return held_out
    groups = _grouped(plan.library, files, progress)
    drawn, chosen = _validation_files(plan.library, groups, YOLO_VALIDATION), set(held_out)
    for group in groups:
        earlier = {sides[file] for file in group if file in sides}
        if earlier == {"val"} or (not earlier and group[0] in drawn):
            chosen.update(group)
    return frozenset(chosen)


def _validation_files(
    library: Library, members: Sequence[list[str]], share: float
) -> frozenset[str]:
    """About `share` of the files, in whole groups. Every word keeps a photo to train on.

    Groups are taken in the order of their photos' digests, so adding photos moves few others.
    """
    files = [file for group in members for file in group]
    digests = library.digests(files)
    words = dict(zip(files, library.summaries(files), strict=True))
    left = Counter(each.word for some in words.values() for each in some)
    groups = sorted(members, key=lambda some: min(digests.get(f, f) for f in some))
    wanted, chosen = share * len(files), list[str]()
    for group in groups:
        its = Counter(each.word for file in group for each in words[file])
        is_closer = len(chosen) + len(group) / 2 <= wanted and len(chosen) + len(group) < len(files)
        if is_closer and all(left[word] > count for word, count in its.items()):
            chosen, left = chosen + group, left - its
    return frozenset(chosen)


def _grouped(library: Library, files: Sequence[str], progress: Progress) -> list[list[str]]:
    """The files in groups that must stay on one side."""
    progress.stage("Looking for bursts")
    members = defaultdict(list)
    for file, group in zip(files, _groups(library, files, progress).tolist(), strict=True):
        members[group].append(file)
    return list(members.values())


def _groups(library: Library, files: Sequence[str], progress: Progress) -> Ints:
    # Slow to import.
    from patchword_core.extraction.clues import read_clues
    from patchword_core.learning.scenes.grouping import find_groups

    found = library.photo_vectors()
    at = {file: row for row, file in enumerate(library.files)}
    rows = np.array([at[file] for file in files])
    is_described = bool(found.described[rows].all())
    vectors = found.at(rows) if is_described else np.zeros((len(files), 1))
    photos = Recogniser(library.stores.catalog, library.folder).known(files, progress)
    clues = read_clues(library.stores.catalog, files, [photo or 0 for photo in photos], vectors)
    if not is_described:
        # No model has seen some of them, so likeness is that of their miniatures.
        small = clues.miniatures.reshape(len(files), -1).astype(np.float32)
        clues = replace(clues, vectors=unit(small - small.mean(axis=1, keepdims=True)))
    grouping = find_groups(clues, progress)
    return grouping.groups if grouping.groups.max() + 1 >= _FEWEST_GROUPS else grouping.bursts
