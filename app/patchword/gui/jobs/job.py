"""Runs a workflow off the window's thread, and turns its `Progress` into signals."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any, Literal

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from patchword.gui.jobs.right_of_way import give_way
from patchword.gui.jobs.status import Pace, Status
from patchword.gui.widgets.text import in_window_terms
from patchword_core.errors import Cancelled, PatchwordError
from patchword_core.progress import BoostingRound, Note, Progress, Report, Step

_REFRESH_MS = 100
_Ending = Literal["done", "failed", "cancelled"]
_log = logging.getLogger(__name__)
_running: list["Job"] = []


class _PoliteProgress(Progress):
    def checkpoint(self) -> None:
        give_way()
        super().checkpoint()


class Job(QObject):
    """One run of `work`. It ends exactly once: `done`, `failed` or `cancelled`, then `ended`.

    Work that completes in spite of a late cancel is `done`, because its effects are real.
    """

    progressed = Signal(object)
    noted = Signal(str)
    boosted = Signal(object)
    produced = Signal(object)
    done = Signal(object)
    failed = Signal(str)
    cancelled = Signal()
    ended = Signal()
    _returned = Signal()

    def __init__(self, work: Callable[[Progress], object]) -> None:
        super().__init__()
        self.status: Status | None = None
        self.paused = False
        self._progress = _PoliteProgress(self._receive)
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._step: Step | None = None
        self._reports: deque[Note | BoostingRound] = deque()
        self._items: deque[object] = deque()
        self._outcome: tuple[_Ending, object] | None = None
        self._pace = Pace()
        self._timer = QTimer(self, interval=_REFRESH_MS)
        self._timer.timeout.connect(self._deliver)
        self._returned.connect(self._finish, Qt.ConnectionType.QueuedConnection)

    @classmethod
    def streaming(cls, work: Callable[[Progress], Iterable[Any]]) -> "Job":
        """A job whose yielded items arrive in batches through `produced`."""

        def drain(progress: Progress) -> None:
            for item in work(progress):
                job._items.append(item)
                progress.checkpoint()

        job = cls(drain)
        return job

    @property
    def running(self) -> bool:
        return self in _running

    def start(self) -> "Job":
        _running.append(self)
        self._timer.start()
        self._thread.start()
        return self

    def pause(self) -> None:
        self.paused = True
        self._progress.pause()

    def resume(self) -> None:
        self.paused = False
        self._pace = Pace()
        self._progress.resume()

    def cancel(self) -> None:
        self._progress.cancel()

    def abandon(self) -> None:
        """Cancel, and say nothing more: nobody wants the result any longer."""
        self.blockSignals(True)
        self.cancel()

    def _run(self, work: Callable[[Progress], object]) -> None:
        try:
            self._outcome = ("done", work(self._progress))
        except Cancelled:
            self._outcome = ("cancelled", None)
        except BaseException as error:
            self._outcome = ("failed", _explain(error))
        self._returned.emit()

    def _receive(self, report: Report) -> None:
        if isinstance(report, Step):
            self._step = report
        else:
            self._reports.append(report)

    def _deliver(self) -> None:
        if self._outcome is not None and self.signalsBlocked():
            self._finish()
        else:
            self._flush()

    def _flush(self) -> None:
        if (step := self._step) is not None and not self.paused:
            status = self._pace.status(step, time.monotonic())
            if status != self.status:
                self.status = status
                self.progressed.emit(status)
        while self._reports:
            report = self._reports.popleft()
            if isinstance(report, Note):
                self.noted.emit(in_window_terms(report.text))
            else:
                self.boosted.emit(report)
        if self._items:
            self.produced.emit([self._items.popleft() for _ in range(len(self._items))])

    def _finish(self) -> None:
        if not self.running or self._outcome is None:
            return
        ending, value = self._outcome
        self._outcome = None
        # The thread must let go of this object first, or Qt could see it destroyed there.
        self._thread.join()
        self._timer.stop()
        self._flush()
        _running.remove(self)
        if ending == "done":
            self.done.emit(value)
        elif ending == "failed":
            self.failed.emit(value)
        else:
            self.cancelled.emit()
        self.ended.emit()


def running_jobs() -> list[Job]:
    return list(_running)


def stop_all_jobs(seconds: float = 10.0) -> bool:
    """Cancel every job and wait for it to end. False if one outlasts `seconds`."""
    deadline = time.monotonic() + seconds
    # A job's last signal may start another job, so look again after each.
    while _running:
        for job in _running:
            job.cancel()
        oldest = _running[0]
        oldest._thread.join(max(0.0, deadline - time.monotonic()))
        if oldest._thread.is_alive():
            return False
        oldest._finish()
    return True


def _explain(error: BaseException) -> str:
    if isinstance(error, PatchwordError):
        return in_window_terms(str(error))
    if isinstance(error, MemoryError):
        return "The computer ran out of memory. Choose fewer workers in Preferences and try again."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else f"{error.strerror}."
    _log.error("A job failed", exc_info=error)
    return f"Patchword met an unexpected error ({type(error).__name__}: {error})."
