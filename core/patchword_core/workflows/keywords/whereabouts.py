"""Finding the files that a write changed, after they have been renamed or moved."""

from collections import defaultdict
from functools import cached_property
from itertools import islice
from pathlib import Path

from patchword_core.catalog.keyword_journal import JournalEntry, KeywordJournal
from patchword_core.digests import file_digest
from patchword_core.files.captions.beside import read_sidecar
from patchword_core.files.companions import match_sidecars
from patchword_core.files.folders import FolderContents, list_folder
from patchword_core.files.photo_metadata import PhotoMetadata
from patchword_core.photos.recogniser import Recogniser
from patchword_core.progress import Progress

# A write that was killed never reached its last file, so a moved folder is known by its first few.
_FILES_COMPARED = 20


def last_write(journal: KeywordJournal, folder: Path) -> int | None:
    """This folder's, even if it was made when the folder had another name."""
    for write, place in journal.writes():
        if not journal.size(write):
            continue
        if place.is_dir():
            if place.samefile(folder):
                return write
        elif any(
            is_as_written(entry, folder / entry.target)
            for entry in islice(journal.entries(write), _FILES_COMPARED)
        ):
            return write
    return None


def is_as_written(entry: JournalEntry, path: Path) -> bool:
    return path.is_file() and file_digest(path) == entry.digest


class Whereabouts:
    """Where the files of one write are now. The folder is listed only if need be."""

    def __init__(
        self, journal: KeywordJournal, write: int, recogniser: Recogniser, progress: Progress
    ) -> None:
        self._folder, self._recogniser, self._progress = recogniser.folder, recogniser, progress
        # A copy of a photo that the same write changed has an entry of its own.
        self._claimed = {
            (file, digest)
            for entry in journal.entries(write)
            for file, digest in entry.photos.items()
        }

    def of(self, entry: JournalEntry) -> tuple[str, str] | None:
        """The photo and the changed file, by their present names; None if they cannot be found."""
        digest = entry.photos.get(entry.file, "")
        is_there = (self._folder / entry.file).is_file()
        now = self._recogniser.digests([entry.file], self._progress).get(entry.file, "")
        if is_there and now == digest:
            return self._in_place(entry)
        found = [
            (photo, target)
            for photo in self._files_by_digest.get(digest, ())
            if (photo, digest) not in self._claimed
            for target in self._targets(entry, photo)
        ]
        # Among copies of the photo, only the bytes tell which one was written to.
        exact = [pair for pair in found if is_as_written(entry, self._folder / pair[1])]
        if exact or len(found) == 1:
            return (exact or found)[0]
        # The photo was edited where it lies, or has left its sidecar behind.
        stayed = now not in self._ours if is_there else (self._folder / entry.target).is_file()
        return self._in_place(entry) if stayed else None

    def keywords_of(self, photo: str) -> list[str]:
        """All that are in a photo and its sidecars now."""
        paths = [self._folder / name for name in self._sidecars.get(photo, ())]
        words = [word for path in paths if path.exists() for word in read_sidecar(path).words()]
        return words + PhotoMetadata(self._folder / photo).words()

    def _in_place(self, entry: JournalEntry) -> tuple[str, str]:
        """A sidecar may have been given the other style of name."""
        if not (self._folder / entry.target).exists():
            for target in self._targets(entry, entry.file):
                if is_as_written(entry, self._folder / target):
                    return entry.file, target
        return entry.file, entry.target

    def _targets(self, entry: JournalEntry, photo: str) -> list[str]:
        return [photo] if entry.embedded else self._sidecars.get(photo, [])

    @cached_property
    def _ours(self) -> set[str]:
        return {digest for _, digest in self._claimed if digest}

    @cached_property
    def _listing(self) -> FolderContents:
        return list_folder(self._folder, self._progress)

    @cached_property
    def _sidecars(self) -> dict[str, list[str]]:
        return match_sidecars(self._listing).of

    @cached_property
    def _files_by_digest(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        for file, digest in self._recogniser.digests(self._listing.photos, self._progress).items():
            files[digest].append(file)
        return files
