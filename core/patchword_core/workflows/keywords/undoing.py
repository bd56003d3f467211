"""Taking back what a folder's last write changed, and nothing else, wherever it is now."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.files import file_digest, is_file, is_same_file, sync_folder
from patchword_core.folder.collections import folder_settings
from patchword_core.folder.companions import match_sidecars
from patchword_core.folder.listing import FolderContents, list_folder
from patchword_core.folder.recogniser import Recogniser
from patchword_core.formats.text.decoding import field_code_page
from patchword_core.formats.xmp.keyword_lists import items_to_remove
from patchword_core.formats.xmp.photo_file import ExifTool, PhotoFile
from patchword_core.formats.xmp.photo_metadata import PhotoMetadata
from patchword_core.formats.xmp.reading import read_sidecar
from patchword_core.formats.xmp.sidecar_file import SidecarFile
from patchword_core.images.formats import without_suffix
from patchword_core.images.inspection import inspect_photo
from patchword_core.phrasing import counted, some
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.store.catalog import images
from patchword_core.store.catalog.words import unsync_removals
from patchword_core.store.keyword_journal import JournalEntry, KeywordJournal
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.spelling import missing_words
from patchword_core.workflows.keywords import guards
from patchword_core.workflows.keywords.records import KeywordChange, KeywordReport, Outdated

_MISSING = (
    "It cannot be found, so it still has its keywords. Put it back, or plug its drive in, and "
    "undo again."
)
# A write that was killed never reached its last file, so a moved folder is known by its first few.
_FILES_COMPARED = 20


def plan_undo(stores: Stores, folder: Path) -> KeywordReport:
    """What the last write changed. The files themselves are read only by `undo_keywords`."""
    _check_present(folder)
    write = _last_write(stores, folder.resolve())
    if write is None:
        return _nothing_to_undo(stores.journal, folder.resolve())
    return KeywordReport(tuple(map(_change, stores.journal.entries(write))))


def undo_keywords(
    stores: Stores, folder: Path, progress: Progress | None = None, *, skip_missing: bool = False
) -> KeywordReport:
    """Take back the folder's last write.

    A file that fails stays in the journal, for the next undo to try again. So does one that cannot
    be found, unless `skip_missing` gives it up. Its suggestions stay suggestions even then.
    """
    progress = progress or Progress()
    folder, journal = folder.resolve(), stores.journal
    _check_present(folder)
    with guards.taking_turns(stores, progress), closing(ExifTool()) as tool:
        write = _last_write(stores, folder)
        if write is None:
            return _nothing_to_undo(journal, folder)
        journal.move(write, folder)
        undo = _Undo(stores, folder, write, tool, progress)
        size = journal.size(write)
        progress.stage("Taking keywords back", size, "photos")
        for entry in journal.entries(write):
            _check_present(folder)
            undo.take_back(entry)
            progress.advance()
        notes = undo.forget_guesses()
        if skip_missing and undo.missing:
            journal.retire(write, undo.missing)
            notes.append(f"Gave up on {counted(len(undo.missing), 'missing file')}.")
    unchanged = size - len(undo.changes) - len(undo.problems) - len(undo.missing)
    missing = [] if skip_missing else [Problem(target, _MISSING) for target in undo.missing]
    problems = (*undo.problems, *missing)
    return KeywordReport(
        tuple(undo.changes), unchanged, problems, tuple(notes), missing=len(missing)
    )


class _Undo:
    def __init__(
        self, stores: Stores, folder: Path, write: int, tool: ExifTool, progress: Progress
    ) -> None:
        self._journal, self._write, self._tool = stores.journal, write, tool
        self._recogniser = Recogniser(stores.catalog, folder)
        self._code_page = field_code_page(folder_settings(stores, folder).captions)
        self._whereabouts = _Whereabouts(
            self._journal, write, self._recogniser, self._code_page, progress
        )
        self._guessed: dict[str, tuple[str, Sequence[str]]] = {}
        self.changes: list[KeywordChange] = []
        self.problems: list[Problem] = []
        self.missing: list[str] = []

    def take_back(self, entry: JournalEntry) -> None:
        with guards.listing_failure(entry.target, self.problems):
            names = self._whereabouts.of(entry)
            now = replace(entry, file=names[0], target=names[1]) if names else None
            if now and _change(now).outdated.removed:
                self._hide_removed_words(now.file)
            if now and _take_back(now, self._recogniser, self._tool, self._code_page):
                self.changes.append(_change(now))
            # A copy from before the write has none of its words, and proves nothing.
            elif not now or now.file != entry.file:
                self.missing.append(entry.target)
                return
            if entry.guesses:
                self._journal.retire(self._write, [entry.target])
                self._guessed[entry.target] = now.file, entry.guesses
            else:
                self._journal.forget(self._write, entry.target)

    def _hide_removed_words(self, file: str) -> None:
        with self._recogniser.catalog.writing(durable=True) as db:
            for record in filter(None, self._recogniser.records(db, [file])):
                unsync_removals(db, record.photo)

    def forget_guesses(self) -> list[str]:
        """Forget the guesses that are gone. Returns notes on those that a manager has copied."""
        left = []
        for target, (photo, guesses) in self._guessed.items():
            with suppress(UnreadableFile):
                if missing_words(guesses, self._whereabouts.keywords_of(photo)) == list(guesses):
                    self._journal.forget(self._write, target)
                else:
                    left.append(photo)
        note = (
            "Some suggested keywords are also in files that this write did not change, and stay "
            f"there: see {some(list(dict.fromkeys(left)))}. They still count as suggestions."
        )
        return [note] if left else []


def _take_back(entry: JournalEntry, recogniser: Recogniser, tool: ExifTool, code_page: str) -> bool:
    """Undo one entry, and return whether that changed its file."""
    path = guards.real_path(recogniser.folder, entry.target)
    if not is_file(path):
        return False
    file = PhotoFile(path, tool, code_page) if entry.embedded else SidecarFile(path, (), code_page)
    if isinstance(file, SidecarFile) and _is_as_written(entry, path):
        guards.check_writable(path, is_photo=False)
        file.replace_with(entry.before)
        sync_folder(path.parent)
        return True
    lists, words = file.lists(), [*entry.words, *filter(None, entry.outdated.values())]
    items = items_to_remove(lists, entry.items, words, began_file=entry.created)
    restored = {
        name: lacking
        for name, gone in entry.removed_items.items()
        if (lacking := [item for item in gone if item not in lists.get(name, ())])
    }
    if not items and not restored:
        return False
    guards.check_writable(path, is_photo=entry.embedded)
    file.edit(added=restored, removed=items)
    if isinstance(file, PhotoFile):
        recogniser.expect(entry.file, file.digest(), file.size())
    file.save()
    sync_folder(path.parent)
    return True


def _nothing_to_undo(journal: KeywordJournal, folder: Path) -> KeywordReport:
    places = dict.fromkeys(place for write, place in journal.writes() if journal.size(write))
    gone = [place for place in places if not place.is_dir()]
    nested = [p for p in places if p.is_relative_to(folder) or folder.is_relative_to(p)]
    notes = ["There is no write of keywords to undo in this folder."]
    if nested := [place for place in nested if place not in gone]:
        notes.append(f"A write is undone in the folder that it was made in, such as {nested[0]}.")
    elif gone:
        notes.append(
            f"One was made in {gone[0]}, which is no longer there. If this is that folder, give "
            "it that name again, and undo."
        )
    return KeywordReport(notes=tuple(notes))


def _check_present(folder: Path) -> None:
    if not folder.is_dir():
        raise PatchwordError(f"{folder} is not a folder. Check the name, and that its drive is in.")


def _change(entry: JournalEntry) -> KeywordChange:
    return KeywordChange(
        entry.file, entry.target, entry.words, entry.created, outdated=Outdated(entry.outdated)
    )


def _last_write(stores: Stores, folder: Path) -> int | None:
    """The folder's last write, even if it was made when the folder had another name."""
    for write, place in stores.journal.writes():
        entries = list(islice(stores.journal.entries(write), _FILES_COMPARED))
        if entries and is_same_file(place, folder):
            return write
        is_here = any(_is_as_written(entry, folder / entry.target) for entry in entries)
        if is_here and _have_left(stores, place, entries):
            return write
    return None


def _have_left(stores: Stores, place: Path, entries: Sequence[JournalEntry]) -> bool:
    """Whether the photos have left the place of the write, which a new folder may have taken."""
    if not place.is_dir():
        return True
    files = [entry.file for entry in entries if is_file(place / entry.file)]
    now = Recogniser(stores.catalog, place).digests(files, Progress())
    return not any(
        now.get(entry.file, "") == entry.photos.get(entry.file, "")
        for entry in entries
        if entry.file in files
    )


def _is_as_written(entry: JournalEntry, path: Path) -> bool:
    return is_file(path) and file_digest(path) == entry.digest


class _Whereabouts:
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
        has_file = is_file(self._folder / entry.file)
        now = self._recogniser.digests([entry.file], self._progress).get(entry.file, "")
        if has_file and now == digest:
            return self._in_place(entry)
        found = [
            (photo, target)
            for photo in self._files_by_digest.get(digest, ())
            if (photo, digest) not in self._claimed
            for target in self._targets(entry, photo)
        ]
        # Among copies of the photo, only the bytes tell which one was written to.
        exact = [pair for pair in found if _is_as_written(entry, self._folder / pair[1])]
        # A photo may have several sidecars, which keep their endings when it is renamed.
        ending = entry.target.removeprefix(without_suffix(entry.file))
        found = [pair for pair in found if pair[1] == without_suffix(pair[0]) + ending] or found
        if exact or len(found) == 1:
            return (exact or found)[0]
        if has_file:
            stayed = now not in self._ours and self._was_edited_in_place(entry, digest)
        else:
            # The photo has left its sidecar behind.
            stayed = is_file(self._folder / entry.target)
        return self._in_place(entry) if stayed else None

    def keywords_of(self, photo: str) -> list[str]:
        """The keywords that are in a photo and its sidecars now."""
        paths = [self._folder / name for name in self._sidecars.get(photo, ())]
        words = [word for path in paths if is_file(path) for word in read_sidecar(path).words()]
        return words + PhotoMetadata(self._folder / photo, self._code_page).words()

    def _was_edited_in_place(self, entry: JournalEntry, digest: str) -> bool:
        """Whether the file is still that photo. Cameras reuse names, so it may be another."""
        if _is_as_written(entry, self._folder / entry.target):
            return True
        (photo,) = self._recogniser.known([entry.file], self._progress)
        with self._recogniser.catalog.reading() as db:
            earlier = images.image_with(db, digest)
            if images.has_held(db, photo or 0, earlier):
                return True
            then = images.capture_time_of_image(db, earlier)
        captured = inspect_photo(self._folder / entry.file).metadata.captured
        if then is not None and captured is not None:
            return then == captured
        words = [*entry.words, *filter(None, entry.outdated.values())]
        return bool(words) and not missing_words(words, self.keywords_of(entry.file))

    def _in_place(self, entry: JournalEntry) -> tuple[str, str]:
        """The photo and the changed file, which may now have the other style of sidecar name."""
        if not is_file(self._folder / entry.target):
            for target in self._targets(entry, entry.file):
                if _is_as_written(entry, self._folder / target):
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
