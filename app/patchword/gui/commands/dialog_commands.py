"""The commands that ask the user something first, in a dialog."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType

from PySide6.QtCore import QObject, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from patchword.gui.guide.goals import Goal
from patchword.gui.jobs.job import Job
from patchword.gui.state.session import Session
from patchword.gui.widgets.prompts import choose_file, choose_folder, confirm
from patchword.gui.window.help import KeysDialog, show_about
from patchword_core.errors import PatchwordError
from patchword_core.phrasing import counted
from patchword_core.places import MODEL_SUFFIX
from patchword_core.workflows.catalog import forget_deleted, forget_suggested
from patchword_core.workflows.update.plan import UpdatePlan

# The module that has each command's `open_<command>(session, window)`. A job imports it,
# because many bring code that is too slow to load on the window's thread.
_DIALOGS = {
    "preferences": "patchword.gui.window.preferences",
    "manual": "patchword.gui.window.manual",
    "download": "patchword.gui.library.online",
    "export": "patchword.gui.export.dialog",
    "keywords": "patchword.gui.export.keywords",
    "counts": "patchword.gui.export.totals",
    "cover": "patchword.gui.export.totals",
    "events": "patchword.gui.traps.events_dialog",
    "save_work": "patchword.gui.export.work",
    "load_work": "patchword.gui.export.work",
    "review_rare": "patchword.gui.review.sheet",
    "tidy": "patchword.gui.words.tidy",
    "train": "patchword.gui.training.wizard",
    "update_options": "patchword.gui.training.update_dialog",
    "quality": "patchword.gui.training.quality",
    "check_regions": "patchword.gui.training.check_regions",
}


class DialogCommands(QObject):
    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._window = session, window
        self._loading, self._clearing = Job(self), Job(self)
        for job in (self._loading, self._clearing):
            job.failed.connect(self._report)
        session.updater.doubted.connect(partial(self._load, "quality"))

    def handlers(self) -> dict[str, Callable[[], object]]:
        return {
            **{name: partial(self._load, name) for name in _DIALOGS},
            "update": partial(self._session.updater.when_planned, self._update),
            "open": self._choose_folder,
            "choose_model": self._choose_model,
            "forget_deleted": self._ask_to_forget,
            "forget_suggested": self._ask_to_forget_suggested,
            "reveal": self._reveal,
            "keys": lambda: KeysDialog(self._window).open(),
            "about": partial(show_about, self._window),
        }

    def start_job(self, goal: Goal) -> None:
        self._choose_folder(partial(self._session.tracker.choose, goal))

    def open_path(self, path: Path) -> None:
        """Open a folder, a model, or a photo together with its folder."""
        session = self._session
        if path.suffix.lower() == MODEL_SUFFIX:
            session.choose_model(path)
        elif path.is_file():
            session.open(path.parent, then=partial(session.listing.reveal, path.name))
        else:
            session.open(path)

    def _update(self, plan: UpdatePlan) -> None:
        """Carry the plan out. What is long, doubtful or needs a download is asked first."""
        updater = self._session.updater
        match plan.kind:
            case "nothing":
                self._session.said.emit(plan.sentence)
            case "look" if not updater.borrowed_model:
                updater.look_as_planned(plan)
            case "outlines":
                updater.learn_outlines()
            case "wizard":
                self._load("train")
            case _:
                self._load("update_options")

    def _load(self, command: str) -> None:
        self._loading.run(lambda _: import_module(_DIALOGS[command]), partial(self._open, command))

    def _open(self, command: str, module: ModuleType) -> None:
        try:
            if self._window.isVisible():
                getattr(module, f"open_{command}")(self._session, self._window)
        except PatchwordError as error:
            self._report(str(error))

    def _ask_to_forget(self) -> None:
        if (library := self._session.folder.library) is None:
            return
        question = (
            "Clear the predictions of photos that are no longer in this folder? Your decisions on "
            "them are kept, in case they come back."
        )
        work = partial(forget_deleted, library.stores, library.folder)
        forget = partial(self._clearing.run, work, self._report_forgotten)
        confirm(self._window, "Clear deleted photos", question, "Clear", forget)

    def _ask_to_forget_suggested(self) -> None:
        if (library := self._session.folder.library) is None:
            return
        question = (
            "Clear the general suggestions in this folder? Your decisions, and a trained model's "
            "words and regions, are kept."
        )
        work = partial(forget_suggested, library)
        forget = partial(self._clearing.run, work, lambda _: self._session.folder.refresh())
        confirm(self._window, "Clear general suggestions", question, "Clear", forget)

    def _report_forgotten(self, count: int) -> None:
        self._session.said.emit(f"Cleared the predictions of {counted(count, 'deleted photo')}.")

    def _report(self, message: str) -> None:
        self._session.failed.emit("Patchword", message)

    def _choose_folder(self, then: Callable[[], object] | None = None) -> None:
        now = self._session.path
        start = now.parent if now else Path.home()
        open_it = partial(self._session.open, then=then)
        choose_folder(self._window, "Open a folder of photos", open_it, start)

    def _choose_model(self) -> None:
        now = self._session.model.path
        kinds = f"Patchword models (*{MODEL_SUFFIX})"
        start = now.parent if now else self._session.path
        choose_file(self._window, "Choose a model", kinds, self._session.choose_model, start)

    def _reveal(self) -> None:
        folder, file = self._session.path, self._session.listing.current
        if folder and file:
            QDesktopServices.openUrl(QUrl.fromLocalFile((folder / file).parent))
