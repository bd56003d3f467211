"""Finding the files that a write changed, after they have been renamed or moved."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

from patchword_core.digests import file_digest
from patchword_core.folder.companions import match_sidecars
from patchword_core.folder.listing import FolderContents, list_folder
from patchword_core.folder.recogniser import Recogniser
from patchword_core.formats.xmp.photo_metadata import PhotoMetadata
from patchword_core.formats.xmp.reading import read_sidecar
from patchword_core.images.formats import without_suffix
from patchword_core.images.inspection import inspect_photo
from patchword_core.progress import Progress
from patchword_core.store.catalog import photos
from patchword_core.store.catalog.versions import all_versions
from patchword_core.store.keyword_journal import JournalEntry, KeywordJournal
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.spelling import missing_words

# A write that was killed never reached its last file, so a moved folder is known by its first few.
_FILES_COMPARED = 20


def last_write(stores: Stores, folder: Path) -> int | None:
    """The folder's last write, even if it was made when the folder had another name."""
    for write, place in stores.journal.writes():
        entries = list(islice(stores.journal.entries(write), _FILES_COMPARED))
        if entries and place.is_dir() and place.samefile(folder):
            return write
        is_here = any(is_as_written(entry, folder / entry.target) for entry in entries)
        if is_here and _have_left(stores, place, entries):
            return write
    return None


def _have_left(stores: Stores, place: Path, entries: Sequence[JournalEntry]) -> bool:
    """Whether the photos have left the place of the write, which a new folder may have taken."""
    if not place.is_dir():
        return True
    files = [entry.file for entry in entries if (place / entry.file).exists()]
    now = Recogniser(stores.catalog, place).digests(files, Progress())
    return not any(
        now.get(entry.file, "") == entry.photos.get(entry.file, "")
        for entry in entries
        if entry.file in files
    )


def is_as_written(entry: JournalEntry, path: Path) -> bool:
    return path.is_file() and file_digest(path) == entry.digest


class Whereabouts:
    """Where the files of one write are now. The folder is listed only if need be."""

    def __init__(
        self,
        journal: KeywordJournal,
        write: int,
        recogniser: Recogniser,
        code_page: str,
        progress: Progress,
    ) -> None:
        self._code_page = code_page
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
        # A photo may have several sidecars, which keep their endings when it is renamed.
        ending = entry.target.removeprefix(without_suffix(entry.file))
        found = [pair for pair in found if pair[1] == without_suffix(pair[0]) + ending] or found
        if exact or len(found) == 1:
            return (exact or found)[0]
        if is_there:
            stayed = now not in self._ours and self._was_edited_in_place(entry, digest)
        else:
            # The photo has left its sidecar behind.
            stayed = (self._folder / entry.target).is_file()
        return self._in_place(entry) if stayed else None

    def keywords_of(self, photo: str) -> list[str]:
        """The keywords that are in a photo and its sidecars now."""
        paths = [self._folder / name for name in self._sidecars.get(photo, ())]
        words = [word for path in paths if path.exists() for word in read_sidecar(path).words()]
        return words + PhotoMetadata(self._folder / photo, self._code_page).words()

    def _was_edited_in_place(self, entry: JournalEntry, digest: str) -> bool:
        """Whether the file is still that photo. Cameras reuse names, so it may be another."""
        if is_as_written(entry, self._folder / entry.target):
            return True
        (photo,) = self._recogniser.known([entry.file], self._progress)
        with self._recogniser.catalog.reading() as db:
            earlier = photos.photo_with(db, digest) or 0
            if photo in all_versions(db, earlier):
                return True
            then = photos.capture_times(db, [earlier]).get(earlier)
        captured = inspect_photo(self._folder / entry.file).metadata.captured
        if then is not None and captured is not None:
            return then == captured
        words = [*entry.words, *filter(None, entry.outdated.values())]
        return bool(words) and not missing_words(words, self.keywords_of(entry.file))

    def _in_place(self, entry: JournalEntry) -> tuple[str, str]:
        """The photo and the changed file, which may now have the other style of sidecar name."""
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
        """Each photo's sidecars. The JPEG of a pair has its RAW file's too."""
        sidecars = match_sidecars(self._listing).of
        for raw, jpeg in self._listing.twins.items():
            sidecars[jpeg] = list(dict.fromkeys(sidecars.get(jpeg, []) + sidecars.get(raw, [])))
        return sidecars

    @cached_property
    def _files_by_digest(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        for file, digest in self._recogniser.digests(self._listing.photos, self._progress).items():
            files[digest].append(file)
        return files
