"""The one long job that runs behind the window: annotating, suggesting or the demo."""

from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from patchword.gui.jobs.job import Job
from patchword_core.progress import Progress

T = TypeVar("T")
_RESULTS_EVERY_MS = 700


class Batch(QObject):
    """`advanced` beats while results come in, and once more at the end."""

    changed = Signal()
    advanced = Signal()
    ended = Signal()
    said = Signal(str)
    failed = Signal(str, str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.job: Job | None = None
        self.title = ""
        self._then: Callable[[Any], object] = lambda _: None
        self._beat = QTimer(self, interval=_RESULTS_EVERY_MS)
        self._beat.timeout.connect(self.advanced)

    def start(self, title: str, work: Callable[[Progress], T], then: Callable[[T], object]) -> None:
        self.abandon()
        self.title, self._then = title, then
        self.job = Job(work)
        self.job.progressed.connect(self.changed)
        self.job.noted.connect(self.said)
        self.job.done.connect(self._succeed)
        self.job.failed.connect(self._fail)
        self.job.cancelled.connect(self._stopped)
        self.job.start()
        self._beat.start()
        self.changed.emit()

    def toggle_pause(self) -> None:
        if self.job is None:
            return
        if self.job.paused:
            self.job.resume()
        else:
            self.job.pause()
        self.changed.emit()

    def stop(self) -> None:
        if self.job is not None:
            self.job.cancel()

    def abandon(self) -> None:
        if self.job is not None:
            self.job.abandon()
            self._end()

    def _succeed(self, result: object) -> None:
        self._end()
        self._then(result)

    def _fail(self, message: str) -> None:
        self._end()
        self.failed.emit(f"{self.title} stopped", message)

    def _stopped(self) -> None:
        self._end()
        self.said.emit("Stopped. The work so far is kept, and the next run goes on from there.")

    def _end(self) -> None:
        self.job = None
        self._beat.stop()
        self.ended.emit()
        self.advanced.emit()
        self.changed.emit()
