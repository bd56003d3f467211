"""Clearing the predictions of photos that have been deleted. Decisions are always kept."""

import os
from pathlib import Path

from patchword_core.folder.recogniser import Recogniser
from patchword_core.library import Library
from patchword_core.progress import Progress
from patchword_core.store.catalog import photos, results
from patchword_core.store.stores import Stores


def forget_deleted(stores: Stores, folder: Path, progress: Progress | None = None) -> int:
    """For the photos that lay in the folder, which may itself be gone. Returns their number.

    A photo that is still wherever else it has been seen keeps its prediction.
    """
    progress = progress or Progress()
    present = set(Library(stores, folder).recognise(progress)) if folder.is_dir() else set()
    with stores.catalog.reading() as db:
        seen = photos.photos_under(db, Recogniser(stores.catalog, folder).prefix)
        absent = list(seen - present)
        gone = set(results.shortlists(db, absent))
        for record in photos.files_of(db, list(gone)):
            progress.checkpoint()
            if record.photo and os.path.lexists(record.path):
                gone.discard(record.photo)
    with stores.catalog.writing() as db:
        results.forget(db, sorted(gone))
    return len(gone)
