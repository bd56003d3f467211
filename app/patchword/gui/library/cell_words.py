"""The words under the thumbnails that are in view."""

from PySide6.QtCore import QObject, Signal

from patchword.gui.jobs.job import Job
from patchword.gui.state.folder import OpenFolder
from patchword_core.library import ReviewedWord

_Words = tuple[ReviewedWord, ...]


class CellWords(QObject):
    """The words of the cells in view, read in the background so that painting never waits."""

    arrived = Signal()

    def __init__(self, folder: OpenFolder, parent: QObject) -> None:
        super().__init__(parent)
        self._folder = folder
        self._words: dict[str, _Words] = {}
        self._wanted: list[str] = []
        self._reading = Job(self)
        folder.updated.connect(self._read)

    def words(self, file: str) -> _Words:
        return self._words.get(file, ())

    def want(self, files: list[str]) -> None:
        if files != self._wanted:
            self._wanted = files
            self._read()

    def _read(self) -> None:
        library, files = self._folder.library, self._wanted
        if library is None or not self._folder.surveyed:
            self._reading.drop()
            self._words = {}
        elif files:
            self._reading.run(
                lambda _: dict(zip(files, library.summaries(files), strict=True)), self._take
            )

    def _take(self, words: dict[str, _Words]) -> None:
        if words != self._words:
            self._words = words
            self.arrived.emit()
