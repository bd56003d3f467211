"""Whether saving may replace a file: only if none of the work in it would be lost."""

import os
from pathlib import Path

from patchword_core.errors import Cancelled, PatchwordError
from patchword_core.files import file_digest
from patchword_core.library import Library
from patchword_core.phrasing import counted, listed, some
from patchword_core.places import WORK_SUFFIX
from patchword_core.progress import Progress
from patchword_core.remedies import Remedy
from patchword_core.store.catalog.collections import work_file_history
from patchword_core.store.catalog.decisions import is_reviewed
from patchword_core.store.catalog.photos import files_at
from patchword_core.workflows.work.finding import locate_photos
from patchword_core.workflows.work.loading import load_work
from patchword_core.workflows.work.work_file import is_work, read_work


class WouldLoseWork(PatchwordError):
    """The file that is to be replaced holds work which the folder lacks."""


def check_replaceable(library: Library, path: Path, overwrite: bool, progress: Progress) -> None:
    if not (path.exists() and path.stat().st_size):
        return
    if not is_work(path) and not (overwrite and path.suffix == WORK_SUFFIX):
        raise PatchwordError(f"{path} exists and is not a work file; choose another name.")
    if overwrite:
        return
    with library.stores.catalog.reading() as db:
        history = work_file_history(db, library.place(db).collection, file_digest(path))
    try:
        if history == "saved":
            lacking = _out_of_reach(library, path, progress)
        else:
            lacking = _not_loaded(library, path, progress, was_loaded=history == "loaded")
    except Cancelled:
        raise
    except PatchwordError as error:
        raise WouldLoseWork(error, " To replace it, ", Remedy.REPLACE_WORK, ".") from error
    if lacking:
        raise WouldLoseWork(
            f"{path} holds what this folder lacks: {listed(lacking)}. Choose another name. To "
            "replace it and lose that, ",
            Remedy.REPLACE_WORK,
            ".",
        )


def _out_of_reach(library: Library, path: Path, progress: Progress) -> list[str]:
    """Phrases for what the folder's own file has, and the folder cannot reach now."""
    work = read_work(path)
    found = locate_photos(library, work.photos, progress)
    elsewhere = [work.photos[at].file for at in found if found[at] != work.photos[at].file]
    with library.stores.catalog.reading() as db:
        records = files_at(db, library.place(db), list(map(os.fsencode, elsewhere)))
        # A photo that was renamed has taken its record along. So these were found only as copies.
        missing = [
            file
            for file, one in zip(elsewhere, records, strict=True)
            if one and one.missing and is_reviewed(db, one.photo)
        ]
    missing += [one.file for at, one in enumerate(work.photos) if at not in found]
    has_lost_model = work.has_model and not library.read_settings().model_file
    return ["a model"] * has_lost_model + _about_missing(missing)


def _not_loaded(library: Library, path: Path, progress: Progress, *, was_loaded: bool) -> list[str]:
    """Phrases for what loading the file would bring. What was changed since a load is no loss."""
    loaded = load_work(library, path, dry_run=True, any_folder=True, progress=progress)
    parts = [loaded.contents] * bool(loaded)
    if loaded.conflicts and not was_loaded:
        parts.append(f"the other side of {counted(len(loaded.conflicts), 'conflict')}")
    return parts + _about_missing(list(loaded.missing))


def _about_missing(files: list[str]) -> list[str]:
    return [f"the work on {some(files)}, not found here"] if files else []
