"""Thumbnails, fetched as they come into view and kept within a memory budget."""

from collections import OrderedDict, deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QImage

from patchword.gui.jobs.right_of_way import give_way
from patchword.gui.state.folder import OpenFolder
from patchword.gui.widgets.images import to_image
from patchword_core.errors import PatchwordError
from patchword_core.photos.thumbnails import Thumbnails

_THREADS = 2
# At 300 kB each; more than the smallest cells on the largest screen.
_KEPT = 700


class ThumbnailStore(QObject):
    """Each paint says what it lacks, so photos that were scrolled past are never decoded."""

    arrived = Signal(object)
    _fetched = Signal(object, object, object)

    def __init__(self, folder: OpenFolder) -> None:
        super().__init__(folder)
        self._folder = folder
        self._source: Callable[[], Thumbnails] | None = None
        self._kept: OrderedDict[str, QImage | str] = OrderedDict()
        self._wanted: deque[str] = deque()
        self._fetching: set[str] = set()
        self._threads = ThreadPoolExecutor(_THREADS, thread_name_prefix="thumbnails")
        self._fetched.connect(self._keep, Qt.ConnectionType.QueuedConnection)
        folder.switched.connect(self._start_over)

    @property
    def busy(self) -> bool:
        return bool(self._fetching)

    def image(self, file: str) -> QImage:
        """Null until it has arrived, and for an unreadable photo."""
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
        self._wanted = deque(file for file in files if file not in self._kept)
        self._fetch_more()

    def shut_down(self) -> None:
        self._source = None
        self._threads.shutdown()

    def _start_over(self) -> None:
        library = self._folder.library
        # Made on first use, because it opens the catalog.
        self._source = (
            cache(partial(Thumbnails, library.stores, library.folder)) if library else None
        )
        self._kept.clear()
        self._wanted.clear()
        self._fetching.clear()

    def _fetch_more(self) -> None:
        while self._source and self._wanted and len(self._fetching) < 2 * _THREADS:
            file = self._wanted.popleft()
            if file not in self._fetching and file not in self._kept:
                self._fetching.add(file)
                self._threads.submit(self._fetch, self._source, file)

    def _fetch(self, source: Callable[[], Thumbnails], file: str) -> None:
        result: QImage | str = "The photo could not be shown."
        give_way()
        try:
            result = to_image(source().get(file))
        except PatchwordError as error:
            result = str(error)
        finally:
            self._fetched.emit(source, file, result)

    def _keep(self, source: object, file: str, result: QImage | str) -> None:
        if source is not self._source:
            return
        self._fetching.discard(file)
        self._kept[file] = result
        if len(self._kept) > _KEPT:
            self._kept.popitem(last=False)
        if isinstance(result, str):
            self._folder.refresh()
        self.arrived.emit(file)
        self._fetch_more()
