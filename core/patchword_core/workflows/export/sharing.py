"""Several folders in one data set: their photos of one name, and the classes that each brings."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from patchword_core.files import FileInUse, folded, is_same_file, is_there
from patchword_core.formats.yolo import FOLDER_MARK
from patchword_core.library import open_library
from patchword_core.progress import Progress
from patchword_core.store.export_ledger import Source
from patchword_core.vocabulary.spelling import word_key
from patchword_core.workflows.export.layout import Layout
from patchword_core.workflows.export.request import Request


class Others(NamedTuple):
    """The destination's files from other folders: those that stay, and by photo those that go."""

    paths: frozenset[Path] = frozenset()
    outdated: Sequence[Sequence[Path]] = ()


def apart_from_others(layout: Layout) -> tuple[Layout, Others]:
    """The layout, with the folder's name before each photo whose own is another folder's."""
    request = layout.request
    library, ledger = request.library, request.ledger
    is_table = request.is_one_file and not request.info.is_data_set
    if is_table or is_same_file(request.destination, library.folder):
        return layout, Others()
    sources = ledger.sources(request.destination, library.folder)
    if request.is_one_file and request.has_images:
        sources |= ledger.sources(request.image_folder, library.folder)
    if not sources:
        return layout, Others()
    # These are no one photo's.
    for path in filter(None, (request.labels_path, *request.split_paths.values())):
        sources.pop(path, None)
    there = {folded(str(path)): path for path in sources if _exists(request, path)}
    ours = {folded(name) for name in ledger.written_by(request.export)}
    digests, prefixes, taken_over = library.digests(request.files), {}, set[Path]()
    layouts = _prefixed(layout, len({source.folder for source in sources.values()}))
    for file in request.files:
        free: list[str] = []
        for prefix, its in layouts.items():
            names = {folded(str(path)) for path in (its.path_for(file), *its.possible_paths(file))}
            theirs = {there[name]: sources[there[name]] for name in names if name in there}
            if theirs and _is_same_photo(request, digests.get(file, ""), theirs):
                taken_over.update(theirs)
                free.insert(0, prefix)
            elif not theirs:
                free.insert(len(free) if ours.isdisjoint(names) else 0, prefix)
        prefixes[file] = free[0]
    return replace(layout, prefixes=prefixes), Others(frozenset(there.values()) - taken_over)


def without_outdated(request: Request, others: Others, new_classes: Sequence[str]) -> Others:
    """The others, less the photos that have the word of a new class.

    They have no region of it, and so would teach that it is not there.
    """
    sources = request.ledger.sources(request.destination, request.library.folder)
    by_folder, outdated = defaultdict[Path, dict[str, list[Path]]](dict), []
    for path, source in sources.items() if new_classes else ():
        if path in others.paths and source.photo and source.folder.is_dir():
            by_folder[source.folder].setdefault(source.photo, []).append(path)
    for folder, files in by_folder.items():
        for digest in _with_word(request, folder, set(map(word_key, new_classes))) & files.keys():
            # Labels that someone has corrected, or is correcting, are theirs.
            with suppress(FileInUse):
                if request.is_one_file or all(map(request.is_as_exported, files[digest])):
                    outdated.append(files[digest])
    return Others(others.paths.difference(*outdated), outdated)


def _with_word(request: Request, folder: Path, keys: set[str]) -> set[str]:
    """The digests of a folder's unfinished photos that have one of some words."""
    library = open_library(request.library.stores, folder)
    files = [
        view.file
        for view in library.brief_views(library.files, Progress())
        if not view.finished
        and any(one.state == "accepted" and word_key(one.word) in keys for one in view.words)
    ]
    return set(library.digests(files).values())


def _exists(request: Request, path: Path) -> bool:
    is_entry = request.is_one_file and path.is_relative_to(request.destination)
    return is_there(request.destination if is_entry else path)


def _prefixed(layout: Layout, others: int) -> dict[str, Layout]:
    """The layout under no prefix, and under one more prefix than there are other folders."""
    library, chosen = layout.request.library, layout.request.files
    layouts, name = {"": layout}, library.folder.name.lstrip(".") or "photos"
    files = [folded(file) for file in library.files]
    numbered = (f"{name}-{number}" if number > 1 else name for number in count(1))
    while len(layouts) < others + 2:
        prefix = next(numbered)
        starts = folded(f"{prefix}/"), folded(prefix + FOLDER_MARK)
        if not any(file.startswith(starts) for file in files):
            layouts[f"{prefix}/"] = replace(layout, prefixes=dict.fromkeys(chosen, f"{prefix}/"))
    return layouts


def _is_same_photo(request: Request, digest: str, theirs: Mapping[Path, Source]) -> bool:
    """Whether the files are this very photo's, as when its folder has been moved."""
    # Release 0.2.0 noted no photo, but its copies have their photos' digests.
    knows = request.ledger.knows
    return any(its.photo == digest or knows(path, digest) for path, its in theirs.items())
