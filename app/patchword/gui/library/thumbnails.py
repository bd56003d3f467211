"""Thumbnails, fetched as they come into view and kept within a memory budget."""

from collections import OrderedDict, deque
from collections.abc import Callable, Sequence
from functools import cache, partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from patchword.gui.jobs.job import Job, explain
from patchword.gui.state.folder import OpenFolder
from patchword.gui.widgets.painting import to_image
from patchword_core.folder.thumbnails import Thumbnails, is_clip
from patchword_core.progress import Progress

_THREADS = 2
# At 300 kB each; more than the smallest cells on the largest screen.
_KEPT = 700


class ThumbnailStore(QObject):
    """The open folder's thumbnails.

    Each paint says what it lacks, so photos that were scrolled past are never decoded.
    """

    arrived = Signal(object)

    def __init__(self, folder: OpenFolder) -> None:
        super().__init__(folder)
        self._folder = folder
        self._source: Callable[[], Thumbnails] | None = None
        self._kept: OrderedDict[str, QImage | str] = OrderedDict()
        self._wanted: Sequence[str] = ()
        self._first: Sequence[str] = ()
        self._waiting: deque[str] = deque()
        self._fetching: set[str] = set()
        self._best_frames: dict[str, float | None] = {}
        self._job, self._checking = Job(self, _THREADS), Job(self)
        folder.switched.connect(self._start_over)
        folder.updated.connect(self._check_clips)

    def image(self, file: str) -> QImage:
        """The thumbnail, which is null until it has arrived and for an unreadable photo."""
        found = self._kept.get(file)
        if not isinstance(found, QImage):
            return QImage()
        self._kept.move_to_end(file)
        return found

    def problem(self, file: str) -> str:
        found = self._kept.get(file)
        return found if isinstance(found, str) else ""

    def want(self, files: list[str]) -> None:
        """Fetch these, in order, in place of whatever was wanted before."""
        self._wanted = files
        self._queue()

    def want_too(self, files: Sequence[str]) -> None:
        """Fetch these first, whatever is wanted afterwards."""
        self._first = files
        self._queue()

    def _queue(self) -> None:
        # Any more would push each other out, and be fetched for ever.
        files = list(dict.fromkeys([*self._first, *self._wanted]))[:_KEPT]
        self._waiting = deque(file for file in files if file not in self._kept)
        for file in filter(self._kept.__contains__, files):
            self._kept.move_to_end(file)
        self._fetch_more()

    def _start_over(self) -> None:
        library = self._folder.library
        # Made on first use, because it opens the catalog.
        self._source = (
            cache(partial(Thumbnails, library.stores, library.folder)) if library else None
        )
        self._kept.clear()
        self._wanted = self._first = ()
        self._waiting.clear()
        self._fetching.clear()
        self._best_frames.clear()
        self._job.drop()
        self._checking.drop()

    def _check_clips(self) -> None:
        """Look for clips whose best frame has changed, as it does when they are annotated."""
        source, clips = self._source, list(filter(is_clip, self._kept))
        if source and clips:
            self._checking.run_next(
                lambda _: {file: source().best_frame(file) for file in clips}, self._renew
            )

    def _renew(self, best_frames: dict[str, float | None]) -> None:
        for file, frame_time in best_frames.items():
            if frame_time == self._best_frames.get(file):
                continue
            if self._source and file in (*self._first, *self._wanted):
                self._job.add(partial(_fetch, self._source, file), partial(self._keep, file))
            else:
                self._kept.pop(file, None)
        self._best_frames |= best_frames

    def _fetch_more(self) -> None:
        while self._source and self._waiting and len(self._fetching) < 2 * _THREADS:
            file = self._waiting.popleft()
            if file not in self._fetching and file not in self._kept:
                self._fetching.add(file)
                self._job.add(partial(_fetch, self._source, file), partial(self._keep, file))

    def _keep(self, file: str, result: QImage | str) -> None:
        self._fetching.discard(file)
        self._kept[file] = result
        if len(self._kept) > _KEPT:
            self._kept.popitem(last=False)
        if isinstance(result, str):
            self._folder.refresh()
        elif is_clip(file):
            # It may have been annotated while its frame was being decoded.
            self._check_clips()
        self.arrived.emit(file)
        self._fetch_more()


def _fetch(source: Callable[[], Thumbnails], file: str, _: Progress) -> QImage | str:
    """The thumbnail, or why there is none."""
    try:
        return to_image(source().get(file))
    except Exception as error:
        return explain(error)
