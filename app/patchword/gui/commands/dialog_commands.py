"""The commands that ask the user something first, in a dialog."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialog, QWidget

from patchword.gui.dialogs.help import KeysDialog, show_about
from patchword.gui.jobs.job import Job
from patchword.gui.state.journey import Goal
from patchword.gui.state.session import Session
from patchword.gui.widgets.choosers import choose_file, choose_folder
from patchword_core.errors import PatchwordError
from patchword_core.places import MODEL_SUFFIX

_DIALOGS = ("preferences", "export", "keywords", "suggest", "counts", "cover")
_TRAINING_DIALOGS = ("train", "quality", "train_again", "train_from_suggestions", "check_regions")
_MakeDialog = Callable[[str, Session, QWidget], QDialog | None]


class DialogCommands(QObject):
    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._window = session, window
        self._loading = Job(self)
        self._loading.failed.connect(self._report)

    def handlers(self) -> dict[str, Callable[[], object]]:
        return {
            **{name: partial(self._load, name) for name in _DIALOGS + _TRAINING_DIALOGS},
            "open": self._choose_folder,
            "choose_model": self._choose_model,
            "reveal": self._reveal,
            "keys": lambda: KeysDialog(self._window).open(),
            "about": partial(show_about, self._window),
        }

    def start_job(self, goal: Goal) -> None:
        self._choose_folder(partial(self._session.journey.choose, goal))

    def open_path(self, path: Path) -> None:
        """A folder, a model, or a photo, which opens with its folder."""
        session = self._session
        if path.suffix.lower() == MODEL_SUFFIX:
            session.choose_model(path)
        elif path.is_file():
            session.open(path.parent, then=partial(session.listing.reveal, path.name))
        else:
            session.open(path)

    def _load(self, command: str) -> None:
        self._loading.run(lambda _: _opener(command), partial(self._open, command))

    def _open(self, command: str, make_dialog: _MakeDialog) -> None:
        try:
            if self._window.isVisible() and (
                dialog := make_dialog(command, self._session, self._window)
            ):
                dialog.open()
        except PatchwordError as error:
            self._report(str(error))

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


def _opener(command: str) -> _MakeDialog:
    """Imported in a job: the dialogs bring code that is too slow to load on the window's thread."""
    if command in _TRAINING_DIALOGS:
        from patchword.gui.commands.training_openers import make_dialog
    else:
        from patchword.gui.commands.openers import make_dialog
    return make_dialog
