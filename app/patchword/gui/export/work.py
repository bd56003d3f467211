"""Saves a folder's work as one file, and merges such a file after a preview."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from patchword.gui.state.session import Session
from patchword.gui.widgets.dialog import Dialog
from patchword.gui.widgets.fields import button
from patchword.gui.widgets.layouts import fill
from patchword.gui.widgets.prompts import choose_destination, choose_file
from patchword.gui.widgets.remedies import worded
from patchword.gui.widgets.table import Column, RecordModel, RecordTable
from patchword.gui.widgets.text import Label
from patchword_core.library import Library
from patchword_core.phrasing import counted
from patchword_core.places import WORK_SUFFIX
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.workflows.work import (
    Loaded,
    OtherFolder,
    Saved,
    WouldLoseWork,
    load_work,
    save_work,
)

_KIND = "Patchword work"
_COLUMNS: list[Column[Problem]] = [
    Column("Photo or word", lambda problem: problem.file, ems=18),
    Column("What differs", lambda problem: problem.reason),
]


def open_save_work(session: Session, window: QWidget) -> None:
    if library := session.folder.library:
        proposed = library.folder.parent / f"{library.folder.name}{WORK_SUFFIX}"
        choose_destination(
            window,
            "Save work",
            {_KIND: WORK_SUFFIX},
            lambda path: SaveWorkDialog(library, path, window).open(),
            proposed,
            ask_to_replace=False,
        )


def open_load_work(session: Session, window: QWidget) -> None:
    if library := session.folder.library:
        kinds = f"{_KIND} (*{WORK_SUFFIX})"
        choose_file(
            window,
            "Load work",
            kinds,
            lambda path: LoadWorkDialog(session, library, path, window).open(),
            library.folder.parent,
        )


class SaveWorkDialog(Dialog):
    def __init__(self, library: Library, path: Path, parent: QWidget | None = None) -> None:
        introduction = (
            f"Take “{path.name}” and a copy of the photos to the other computer. Open that folder "
            "there, and choose File › Load work."
        )
        super().__init__("Save work", introduction, parent)
        self.resize(520, 0)
        self._library, self._path = library, path
        self.replace = button("Replace it", partial(self._save, overwrite=True))
        self.add_side(self.replace)
        self._save(overwrite=False)

    def _save(self, *, overwrite: bool) -> None:
        def work(progress: Progress) -> Saved | WouldLoseWork:
            try:
                return save_work(self._library, self._path, progress, overwrite=overwrite)
            except WouldLoseWork as refusal:
                return refusal

        self.replace.hide()
        self.job.run(work, self._report, "Saving the work")

    def _report(self, saved: Saved | WouldLoseWork) -> None:
        self.introduction.setVisible(isinstance(saved, Saved))
        if isinstance(saved, WouldLoseWork):
            self.notice.say(worded(saved), "warning")
            self.replace.show()
            return
        self.notice.say(
            " ".join([saved.summary, *saved.notes]), "warning" if saved.notes else "good"
        )


class LoadWorkDialog(Dialog):
    def __init__(
        self, session: Session, library: Library, path: Path, parent: QWidget | None = None
    ) -> None:
        introduction = (
            f"Merges “{path.name}” with the work in this folder. Photos are found by their "
            "content. Nothing changes until you say so."
        )
        super().__init__("Load work", introduction, parent)
        self._session, self._library, self._path = session, library, path
        self._plan: Loaded | None = None
        self._loading = False
        self.summary = Label(role="heading", wrap=True)
        self.table = RecordTable(RecordModel(_COLUMNS))
        self.overwrite = QCheckBox("Where the two disagree, take the file's side")
        self.any_folder = QCheckBox("Load it although it is another folder's")
        fill(self.body, self.summary, (self.table, 1), self.overwrite, self.any_folder)
        self.table.hide()
        for box in (self.overwrite, self.any_folder):
            box.hide()
            box.toggled.connect(self._preview)
        self.main = self.add_main_button("Load", self._load)
        self.job.failed.connect(self._stop_loading)
        self.resize(800, 0)
        self._preview()

    def update_controls(self) -> None:
        self.main.setEnabled(not self.job.busy and bool(self._plan))
        self.overwrite.setEnabled(not self._loading)
        self.any_folder.setEnabled(not self._loading)

    def reject(self) -> None:
        # A load that has begun ends as one step of undo.
        if not self._loading:
            super().reject()

    def _work(self, *, dry_run: bool) -> Callable[[Progress], Loaded]:
        options = {
            "overwrite": self.overwrite.isChecked(),
            "any_folder": self.any_folder.isChecked(),
        }
        return lambda progress: load_work(
            self._library, self._path, dry_run=dry_run, progress=progress, **options
        )

    def _preview(self) -> None:
        self._plan, load = None, self._work(dry_run=True)

        def work(progress: Progress) -> Loaded | OtherFolder:
            try:
                return load(progress)
            except OtherFolder as refusal:
                return refusal

        self.job.run(work, self._show_preview)

    def _show_preview(self, plan: Loaded | OtherFolder) -> None:
        if isinstance(plan, OtherFolder):
            self.summary.setText(worded(plan))
            self.table.hide()
            self.any_folder.show()
            return
        self._plan = plan
        missing = [Problem(file, "This photo is not in the folder.") for file in plan.missing]
        sentences = [f"The file brings {plan.contents}."]
        sentences += [f"{counted(len(plan.conflicts), 'conflict')}."] * bool(plan.conflicts)
        sentences += [f"{counted(len(missing), 'photo')} missing."] * bool(missing)
        self.summary.setText(" ".join(sentences))
        self.table.records.set_rows([*plan.conflicts, *missing])
        self.table.setVisible(bool(plan.conflicts or missing))
        self.overwrite.setVisible(bool(plan.conflicts))
        if plan.conflicts or missing:
            self.resize(self.width(), max(self.height(), 460))
        self.update_controls()

    def _load(self) -> None:
        self._loading = True
        self.job.save(self._work(dry_run=False), self._finish)

    def _stop_loading(self) -> None:
        self._loading = False
        self.update_controls()

    def _finish(self, loaded: Loaded) -> None:
        self._loading, session = False, self._session
        if (change := loaded.change) is not None:
            session.decisions.record(f"Load {loaded.contents}", lambda _: change)
        session.folder.read_captions()
        if loaded.annotate_with and not session.batch.busy:
            session.updater.use(loaded.annotate_with)
        else:
            session.model.recall(self._library.folder)
        self.accept()
