"""The commands that carry a folder's work elsewhere, or clear up after it."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from patchword.gui.jobs.job import Job
from patchword.gui.library.thumbnails import ThumbnailStore
from patchword.gui.state.session import Session
from patchword.gui.widgets import confirm
from patchword.gui.widgets.choosers import choose_destination, choose_file
from patchword_core.library import Library
from patchword_core.phrasing import counted
from patchword_core.places import WORK_SUFFIX
from patchword_core.workflows.deleted import forget_deleted

_KIND = "Patchword work"


class WorkCommands(QObject):
    def __init__(self, session: Session, thumbnails: ThumbnailStore, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._thumbnails, self._window = session, thumbnails, window
        self._job = Job(self)
        self._job.failed.connect(partial(session.failed.emit, "Patchword"))

    def handlers(self) -> dict[str, Callable[[], object]]:
        commands = {
            "save_work": self._choose_destination,
            "load_work": self._choose_file,
            "forget_deleted": self._ask_to_forget,
            "tidy": self._tidy,
        }
        return {name: partial(self._in_folder, command) for name, command in commands.items()}

    def _in_folder(self, command: Callable[[Library], None]) -> None:
        if (library := self._session.folder.library) is not None:
            command(library)

    def _open(self, module: str, dialog: str, *arguments: object) -> None:
        """Imported in a job: these dialogs bring code that is too slow for the window's thread."""
        self._job.run(
            lambda _: getattr(import_module(f"patchword.gui.dialogs.{module}"), dialog),
            lambda make: make(*arguments, self._window).open(),
        )

    def _choose_destination(self, library: Library) -> None:
        proposed = library.folder.parent / f"{library.folder.name}{WORK_SUFFIX}"
        save = partial(self._open, "work", "SaveWorkDialog", library)
        choose_destination(self._window, "Save work", {_KIND: WORK_SUFFIX}, save, proposed)

    def _choose_file(self, library: Library) -> None:
        load: Callable[[Path], None] = partial(
            self._open, "work", "LoadWorkDialog", self._session, library
        )
        choose_file(
            self._window, "Load work", f"{_KIND} (*{WORK_SUFFIX})", load, library.folder.parent
        )

    def _tidy(self, library: Library) -> None:
        self._open("tidy", "TidyDialog", self._session, library, self._thumbnails)

    def _ask_to_forget(self, library: Library) -> None:
        question = (
            "Clear the predictions of photos that are no longer in this folder? Your decisions on "
            "them are kept, in case they come back."
        )
        work = partial(forget_deleted, library.stores, library.folder)
        forget = partial(self._job.run, work, self._report_forgotten)
        confirm(self._window, "Clear deleted photos", question, "Clear", forget)

    def _report_forgotten(self, count: int) -> None:
        self._session.said.emit(f"Cleared the predictions of {counted(count, 'deleted photo')}.")
