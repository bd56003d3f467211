"""Several folders in one data set: their photos of one name, and the classes that each brings."""

import os
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path

from patchword_core.files import file_digest, folded, is_same_file
from patchword_core.formats.yolo import FOLDER_MARK
from patchword_core.library import open_library
from patchword_core.options import FORMATS
from patchword_core.store.export_ledger import Source
from patchword_core.vocabulary.spelling import word_key
from patchword_core.workflows.export.classes import earlier_labels
from patchword_core.workflows.export.plan import ExportPlan


def apart_from_others(plan: ExportPlan) -> ExportPlan:
    """The plan, with the folder's name before each photo whose own is another folder's."""
    library, ledger = plan.library, plan.library.stores.ledger
    is_table = plan.is_one_file and not FORMATS[plan.format].is_data_set
    if is_table or is_same_file(plan.destination, library.folder):
        return plan
    sources = ledger.sources(plan.destination, library.folder)
    if plan.is_one_file and plan.has_images:
        sources |= ledger.sources(plan.image_folder, library.folder)
    if not sources:
        return plan
    # These are no one photo's.
    for path in filter(None, (plan.labels_path, *plan.split_paths.values())):
        sources.pop(path, None)
    there = {folded(str(path)): path for path in sources if _exists(plan, path)}
    ours = {folded(name) for name in ledger.written_by(plan.export)}
    digests, prefixes, taken_over = library.digests(plan.files), {}, set[Path]()
    layouts = _layouts(plan, len({source.folder for source in sources.values()}))
    for file in plan.files:
        free: list[str] = []
        for prefix, layout in layouts.items():
            paths = {layout.path_for(file), *layout.possible_paths(file)}
            names = {folded(str(path)) for path in paths}
            theirs = {there[name]: sources[there[name]] for name in names if name in there}
            if theirs and _is_same_photo(plan, digests.get(file, ""), theirs):
                taken_over.update(theirs)
                free.insert(0, prefix)
            elif not theirs:
                free.insert(len(free) if ours.isdisjoint(names) else 0, prefix)
        prefixes[file] = free[0]
    return replace(plan, prefixes=prefixes, others=frozenset(there.values()) - taken_over)


def without_outdated(plan: ExportPlan) -> ExportPlan:
    """The plan, less the other folders' photos that have a word which it makes a class.

    They have no region of it, and so would teach that it is not there.
    """
    is_shared = plan.others and FORMATS[plan.format].numbers_words
    if not (new := plan.numbers.words[len(earlier_labels(plan)) :] if is_shared else ()):
        return plan
    stores, by_folder = plan.library.stores, defaultdict[Path, dict[str, list[Path]]](dict)
    for path, source in stores.ledger.sources(plan.destination, plan.library.folder).items():
        if path in plan.others and source.photo and source.folder.is_dir():
            by_folder[source.folder].setdefault(source.photo, []).append(path)
    outdated = [
        paths
        for folder, files in by_folder.items()
        for digest in _with_word(plan, folder, set(map(word_key, new)))
        # Labels that someone has corrected are theirs.
        if (paths := files.get(digest))
        and (plan.is_one_file or all(stores.ledger.knows(p, file_digest(p)) for p in paths))
    ]
    return replace(plan, outdated=outdated, others=plan.others.difference(*outdated))


def _with_word(plan: ExportPlan, folder: Path, keys: set[str]) -> set[str]:
    """The digests of a folder's unfinished photos that have one of some words."""
    library = open_library(plan.library.stores, folder)
    files = [
        view.file
        for view in library.views(library.files)
        if not view.finished
        and any(one.state == "accepted" and word_key(one.word) in keys for one in view.words)
    ]
    return set(library.digests(files).values())


def _exists(plan: ExportPlan, path: Path) -> bool:
    is_entry = plan.is_one_file and path.is_relative_to(plan.destination)
    return os.path.lexists(plan.destination if is_entry else path)


def _layouts(plan: ExportPlan, others: int) -> dict[str, ExportPlan]:
    """The plan under no prefix, and under one more prefix than there are other folders."""
    layouts, name = {"": plan}, plan.library.folder.name.lstrip(".") or "photos"
    files = [folded(file) for file in plan.library.files]
    numbered = (f"{name}-{number}" if number > 1 else name for number in count(1))
    while len(layouts) < others + 2:
        prefix = next(numbered)
        starts = folded(f"{prefix}/"), folded(prefix + FOLDER_MARK)
        if not any(file.startswith(starts) for file in files):
            layouts[f"{prefix}/"] = replace(plan, prefixes=dict.fromkeys(plan.files, f"{prefix}/"))
    return layouts


def _is_same_photo(plan: ExportPlan, digest: str, theirs: Mapping[Path, Source]) -> bool:
    """Whether the files are this very photo's, as when its folder has been moved."""
    # Release 0.2.0 noted no photo, but its copies have their photos' digests.
    ledger = plan.library.stores.ledger
    return any(its.photo == digest or ledger.knows(path, digest) for path, its in theirs.items())
