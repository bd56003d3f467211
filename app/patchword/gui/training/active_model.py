"""The model that annotates."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from patchword.gui.jobs.job import Job
from patchword_core.errors import PatchwordError
from patchword_core.folder.collections import folder_settings, remember_model
from patchword_core.model.stored_lexicon import read_lexicon
from patchword_core.predictions import Lexicon
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores


class ActiveModel(QObject):
    """The chosen model's file and words. One that fails to open leaves the earlier in place.

    The rest is loaded only to annotate: importing the learners would hold the window up.
    """

    changed = Signal()
    failed = Signal(str, str)

    def __init__(self, stores: Stores, parent: QObject) -> None:
        super().__init__(parent)
        self._stores = stores
        self.path: Path | None = None
        self.lexicon: Lexicon | None = None
        self.loading = Job(self)
        self.loading.failed.connect(partial(self.failed.emit, "Could not open the model"))
        self.loading.changed.connect(self.changed)

    def choose(
        self, path: Path, folder: Path | None, then: Callable[[], object] | None = None
    ) -> None:
        """Open the model, and remember it as the one for `folder`."""

        def take(lexicon: Lexicon) -> None:
            self.path, self.lexicon = path, lexicon
            if then is not None:
                then()

        self.loading.run(lambda progress: _open(self._stores, path, folder, progress), take)

    def recall(self, folder: Path | None) -> None:
        """Take up the model last used on `folder`, or with no folder the one last used at all."""
        settings = self._stores.settings

        def find(_: Progress) -> Path | None:
            return (
                folder_settings(self._stores, folder).model_file
                if folder
                else [*settings.recent_models(), None][0]
            )

        def take(path: Path | None) -> None:
            if path is not None and path != self.path:
                self.choose(path, None)

        self.loading.add(find, take)


def _open(stores: Stores, path: Path, folder: Path | None, progress: Progress) -> Lexicon:
    lexicon = read_lexicon(path)
    try:
        remember_model(stores, path, folder)
    except PatchwordError as error:
        progress.note(f"The choice of model will not be remembered. {error}")
    return lexicon
