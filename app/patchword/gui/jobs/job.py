"""The one way to work off the window's thread."""

import logging
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from patchword.gui.jobs.garbage import note_work
from patchword.gui.jobs.priority import yield_to_ui
from patchword.gui.widgets.remedies import worded
from patchword.gui.widgets.text import size_text
from patchword_core.errors import Cancelled, PatchwordError
from patchword_core.progress import Note, Progress, Report, Step, Unit

# Cached photos fly past and new ones do not, so only the recent pace predicts the rest.
_RECENT_SECONDS = 20.0
_SETTLING_SECONDS = 1.5
T = TypeVar("T")
Work = Callable[[Progress], T]
_REFRESH_MS = 100
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Status:
    stage: str
    done: int = 0
    total: int | None = None
    unit: Unit = "steps"
    seconds_left: int | None = None

    @property
    def fraction(self) -> float | None:
        return min(1.0, self.done / self.total) if self.total else None

    @property
    def detail(self) -> str:
        """The amount done and the time left, such as "1,204 of 9,310 · 14 min left"."""
        amount = size_text if self.unit == "bytes" else "{:,}".format
        parts = []
        if self.total:
            parts.append(f"{amount(self.done)} of {amount(self.total)}")
        elif self.done:
            parts.append(amount(self.done))
        if self.seconds_left is not None:
            parts.append(f"{_duration(self.seconds_left)} left")
        return " · ".join(parts)

    @property
    def text(self) -> str:
        return " · ".join(filter(None, (self.stage, self.detail)))


class Pace:
    """An estimate of the time left in the current stage."""

    def __init__(self) -> None:
        self._seen: deque[tuple[float, Step]] = deque()

    def status(self, step: Step, now: float) -> Status:
        seen = self._seen
        if seen and (seen[-1][1].stage != step.stage or seen[-1][1].done > step.done):
            seen.clear()
        if not seen or seen[-1][1] != step:
            seen.append((now, step))
        while len(seen) > 2 and now - seen[1][0] > _RECENT_SECONDS:
            seen.popleft()
        elapsed, advanced = seen[-1][0] - seen[0][0], step.done - seen[0][1].done
        left = None
        if step.total and step.done < step.total and advanced and elapsed >= _SETTLING_SECONDS:
            left = round((step.total - step.done) * elapsed / advanced)
        return Status(step.stage, step.done, step.total, step.unit, left)


class _Run(Progress):
    """One piece of work's progress, with the reports that the window has yet to take."""

    def __init__(self, job: "Job", then: Callable[[Any], object] | None, *, saves: bool) -> None:
        super().__init__()
        self.job, self.then, self.saves = job, then, saves
        self.step: Step | None = None
        self.reports: deque[Report] = deque()

    def checkpoint(self) -> None:
        yield_to_ui()
        super().checkpoint()

    def cancel(self) -> None:
        if not self.saves:
            super().cancel()

    def perform(self, work: Work[T]) -> T:
        self.checkpoint()
        return work(self)

    def report(self, report: Report) -> None:
        self.checkpoint()
        if isinstance(report, Step):
            self.step = report
        else:
            self.reports.append(report)


class Job(QObject):
    """Background work for one purpose, such as searching, which lives as long as its owner.

    Each run that is not dropped ends once, on the window's thread: in its `then`, `failed` or
    `cancelled`, and then in `ended`. Work that completes in spite of a late cancel goes to `then`,
    because its effects are real. `changed` follows `busy`, `paused` and `status`.
    """

    changed = Signal()
    noted = Signal(str)
    boosted = Signal(object)
    failed = Signal(str)
    cancelled = Signal()
    ended = Signal()

    def __init__(self, owner: QObject, threads: int = 1) -> None:
        super().__init__(owner)
        self.status = Status("")
        self.paused = False
        self._threads = ThreadPoolExecutor(threads, "job")
        self._runs: list[_Run] = []
        self._pace = Pace()
        self._timer = QTimer(self, interval=_REFRESH_MS)
        self._timer.timeout.connect(self._report)
        self.destroyed.connect(lambda: self._forget(0))

    @property
    def busy(self) -> bool:
        return bool(self._runs)

    def run(
        self, work: Work[T], then: Callable[[T], object] | None = None, stage: str = ""
    ) -> None:
        """Drop earlier work and run this next, so that a held key never piles work up."""
        self._forget(0)
        self.status, self.paused, self._pace = Status(stage), False, Pace()
        self.add(work, then)

    def run_next(self, work: Work[T], then: Callable[[T], object]) -> None:
        """Run this after the work under way, and drop whatever else was waiting."""
        self._forget(1)
        self.add(work, then)

    def add(self, work: Work[T], then: Callable[[T], object] | None = None) -> None:
        """Queue the work after all earlier work."""
        self._submit(work, _Run(self, then, saves=False))

    def save(self, work: Work[T], then: Callable[[T], object] | None = None) -> None:
        """Queue work that must not be lost: it is done even if the window closes first."""
        self._submit(work, _Run(self, then, saves=True))

    def toggle_pause(self) -> None:
        self.paused, self._pace = self.busy and not self.paused, Pace()
        for run in self._runs:
            if self.paused:
                run.pause()
            else:
                run.resume()
        self.changed.emit()

    def cancel(self) -> None:
        for run in self._runs:
            run.cancel()

    def drop(self) -> None:
        """Cancel, and say nothing of the outcome: nobody wants it any longer."""
        if self.busy:
            self._forget(0)
            self._announce()

    def _forget(self, kept: int) -> None:
        while len(self._runs) > kept:
            self._runs.pop().cancel()

    def _submit(self, work: Work[object], run: _Run) -> None:
        relay = _relay()
        self._runs.append(run)
        future = _unfinished[run] = self._threads.submit(run.perform, work)
        future.add_done_callback(lambda _: relay.returned.emit(run))
        note_work(under_way=True)
        self._announce()

    def _announce(self) -> None:
        if not self.busy:
            self.status, self.paused = Status(""), False
        elif not self._timer.isActive():
            self._timer.start()
        self.changed.emit()

    def _report(self) -> None:
        if not self.busy:
            self._timer.stop()
            return
        run = self._runs[0]
        if run.step is not None and not self.paused:
            earlier, self.status = self.status, self._pace.status(run.step, time.monotonic())
            if self.status != earlier:
                self.changed.emit()
        while run.reports:
            report = run.reports.popleft()
            if isinstance(report, Note):
                self.noted.emit(worded(report.text))
            else:
                self.boosted.emit(report)

    def _end(self, run: _Run, future: Future[Any]) -> None:
        self._report()
        self._runs.remove(run)
        # Said first too, so that a bar makes way before the outcome needs the room.
        self._announce()
        if isinstance(error := future.exception(), Cancelled):
            self.cancelled.emit()
        elif error is not None:
            self.failed.emit(explain(error))
        elif run.then is not None:
            run.then(future.result())
        self.ended.emit()
        self.changed.emit()


class _Relay(QObject):
    """Brings finished runs to the window's thread. Unlike a job, it outlives every one of them."""

    returned = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.returned.connect(self.deliver, Qt.ConnectionType.QueuedConnection)

    def deliver(self, run: _Run) -> None:
        if (future := _unfinished.pop(run, None)) and run in run.job._runs:
            run.job._end(run, future)
        note_work(under_way=bool(_unfinished))


_relay = cache(_Relay)


# A run must not hold its future: in a cycle, its result would wait for the garbage collector.
_unfinished: dict[_Run, Future[Any]] = {}


def running_jobs() -> list[Job]:
    """The jobs that have work on a thread, including dropped work that has yet to stop."""
    return [run.job for run in _unfinished]


def stop_all_jobs(seconds: float = 10.0) -> bool:
    """Drop all work, and wait for it to stop and for every save. False if work outlasts that."""
    for job in running_jobs():
        job._forget(0)
    wait([future for run, future in _unfinished.items() if run.saves])
    late = wait(_unfinished.values(), seconds).not_done
    for run in [run for run, future in _unfinished.items() if future not in late]:
        del _unfinished[run]
    return not late


def explain(error: BaseException) -> str:
    """What the window says of a failure."""
    if isinstance(error, PatchwordError):
        return worded(error)
    if isinstance(error, MemoryError):
        return "The computer ran out of memory. Choose fewer workers in Preferences and try again."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else f"{error.strerror}."
    _log.error("A job failed", exc_info=error)
    return f"Patchword met an unexpected error ({type(error).__name__}: {error})."


def _duration(seconds: int) -> str:
    if seconds < 55:
        return f"{seconds // 5 * 5 + 5} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"
