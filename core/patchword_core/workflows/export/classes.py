"""A data set's classes: which words they are, and the numbers that they keep."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.files import file_digest
from patchword_core.formats.masks import Labels
from patchword_core.library import PhotoView
from patchword_core.outlines.geometry.outline import label_of, word_or_background
from patchword_core.store.catalog.collections import folder_bytes, place_of
from patchword_core.store.catalog.words import word_choices
from patchword_core.vocabulary.renames import Renames
from patchword_core.vocabulary.spelling import word_key

if TYPE_CHECKING:
    from patchword_core.workflows.export.plan import ExportPlan


def with_classes(plan: "ExportPlan", views: Iterable[PhotoView]) -> tuple["ExportPlan", list[str]]:
    """The plan with its classes, and the photos that it then covers.

    A training script takes a photo to lack every class that is not outlined on it. So one is left
    out if it has such a word, or has no regions at all for its words, even suggested ones,
    unless the user finished it.
    """
    regions, missing, placed, worded = {}, {}, set[str](), set[str]()
    finished_for, is_covered_anyway = {}, {}
    for view in views:
        placed.update(view.shares, (one.word for one in view.objects))
        if not plan.covers(view):
            continue
        regions[view.file] = words = plan.words_shown(view)
        if not (view.finished or view.empty):
            if view.finished_words:
                finished_for[view.file] = view.finished_words
                as_open = replace(plan, unfinished=frozenset([view.file]))
                is_covered_anyway[view.file] = as_open.covers(view)
            accepted = {word_key(each.word) for each in view.words if each.state == "accepted"}
            missing[view.file] = accepted.difference(map(word_key, words))
            is_searched = view.finished_words or (plan.writer.only_objects and view.detected_words)
            if view.words and not is_searched:
                worded.add(view.file)
    if plan.labels is None:
        # Where only these photos' labels will be left, an earlier class that they lack is dead.
        earlier = _under_present_names(plan) if plan.others or plan.is_selection else ()
        known = set(map(word_key, set(earlier).union(*regions.values())))
    else:
        known = set(map(word_key, plan.labels))
    unplaced = frozenset(
        file
        for file, keys in missing.items()
        if keys & known or (file in worded and not regions[file] and plan.labels is None)
    )
    unfinished = frozenset(file for file, keys in finished_for.items() if not keys >= known)
    left_out = unplaced.union(file for file in unfinished if not is_covered_anyway[file])
    covered = [file for file in regions if file not in left_out]
    plan = replace(plan, unfinished=unfinished)
    classes = frozenset(word for file in covered for word in regions[file])
    return replace(plan, classes=classes, placed=frozenset(placed), unplaced=unplaced), covered


def with_counted_words(
    plan: "ExportPlan", views: Iterable[PhotoView]
) -> tuple["ExportPlan", list[str]]:
    """The plan with the words that can be counted as its classes, and the photos that it covers."""
    words, covered = set[str](), []
    for view in filter(plan.covers, views):
        words.update(plan.words_shown(view), () if plan.accepted_only else view.detected_words)
        covered.append(view.file)
    return replace(plan, classes=frozenset(words)), covered if words else []


def number_classes(plan: "ExportPlan") -> Labels:
    words = sorted(set(map(plan.library.spelling(), plan.classes)), key=word_key)
    fixed = (
        _without_unused(plan, _under_present_names(plan)) if plan.labels is None else plan.labels
    )
    # A line "background" means none of the words, unless the user has a word of that spelling.
    keys = set(map(word_key, words))
    labels = [label_of(each) if word_key(each) in keys else each for each in fixed]
    return Labels(words if plan.labels is None else (), fixed=labels)


def record_classes(plan: "ExportPlan") -> None:
    renames, placed = plan.library.renames(), set(map(word_key, plan.placed))
    earlier = {word_key(renames.name(word)) for word in _words_behind(plan).values()}
    names = filter(None, map(word_or_background, plan.numbers.words))
    words = {word_key(n): renames.word(n) for n in names if word_key(n) in placed | earlier}
    plan.library.stores.ledger.record_classes(words, plan.export)


def earlier_labels(plan: "ExportPlan") -> list[str]:
    """The labels that the destination numbers already. Once given, a number stays."""
    # Also a list that was edited or moved: the files beside it still go by its lines.
    path, read = plan.destination / plan.writer.labels_file, plan.writer.read_labels
    try:
        return read(path) if read and path.is_file() else []
    except UnreadableFile as error:
        raise PatchwordError(f"The numbers in {path} cannot be kept. {error}") from error


def _words_behind(plan: "ExportPlan") -> dict[str, str]:
    rows = plan.library.stores.ledger.classes(plan.destination)
    return {name: word for folder, name, word in rows if folder == plan.library.folder}


def _under_present_names(plan: "ExportPlan") -> list[str]:
    """The earlier labels under their present names. Of merged ones, one takes the name."""
    labels, renames, behind = earlier_labels(plan), plan.library.renames(), _words_behind(plan)
    theirs, names = _names_in_other_folders(plan), []
    for label in labels:
        word = word_or_background(label) or label
        name = renames.name(behind.get(word_key(word)) or renames.word(word))
        is_disputed = theirs[word_key(word)] - {word_key(name)}
        names.append(label if is_disputed or name == word else label_of(name))
    taken = {word_key(label) for label, name in zip(labels, names, strict=True) if label == name}
    for at, (label, name) in enumerate(zip(labels, names, strict=True)):
        if word_key(name) in taken:
            names[at] = label
        taken.add(word_key(name))
    return names


def _names_in_other_folders(plan: "ExportPlan") -> defaultdict[str, set[str]]:
    """For each class, the keys of what the data set's other folders call it now."""
    stores, names = plan.library.stores, defaultdict[str, set[str]](set)
    rows = stores.ledger.classes(plan.destination) if plan.others else ()
    with stores.catalog.reading() as db:
        for folder, label, word in rows:
            # A folder that has moved has no place under its old path.
            if folder != plan.library.folder and (place := place_of(db, folder_bytes(folder))):
                names[label].add(word_key(Renames.of(word_choices(db, place)).name(word)))
    return names


def _without_unused(plan: "ExportPlan", labels: list[str]) -> list[str]:
    """The labels, less the names that no region has, which may be private. Their lines stay."""
    placed = {word_key(each) for word in plan.placed for each in (word, label_of(word))}
    is_whole = not (plan.is_selection or plan.others or plan.problems)
    if placed.issuperset(map(word_key, labels)) or not is_whole or plan.library.contents.problems:
        return labels
    left = _numbers_left(plan)
    return [
        label if word_key(label) in placed or number in left else f"unused {number}"
        for number, label in enumerate(labels, 0 if plan.writer.has_part_folders else 1)
    ]


def _numbers_left(plan: "ExportPlan") -> set[int]:
    """The class numbers in the label files that this export will neither replace nor remove."""
    readable = [view.file for view in plan.library.views(plan.files) if not view.problem]
    if not (numbers_in := plan.writer.numbers_in):
        # One file keeps the entries of the photos that cannot be read.
        return set(range(len(earlier_labels(plan)) + 1) if len(readable) < plan.photos else ())
    ledger = plan.library.stores.ledger
    ours = {path for file in readable for path in plan.possible_paths(file)}
    left = set[int]()
    for path in plan.destination.rglob(f"*{Path(plan.writer.photo_file).suffix}"):
        is_going = path in ours and ledger.knows(path, file_digest(path))
        if not (is_going or path.is_relative_to(plan.image_folder)):
            with suppress(UnreadableFile):
                left |= numbers_in(path)
    return left
