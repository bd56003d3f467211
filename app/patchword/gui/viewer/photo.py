"""The current photo, and what in it the user is looking at."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from patchword.gui.jobs.job import Job
from patchword.gui.library.listing import Listing
from patchword.gui.state.folder import OpenFolder
from patchword_core.library import Library, PhotoObject, PhotoView


class CurrentPhoto(QObject):
    """The current photo's view, its selected `segment` or `object`, and the word of its heat map.

    The `view` has regions as its segments, unless it is `by_segment`. `cut` always has the cut's.
    `stale` is true from a move or a decision until the view that follows it has been read.
    """

    changed = Signal()
    focus_changed = Signal()
    failed = Signal(str, str)

    def __init__(self, folder: OpenFolder, listing: Listing) -> None:
        super().__init__(folder)
        self.view: PhotoView | None = None
        self.cut: PhotoView | None = None
        self.by_segment = False
        self.segment: int | None = None
        self.object: PhotoObject | None = None
        self.heat_word: str | None = None
        self.stale = False
        self._folder, self._listing = folder, listing
        self._reading = Job(self)
        self._reading.failed.connect(self._report)
        listing.current_changed.connect(self.read_afresh)
        folder.updated.connect(self._read)

    def select_segment(self, segment: int | None) -> None:
        self.segment, self.object, self.heat_word = segment, None, None
        self.focus_changed.emit()

    def select_object(self, one: PhotoObject) -> None:
        """Select an object, and its segment too if it is the user's and is not wholly covered."""
        outlines = self.view.outlines if self.view else {}
        self.segment = next((n for n, each in outlines.items() if each == one.outline), None)
        self.object, self.heat_word = one, None
        self.focus_changed.emit()

    def step_segment(self, step: int) -> None:
        """Select the next or the previous segment, in order from the largest to the smallest."""
        if self.view is None or not self.view.segments:
            return
        order = [each.id for each in sorted(self.view.segments, key=lambda s: -s.area)]
        at = order.index(self.segment) if self.segment is not None else -1 if step > 0 else 0
        self.select_segment(order[(at + step) % len(order)])

    def show_segments(self, by_segment: bool) -> None:
        self.by_segment = by_segment
        if not self.stale:
            self._take(self.cut)

    def show_heat(self, word: str | None) -> None:
        self.heat_word = word
        self.focus_changed.emit()

    def focus_word(self, word: str | None) -> None:
        """Deselect the segment, and show the word's heat map, or none."""
        self.segment = self.object = None
        self.show_heat(word)

    def read_afresh(self) -> None:
        self._reading.drop()
        self.stale = True
        self._read()

    def _read(self) -> None:
        library, file = self._folder.library, self._listing.current
        if library is None or file is None:
            self._take(None)
        else:
            # The first photo's words do not wait for the whole folder's lessons.
            taught = self._folder.surveyed
            self._reading.run_next(lambda _: _view(library, file, taught), self._take)

    def _take(self, cut: PhotoView | None) -> None:
        self.stale, self.cut = False, cut
        view = cut if cut is None or self.by_segment else cut.joined
        earlier, self.view = self.view, view
        is_same = view and earlier and view.file == earlier.file and view.objects == earlier.objects
        self.object = self.object if is_same else None
        if view is None or earlier is None or view.file != earlier.file:
            self.segment, self.heat_word = None, self._listing.filter.word
        elif not np.array_equal(view.segment_map, earlier.segment_map):
            self.segment = None
        self.changed.emit()

    def _report(self, message: str) -> None:
        if self.stale:
            self._take(None)
        self.failed.emit("Could not read the photo's words", message)


def _view(library: Library, file: str, taught: bool) -> PhotoView:
    view = library.photo(file, taught=taught)
    # Its segments are worked out on first use, which must not be on the window's thread.
    _ = (
        view.segments,
        view.joined.segments,
        view.shares,
        view.joined.shares,
        view.objects,
        view.joined.objects,
    )
    return view
