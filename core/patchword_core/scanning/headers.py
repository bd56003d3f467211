"""Each photo's caption, size and capture time. A scan is kept for as long as no file changes."""

import hashlib
import os
import sys
from pathlib import Path
from typing import NamedTuple

from patchword_core.catalog.stores import Stores
from patchword_core.files.captions.options import CaptionOptions
from patchword_core.files.class_lists import class_lists_above
from patchword_core.files.folders import list_folder
from patchword_core.progress import Progress
from patchword_core.scanning.file_cache import file_stamp, reader_version
from patchword_core.scanning.written_words import FileKeyword, WrittenWords, read_written_words


class Header(NamedTuple):
    """What is known of a photo without decoding it."""

    caption: tuple[str, ...] = ()
    size: tuple[int, int] | None = None
    problem: str | None = None
    captured: float | None = None
    # Its caption says that it shows nothing.
    empty: bool = False
    keywords: tuple[FileKeyword, ...] = ()
    # The files that hold its shapes: within the folder, or else in full.
    shape_files: tuple[str, ...] = ()


def read_headers(
    stores: Stores, folder: Path, options: CaptionOptions | None, progress: Progress
) -> dict[str, Header]:
    progress.stage("Looking for captions")
    key = _state_of(folder, options, progress)
    rows = stores.cache.rows(key)
    if rows is None:
        from patchword_core.scanning.scan import scan_folder

        scan = scan_folder(stores, folder, options, progress, check_pixels=False, only_changed=True)
        empty = set(scan.empty)
        rows = [
            (
                p.file,
                p.by_source,
                scan.marks.get(p.file),
                p.width,
                p.height,
                p.problem,
                p.captured,
                p.file in empty,
                [_within(folder, each.path) for each in scan.shapes.get(p.file, ())],
            )
            for p in scan.photos
        ]
        stores.cache.put_rows(key, rows)
    # Suggestions that were written out, as keywords or in an export, are still nobody's word.
    captions = {file: found for file, found, *_ in rows if found}
    marks = {file: items for file, _, items, *_ in rows if items}
    written = read_written_words(stores, folder, captions, marks, progress)
    headers, unwritten = {}, WrittenWords()
    # Thousands of photos share each keyword.
    shared: dict[FileKeyword, FileKeyword] = {}
    for file, found, _, width, height, problem, captured, is_empty, shapes in rows:
        its = written.get(file, unwritten)
        own = tuple(map(sys.intern, its.without_guesses(found)))
        keywords = tuple(shared.setdefault(one, one) for one in its.keywords(found))
        size = (width, height) if width and height else None
        headers[file] = Header(own, size, problem, captured, is_empty, keywords, tuple(shapes))
    return headers


def _within(folder: Path, path: Path) -> str:
    return os.fspath(path.relative_to(folder) if path.is_relative_to(folder) else path.absolute())


def _state_of(folder: Path, options: CaptionOptions | None, progress: Progress) -> str:
    """A digest of all that a scan's result depends on."""
    state = hashlib.sha256(ascii((reader_version(), options)).encode())
    listing = list_folder(folder, progress)
    named = _named_files(folder, options.file) if options and options.file else []
    named += map(os.fspath, class_lists_above(folder))
    root = os.fspath(folder)
    for file in listing.photos + listing.others + named:
        progress.checkpoint()
        stamp = file_stamp(os.path.join(root, file))  # noqa: PTH118 - a Path costs more
        state.update(ascii((file, stamp)).encode())
    return state.hexdigest()


def _named_files(folder: Path, typed: str) -> list[str]:
    """The caption file, or the folder of them, that the user pointed to."""
    places = (Path(typed).expanduser().absolute(), folder / typed)
    return [os.fspath(path) for place in places for path in (place, *sorted(place.rglob("*")))]
