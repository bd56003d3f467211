"""The menu of the list of subfolders, which leaves one out or brings one back."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget

from patchword.gui.jobs.job import Job
from patchword.gui.state.session import Session
from patchword.gui.widgets.text import menu_text
from patchword_core.folder.listing import MARKERS, bring_back, leave_out


class FolderMenus:
    def __init__(self, session: Session, parent: QWidget) -> None:
        self._session, self._parent = session, parent
        self._marking = Job(parent)
        self._marking.failed.connect(
            partial(session.folder.failed.emit, "Could not change the folder")
        )

    def left_out(self) -> list[str]:
        """The subfolders that can be brought back from here."""
        library = self._session.folder.library
        markers = library.contents.left_out if library else {}
        return sorted(name for name, marker in markers.items() if marker == MARKERS[0])

    def menu(self, subfolder: str | None) -> QMenu:
        menu = QMenu(self._parent)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if subfolder:
            title = f"Leave “{menu_text(subfolder)}” out, and keep its work"
            menu.addAction(title, partial(self._change, leave_out, subfolder))
            menu.addSeparator()
        for name in self.left_out():
            menu.addAction(
                f"Bring “{menu_text(name)}” back", partial(self._change, bring_back, name)
            )
        return menu

    def _change(self, change: Callable[[Path], None], subfolder: str) -> None:
        if library := self._session.folder.library:
            path = library.path(subfolder)
            self._marking.save(lambda _: change(path), lambda _: self._session.reopen())
