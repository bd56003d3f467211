"""Background work of which only the newest request matters."""

from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from patchword.gui.jobs.job import Job
from patchword_core.progress import Progress

T = TypeVar("T")
_Request = tuple[Callable[[Progress], Any], Callable[[Any], object]]


class Latest(QObject):
    """Runs one request at a time. A newer one cancels it, drops its result and goes next.

    So a held arrow key decodes one photo at a time, however fast the key repeats.
    """

    failed = Signal(str)
    noted = Signal(str)
    progressed = Signal(object)
    settled = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._job: Job | None = None
        self._then: Callable[[Any], object] | None = None
        self._waiting: _Request | None = None

    @property
    def busy(self) -> bool:
        return self._job is not None

    def run(self, work: Callable[[Progress], T], then: Callable[[T], object]) -> None:
        self.drop()
        self._waiting = (work, then)
        if self._job is None:
            self._start_next()

    def drop(self) -> None:
        self._then = self._waiting = None
        if self._job is not None:
            self._job.cancel()

    def _start_next(self) -> None:
        self._job = None
        if self._waiting is None:
            self.settled.emit()
            return
        (work, self._then), self._waiting = self._waiting, None
        self._job = Job(work)
        self._job.progressed.connect(self.progressed)
        self._job.noted.connect(self.noted)
        self._job.done.connect(self._deliver)
        self._job.failed.connect(self._report)
        self._job.ended.connect(self._start_next)
        self._job.start()

    def _deliver(self, result: object) -> None:
        if self._then is not None:
            self._then(result)

    def _report(self, message: str) -> None:
        if self._then is not None:
            self.failed.emit(message)
