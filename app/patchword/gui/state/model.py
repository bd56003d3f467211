"""The model that annotates."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from patchword.gui.jobs.job import Job
from patchword.gui.jobs.right_of_way import giving_way
from patchword_core.catalog.stores import Stores
from patchword_core.errors import PatchwordError
from patchword_core.progress import Progress

if TYPE_CHECKING:
    from patchword_core.model.model import Model


class ActiveModel(QObject):
    """A file that fails to load leaves the earlier model in place."""

    changed = Signal()
    failed = Signal(str, str)

    def __init__(self, stores: Stores, parent: QObject) -> None:
        super().__init__(parent)
        self._stores = stores
        self.path: Path | None = None
        self.model: Model | None = None
        self._postponed: Callable[[], object] | None = None
        self.loading = Job(self)
        self.loading.failed.connect(self._report)
        self.loading.changed.connect(self.changed)

    def choose(
        self, path: Path, folder: Path | None, then: Callable[[], object] | None = None
    ) -> None:
        """Load the model, and remember it as the one for `folder`."""

        def take(model: "Model") -> None:
            self.path, self.model = path, model
            if then is not None:
                then()

        self._postponed = None
        self.loading.run(lambda progress: _load(self._stores, path, folder, progress), take)

    def recall(self, folder: Path | None) -> None:
        """Take up the model last used on `folder`, or with no folder the one last used at all."""
        try:
            path = (
                self._stores.settings.folder_model(folder)
                if folder
                else next(iter(self._stores.settings.recent_models()), None)
            )
        except PatchwordError as error:
            self._report(str(error))
        else:
            if path is not None and path != self.path:
                self.choose(path, None)

    def postpone(self, choice: Callable[[], object]) -> None:
        """Keep a choice for `catch_up`, unless the user makes another before then."""
        self._postponed = choice

    def catch_up(self) -> None:
        choice, self._postponed = self._postponed, None
        if choice is not None:
            choice()

    def _report(self, message: str) -> None:
        self.failed.emit("Could not open the model", message)


def _load(stores: Stores, path: Path, folder: Path | None, progress: Progress) -> "Model":
    # The numerical libraries take a second to load, which the window's start does not wait for.
    with giving_way():
        from patchword_core.model.model import load_model

        model = load_model(path)
    try:
        stores.settings.remember_model(path, folder)
    except PatchwordError as error:
        progress.note(f"The choice of model will not be remembered. {error}")
    return model
