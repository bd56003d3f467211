"""Which of a photo's keywords Patchword itself wrote. Those are not a caption."""

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from patchword_core.catalog import photos
from patchword_core.catalog.database import chunks
from patchword_core.catalog.keyword_journal import KeywordJournal
from patchword_core.catalog.schema import Catalog
from patchword_core.errors import UnreadableFile
from patchword_core.files.captions.embedded import embedded_keywords
from patchword_core.progress import Progress
from patchword_core.words import word_key
from patchword_core.workflows.identity import Recogniser


@dataclass(frozen=True)
class Written:
    """Word keys: all that were written, and those that were only suggestions at the time."""

    words: set[str] = field(default_factory=set)
    guesses: set[str] = field(default_factory=set)


def read_written(folder: Path, files: Sequence[str], progress: Progress) -> dict[str, Written]:
    """By path, or by picture where the file that was written to is no longer at its path."""
    root = f"{folder.resolve().as_posix().rstrip('/')}/"
    here = set(files)
    found: dict[str, Written] = defaultdict(Written)
    moved: dict[str, Written] = defaultdict(Written)
    with closing(KeywordJournal()) as journal:
        for path, picture, words, guesses in journal.written():
            if path.startswith(root) and path.removeprefix(root) in here:
                written = found[path.removeprefix(root)]
            elif picture and not os.path.lexists(path):
                written = moved[picture]
            else:
                continue
            written.words.update(map(word_key, words))
            written.guesses.update(map(word_key, guesses))
    for file, picture in pictures_of(folder, files if moved else (), progress).items():
        # A copy that was made before the write has the picture, but none of the keywords.
        if picture in moved and _may_hold_keywords(folder / file):
            found[file].words.update(moved[picture].words)
            found[file].guesses.update(moved[picture].guesses)
    return dict(found)


def pictures_of(folder: Path, files: Sequence[str], progress: Progress) -> dict[str, str]:
    """For the files that the catalog knows, a name that outlives renames and metadata edits."""
    catalog, pictures = Catalog(), {}
    recogniser = Recogniser(catalog, folder)
    for some in chunks(files):
        known = recogniser.known(some, progress)
        with catalog.reading() as db:
            for file, photo in zip(some, known, strict=True):
                if photo:
                    pictures[file] = photos.digest_of(db, photo)
    return pictures


def _may_hold_keywords(photo: Path) -> bool:
    if photo.with_suffix(".xmp").exists() or photo.with_name(f"{photo.name}.xmp").exists():
        return True
    with suppress(UnreadableFile):
        return bool(embedded_keywords(photo).words())
    return False
