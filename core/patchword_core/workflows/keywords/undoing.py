"""Taking back what a folder's last write changed, and nothing else."""

from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.folder.recogniser import Recogniser
from patchword_core.formats.text.decoding import field_code_page
from patchword_core.formats.xmp.exiftool import ExifTool
from patchword_core.formats.xmp.keyword_lists import items_to_remove
from patchword_core.formats.xmp.photo_file import PhotoFile
from patchword_core.formats.xmp.sidecar_file import SidecarFile
from patchword_core.phrasing import counted, some
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.store.keyword_journal import JournalEntry, KeywordJournal
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.spelling import missing_words
from patchword_core.workflows.keywords import guards
from patchword_core.workflows.keywords.records import KeywordChange, KeywordReport, Outdated
from patchword_core.workflows.keywords.whereabouts import Whereabouts, is_as_written, last_write

_MISSING = (
    "It cannot be found, so it still has its keywords. Put it back, or plug its drive in, and "
    "undo again."
)


def plan_undo(stores: Stores, folder: Path) -> KeywordReport:
    """What the last write changed. The files themselves are read only by `undo_keywords`."""
    _check_present(folder)
    write = last_write(stores, folder.resolve())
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
        write = last_write(stores, folder)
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
        self._code_page = field_code_page(guards.caption_options(stores, folder))
        self._whereabouts = Whereabouts(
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
    if not path.exists():
        return False
    file = PhotoFile(path, tool, code_page) if entry.embedded else SidecarFile(path, (), code_page)
    if isinstance(file, SidecarFile) and is_as_written(entry, path):
        guards.check_writable(path, is_photo=False)
        file.replace_with(entry.before)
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
