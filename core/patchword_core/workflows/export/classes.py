"""A data set's classes: which words they are, and the numbers that they keep."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.files import FileInUse, is_file, matching, patiently
from patchword_core.formats.masks import Labels
from patchword_core.library import PhotoView
from patchword_core.outlines.geometry.outline import label_of, word_or_background
from patchword_core.store.catalog.collections import folder_bytes, place_of
from patchword_core.store.catalog.words import word_choices
from patchword_core.vocabulary.renames import Renames
from patchword_core.vocabulary.spelling import word_key
from patchword_core.workflows.export.coverage import Coverage
from patchword_core.workflows.export.request import Request

if TYPE_CHECKING:
    from patchword_core.workflows.export.plan import ExportPlan

# The files that an export covers, each with its words.
Covered = dict[str, tuple[str, ...]]


class Classes(NamedTuple):
    """The `words` of the regions that are exported, and those that are `placed` in any photo."""

    words: frozenset[str] = frozenset()
    placed: frozenset[str] = frozenset()

    def spelled(self, request: Request) -> list[str]:
        return sorted(set(map(request.library.spelling(), self.words)), key=word_key)


def find_classes(
    coverage: Coverage, views: Iterable[PhotoView], is_shared: bool
) -> tuple[Classes, Coverage, Covered]:
    """The classes, and the photos that are covered once those are known.

    A training script takes a photo to lack every class that is not outlined on it. So one is left
    out if it has such a word, or has no regions at all for its words, even suggested ones,
    unless the user finished it.
    """
    request, covered, regions, placed = coverage.request, Covered(), {}, set[str]()
    missing, unplaced, finished_for, is_covered_anyway = {}, set[str](), {}, {}
    for view in views:
        placed.update(filter(None, view.names), (one.word for one in view.objects))
        if not coverage.covers(view):
            continue
        covered[view.file] = tuple([each.word for each in view.words])
        regions[view.file] = words = tuple(coverage.words_shown(view))
        if view.finished or view.empty:
            continue
        if view.finished_words:
            finished_for[view.file] = view.finished_words
            as_open = replace(coverage, unfinished=frozenset([view.file]))
            is_covered_anyway[view.file] = as_open.covers(view)
        if accepted := {word_key(each.word) for each in view.words if each.state == "accepted"}:
            missing[view.file] = accepted.difference(map(word_key, words))
        is_searched = view.finished_words or (request.writer.only_objects and view.detected_words)
        if view.words and not (words or is_searched) and request.labels is None:
            unplaced.add(view.file)
    if request.labels is None:
        # Where only these photos' labels will be left, an earlier class that they lack is dead.
        is_part = is_shared or request.is_selection
        earlier = _under_present_names(request, is_shared) if is_part else ()
        known = set(map(word_key, set(earlier).union(*regions.values())))
    else:
        known = set(map(word_key, request.labels))
    unplaced.update(file for file, keys in missing.items() if keys & known)
    unfinished = frozenset(file for file, keys in finished_for.items() if not keys >= known)
    for file in unplaced.union(file for file in unfinished if not is_covered_anyway[file]):
        del covered[file]
    classes = Classes(frozenset().union(*map(regions.__getitem__, covered)), frozenset(placed))
    return classes, replace(coverage, unplaced=frozenset(unplaced), unfinished=unfinished), covered


def counted_words(coverage: Coverage, views: Iterable[PhotoView]) -> Iterator[str]:
    """The words that can be counted in some photo."""
    for view in filter(coverage.covers, views):
        yield from (*coverage.words_shown(view), *coverage.stated.get(view.file, ()))
        yield from () if coverage.request.accepted_only else view.detected_words


def number_classes(plan: "ExportPlan") -> Labels:
    request, words = plan.request, plan.classes.spelled(plan.request)
    fixed: Sequence[str] | None = request.labels
    if fixed is None:
        fixed = _without_unused(plan, _under_present_names(request, bool(plan.others.paths)))
    # A line "background" means none of the words, unless the user has a word of that spelling.
    keys = set(map(word_key, words))
    labels = [label_of(each) if word_key(each) in keys else each for each in fixed]
    return Labels(words if request.labels is None else (), fixed=labels)


def record_classes(plan: "ExportPlan") -> None:
    request, placed = plan.request, set(map(word_key, plan.classes.placed))
    renames = request.library.renames()
    placed.update(word_key(renames.name(word)) for word in _words_behind(request).values())
    names = filter(None, map(word_or_background, plan.numbers.words))
    words = {word_key(name): renames.word(name) for name in names if word_key(name) in placed}
    request.ledger.record_classes(words, request.export)


def earlier_labels(request: Request) -> list[str]:
    """The labels that the destination numbers already. Once given, a number stays."""
    # Also a list that was edited or moved: the files beside it still go by its lines.
    path, read = request.destination / request.writer.labels_file, request.writer.read_labels
    try:
        return patiently(lambda: read(path), path) if read and is_file(path) else []
    except UnreadableFile as error:
        raise PatchwordError(f"The numbers in {path} cannot be kept. {error}") from error


def _words_behind(request: Request) -> dict[str, str]:
    rows = request.ledger.classes(request.destination)
    return {name: word for folder, name, word in rows if folder == request.library.folder}


def _under_present_names(request: Request, is_shared: bool) -> list[str]:
    """The earlier labels under their present names. Of merged ones, one takes the name."""
    labels, renames = earlier_labels(request), request.library.renames()
    behind, names = _words_behind(request), []
    theirs = _names_in_other_folders(request) if is_shared else defaultdict(set)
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


def _names_in_other_folders(request: Request) -> defaultdict[str, set[str]]:
    """For each class, the keys of what the data set's other folders call it now."""
    library, names = request.library, defaultdict[str, set[str]](set)
    with library.stores.catalog.reading() as db:
        for folder, label, word in request.ledger.classes(request.destination):
            # A folder that has moved has no place under its old path.
            if folder != library.folder and (place := place_of(db, folder_bytes(folder))):
                names[label].add(word_key(Renames.of(word_choices(db, place)).name(word)))
    return names


def _without_unused(plan: "ExportPlan", labels: list[str]) -> list[str]:
    """The labels, less the names that no region has, which may be private. Their lines stay."""
    request = plan.request
    placed = {word_key(each) for word in plan.classes.placed for each in (word, label_of(word))}
    is_cut_short = plan.coverage.problems or request.out_of_reach or plan.locked
    is_part = request.is_selection or plan.others.paths or is_cut_short
    if is_part or placed.issuperset(map(word_key, labels)):
        return labels
    left = _numbers_left(plan)
    return [
        label if word_key(label) in placed or number in left else f"unused {number}"
        for number, label in enumerate(labels, 0 if request.writer.has_part_folders else 1)
    ]


def _numbers_left(plan: "ExportPlan") -> set[int]:
    """The class numbers in the label files that this export will neither replace nor remove."""
    request, left = plan.request, set[int]()
    unreadable = {each.file for each in request.library.problems()}
    if not (numbers_in := request.writer.numbers_in):
        # One file keeps the entries of the photos that cannot be read.
        return set(range(len(earlier_labels(request)) + 1) if unreadable else ())
    readable = set(request.files) - unreadable
    ours = {path for file in readable for path in plan.layout.possible_paths(file)}
    for path in matching(request.destination, f"**/*{Path(request.writer.photo_file).suffix}"):
        with suppress(UnreadableFile, FileInUse):
            is_going = path in ours and request.is_as_exported(path)
            if not (is_going or path.is_relative_to(request.image_folder)):
                left |= numbers_in(path)
    return left
