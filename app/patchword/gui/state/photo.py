"""The current photo, and what in it the user is looking at."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from patchword.gui.jobs.job import Job
from patchword.gui.state.folder import OpenFolder
from patchword.gui.state.listing import Listing
from patchword_core.errors import PatchwordError
from patchword_core.library import PhotoView


class CurrentPhoto(QObject):
    """`segment` is the selected segment, and `heat_word` the word shown as a heat map."""

    changed = Signal()
    focus_changed = Signal()
    failed = Signal(str, str)

    def __init__(self, folder: OpenFolder, listing: Listing) -> None:
        super().__init__(folder)
        self.view: PhotoView | None = None
        self.segment: int | None = None
        self.heat_word: str | None = None
        self._folder, self._listing = folder, listing
        self._reading = Job(self)
        self._reading.failed.connect(self._report)
        listing.current_changed.connect(self.read_now)
        folder.updated.connect(self._read_behind)

    def select_segment(self, segment: int | None) -> None:
        self.segment, self.heat_word = segment, None
        self.focus_changed.emit()

    def step_segment(self, step: int) -> None:
        """Segments take turns from the largest to the smallest."""
        if self.view is None or not self.view.segments:
            return
        order = [each.id for each in sorted(self.view.segments, key=lambda s: -s.area)]
        at = order.index(self.segment) if self.segment is not None else -1 if step > 0 else 0
        self.select_segment(order[(at + step) % len(order)])

    def show_heat(self, word: str | None) -> None:
        self.heat_word = word
        self.focus_changed.emit()

    def look_at(self, word: str | None) -> None:
        """Turn from the selected segment to a word of the whole photo."""
        self.segment = None
        self.show_heat(word)

    def read_now(self) -> None:
        """After a move or a decision, so that the next key press acts on what is true."""
        self._reading.drop()
        library, file = self._folder.library, self._listing.current
        try:
            self._take(library.photo(file) if library and file else None)
        except PatchwordError as error:
            self._take(None)
            self._report(str(error))

    def _read_behind(self) -> None:
        library, file = self._folder.library, self._listing.current
        if library is not None and file is not None:
            self._reading.run(lambda _: library.photo(file), self._take)

    def _take(self, view: PhotoView | None) -> None:
        earlier, self.view = self.view, view
        if view is None or earlier is None or view.file != earlier.file:
            self.segment, self.heat_word = None, self._listing.filter.word
        elif not np.array_equal(view.segment_map, earlier.segment_map):
            self.segment = None
        self.changed.emit()

    def _report(self, message: str) -> None:
        self.failed.emit("Could not read the photo's words", message)
