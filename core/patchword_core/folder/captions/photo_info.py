"""Each photo's caption, size and capture time. A scan is kept for as long as no file changes."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

from patchword_core.folder.captions.written_words import (
    FileKeyword,
    WrittenWords,
    read_written_words,
)
from patchword_core.options import CaptionOptions
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores


class PhotoInfo(NamedTuple):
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


def read_photo_info(
    stores: Stores, folder: Path, options: CaptionOptions | None, progress: Progress, key: str
) -> tuple[dict[str, PhotoInfo], list[str]]:
    """Also returns the keys of the keywords that stand for another word, by their marks.

    `key` is the digest of the folder's state.
    """
    rows = stores.cache.rows(key)
    if rows is None:
        from patchword_core.folder.captions.scan import scan_folder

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
        headers[file] = PhotoInfo(own, size, problem, captured, is_empty, keywords, tuple(shapes))
    return headers, sorted({key for its in written.values() for key in its.marked_as_renamed})


def _within(folder: Path, path: Path) -> str:
    return os.fspath(path.relative_to(folder) if path.is_relative_to(folder) else path.absolute())
