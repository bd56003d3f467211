"""Backs the catalog up, checks it, and offers to restore it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from patchword.gui.jobs.job import Job
from patchword.gui.state.session import Session
from patchword.gui.widgets.prompts import confirm, show_info
from patchword_core.progress import Progress
from patchword_core.store.backups import back_up_if_due
from patchword_core.store.database import DamagedDatabase
from patchword_core.workflows import catalog

_BACK_UP_EVERY_MS = 10 * 60_000


class CatalogMaintenance(QObject):
    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._window, self._stores = session, window, session.stores
        self._job, self._backing_up = Job(self), Job(self)
        self._job.failed.connect(partial(session.failed.emit, "Could not use the catalog"))
        self._backing_up.failed.connect(partial(session.failed.emit, "No backup was made"))
        session.folder.damaged.connect(self._examine)
        self.timer = QTimer(self, interval=_BACK_UP_EVERY_MS)
        self.timer.timeout.connect(self._back_up)
        self.timer.start()

    def check(self) -> None:
        self._session.said.emit("Checking the catalog…")
        self._examine(self._session.path)

    def _back_up(self) -> None:
        self._backing_up.run(partial(back_up_if_due, self._stores.places))

    def _examine(self, folder: Path | None) -> None:
        def work(_: Progress) -> tuple[bool, str]:
            try:
                return True, catalog.check_catalog(self._stores)
            except DamagedDatabase:
                return False, catalog.restoring_offer(self._stores)

        self._job.run(work, lambda found: self._report(*found, folder))

    def _report(self, is_sound: bool, text: str, folder: Path | None) -> None:
        self._session.said.emit("")
        if is_sound:
            show_info(self._window, "The catalog is sound", text)
        else:
            restore = partial(self._restore, folder)
            confirm(self._window, "The catalog needs restoring", text, "Restore", restore)

    def _restore(self, folder: Path | None) -> None:
        def finish(text: str) -> None:
            show_info(self._window, "The catalog is restored", text)
            if folder is not None:
                self._session.open(folder)

        self._session.folder.close()
        self._session.said.emit("Restoring the catalog…")
        self._job.save(lambda _: catalog.restore_catalog(self._stores), finish)
