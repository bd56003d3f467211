"""Announces a download before it happens, and offers the way round it."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Signal

from patchword.gui.widgets.cards import Notice
from patchword.gui.widgets.fields import button
from patchword.gui.widgets.prompts import choose_folder, show_error
from patchword_core.errors import PatchwordError
from patchword_core.store.stores import Stores
from patchword_core.workflows.downloads import Download, set_weights_folder


class DownloadNotice(Notice):
    """A notice of the download that an action needs.

    Hidden while `needed` finds nothing to download.
    """

    changed = Signal()

    def __init__(self, stores: Stores, needed: Callable[[Stores], Download | None]) -> None:
        super().__init__()
        self._stores = stores
        self._needed = needed
        self.download: Download | None = None
        self.offline = button("Use a folder…", self._choose)
        self.line.addWidget(self.offline)

    def refresh(self) -> None:
        self.download = None
        try:
            self.download = download = self._needed(self._stores)
        except PatchwordError as error:
            self.complain(str(error))
        else:
            self.say(_announcement(download) if download else "")
        self.changed.emit()

    def button_text(self, action: str) -> str:
        """The text for the action's button, which names the download if there is one."""
        if self.download is None:
            return action
        return f"Download {self.download.size_text} and {action.lower()}"

    def _choose(self) -> None:
        choose_folder(self, "Choose the folder that holds the weights", self._use)

    def _use(self, folder: Path) -> None:
        try:
            set_weights_folder(self._stores, folder)
        except PatchwordError as error:
            show_error(self, "This folder cannot be used", str(error))
        self.refresh()


def _announcement(download: Download) -> str:
    return (
        f"This needs a download of {download.size_text}, once: {download.repository} from "
        "Hugging Face. Your photos are never sent anywhere. With no network, copy the "
        "files from another computer and use their folder."
    )
