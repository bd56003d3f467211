"""Taking back what a folder's last write added, and nothing else."""

from contextlib import closing
from itertools import islice
from pathlib import Path

from patchword_core.catalog.keyword_journal import JournalEntry, KeywordJournal
from patchword_core.catalog.stores import Stores
from patchword_core.digests import file_digest
from patchword_core.errors import PatchwordError
from patchword_core.files.exiftool import ExifTool
from patchword_core.files.xmp.keyword_lists import items_to_remove
from patchword_core.files.xmp.sidecar_file import SidecarFile
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.workflows.keywords import guards
from patchword_core.workflows.keywords.records import KeywordChange, KeywordReport

_NOTHING = KeywordReport(notes=("There is no write of keywords to undo in this folder.",))
# A write that was killed never reached its last file, so a moved folder is known by its first few.
_FILES_COMPARED = 20


def plan_undo(stores: Stores, folder: Path) -> KeywordReport:
    """What the last write added. The files themselves are read only by `undo_keywords`."""
    journal = stores.journal
    write = _last_write(journal, folder.resolve())
    if write is None:
        return _NOTHING
    return KeywordReport(tuple(map(_change, journal.entries(write))))


def undo_keywords(stores: Stores, folder: Path, progress: Progress | None = None) -> KeywordReport:
    """A file that fails stays in the journal, for the next undo to try again."""
    progress = progress or Progress()
    folder = folder.resolve()
    changes = []
    problems: list[Problem] = []
    journal = stores.journal
    with guards.taking_turns(stores, progress), closing(ExifTool()) as tool:
        write = _last_write(journal, folder)
        if write is None:
            return _NOTHING
        journal.move(write, folder)
        size = journal.size(write)
        progress.stage("Taking keywords back", size, "photos")
        for entry in journal.entries(write):
            _check_present(folder)
            with guards.listing_failure(entry.target, problems):
                if _take_back(entry, guards.real_path(folder, entry.target), tool):
                    changes.append(_change(entry))
                journal.forget(write, entry.target)
            progress.advance()
    return KeywordReport(tuple(changes), size - len(changes) - len(problems), tuple(problems))


def _take_back(entry: JournalEntry, path: Path, tool: ExifTool) -> bool:
    if not path.exists():
        return False
    opened = tool.copy_of(path) if entry.target == entry.file else SidecarFile(path)
    items = items_to_remove(opened.lists(), entry.items)
    if not items:
        return False
    guards.check_writable(path)
    if isinstance(opened, SidecarFile) and _is_as_written(entry, path):
        opened.replace_with(entry.before)
    else:
        opened.remove(items)
        opened.save()
    return True


def _last_write(journal: KeywordJournal, folder: Path) -> int | None:
    """This folder's, even if it was made when the folder had another name."""
    _check_present(folder)
    for write, place in journal.writes():
        if place.is_dir():
            if place.samefile(folder):
                return write
        elif any(
            _is_as_written(entry, folder / entry.target)
            for entry in islice(journal.entries(write), _FILES_COMPARED)
        ):
            return write
    return None


def _is_as_written(entry: JournalEntry, path: Path) -> bool:
    return path.is_file() and file_digest(path) == entry.digest


def _check_present(folder: Path) -> None:
    if not folder.is_dir():
        raise PatchwordError(f"{folder} is not a folder. Check the name, and that its drive is in.")


def _change(entry: JournalEntry) -> KeywordChange:
    created = entry.before is None and entry.target != entry.file
    return KeywordChange(entry.file, entry.target, entry.words, created)
