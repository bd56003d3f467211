"""The words that photos carry already. A scan is kept for as long as no file changes."""

import hashlib
import json
import os
import sys
import zlib
from contextlib import suppress
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from patchword_core.catalog.database import chunks
from patchword_core.errors import PatchwordError
from patchword_core.files.folders import list_folder
from patchword_core.progress import Progress
from patchword_core.workflows.cache import open_cache
from patchword_core.workflows.caption_options import CaptionOptions
from patchword_core.workflows.library.words import key_of
from patchword_core.workflows.written import read_written


class Carried(NamedTuple):
    words: tuple[str, ...] = ()
    size: tuple[int, int] | None = None
    problem: str | None = None


def read_carried(
    folder: Path, options: CaptionOptions | None, progress: Progress
) -> dict[str, Carried]:
    progress.stage("Looking for captions")
    key = _state_of(folder, options, progress)
    rows = None
    with suppress(PatchwordError, zlib.error):
        if cached := open_cache().get("captions", key):
            rows = json.loads(zlib.decompress(cached))
    if rows is None:
        from patchword_core.workflows.scan import scan_folder

        scan = scan_folder(folder, options, progress, check_pixels=False)
        rows = [(p.file, p.words, p.width, p.height, p.problem) for p in scan.photos]
        with suppress(PatchwordError):
            open_cache().put("captions", key, zlib.compress(json.dumps(rows).encode(), level=1))
    # Suggestions that were written out, as keywords or in an export, are still nobody's word.
    written = read_written(folder, [file for file, words, *_ in rows if words], progress)
    carried = {}
    for file, words, width, height, problem in rows:
        guessed = written[file].guesses if file in written else ()
        own = tuple(sys.intern(word) for word in words if key_of(word) not in guessed)
        carried[file] = Carried(own, (width, height) if width and height else None, problem)
    return carried


def _state_of(folder: Path, options: CaptionOptions | None, progress: Progress) -> str:
    """A digest of all that a scan's result depends on."""
    extras = [find_spec(name) is not None for name in ("pillow_heif", "rawpy")]
    state = hashlib.sha256(ascii((version("patchword"), extras, options)).encode())
    listing = list_folder(folder)
    named = _named_files(folder, options.file) if options and options.file else []
    root = os.fspath(folder)
    for files in chunks(listing.photos + listing.others + named):
        progress.checkpoint()
        for file in files:
            with suppress(OSError):
                status = os.stat(os.path.join(root, file))  # noqa: PTH116, PTH118 - for speed
                stamp = (file, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
                state.update(ascii(stamp).encode())
    return state.hexdigest()


def _named_files(folder: Path, typed: str) -> list[str]:
    """The caption file, or the folder of them, that the user pointed to."""
    places = (Path(typed).expanduser().absolute(), folder / typed)
    return [os.fspath(path) for place in places for path in (place, *sorted(place.rglob("*")))]
