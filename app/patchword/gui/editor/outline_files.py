"""Reads outlines from files: the folder's own once it is open, and others when the user asks."""

from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from patchword.gui.state.session import Session
from patchword.gui.widgets.prompts import choose_file
from patchword_core.library import Library
from patchword_core.progress import Progress

_TITLE = "Choose a COCO file, any one labelme or VOC file, or the masks' labels.txt"
_KINDS = "Outlines (*.json *.xml labels.txt);;All files (*)"


class OutlineFiles(QObject):
    """Imports outline files. It queues behind the reading of captions, which finds them."""

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._folder, self._window = session, session.folder, window
        self._unread: Library | None = None
        self._folder.switched.connect(self._note_folder)
        self._folder.reading.ended.connect(self._follow_files)

    def choose(self) -> None:
        choose_file(self._window, _TITLE, _KINDS, self.read, self._session.path)

    def read(self, chosen: Path) -> None:
        if (library := self._folder.library) is not None:
            self._folder.reading.add(lambda progress: _read(library, chosen, progress), self._show)

    def _note_folder(self) -> None:
        self._unread = self._folder.library

    def _follow_files(self) -> None:
        if (library := self._unread) is not None:
            self._unread = None
            self._folder.reading.add(lambda progress: _follow(library, progress), self._show)

    def _show(self, changed: bool) -> None:
        if changed:
            self._folder.refresh()


def _follow(library: Library, progress: Progress) -> bool:
    # Slow to import, and so kept off the window's thread.
    from patchword_core.outlines.importing import follow_outline_files

    return follow_outline_files(library, progress).photos > 0


def _read(library: Library, chosen: Path, progress: Progress) -> bool:
    from patchword_core.outlines.importing import import_outlines, with_its_siblings

    read = import_outlines(library, with_its_siblings(library, chosen), progress)
    progress.note(read.summary or "There are no new outlines in it. An unedited export has none.")
    return read.photos > 0
