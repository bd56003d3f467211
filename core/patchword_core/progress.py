"""The one object through which a job reports, pauses and is cancelled."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from patchword_core.errors import Cancelled

Unit = Literal["photos", "bytes", "steps"]


@dataclass(frozen=True)
class Step:
    """How far a stage has come. `total` is None when it is not known."""

    stage: str
    done: int
    total: int | None
    unit: Unit


@dataclass(frozen=True)
class Note:
    """A sentence for the user."""

    text: str


@dataclass(frozen=True)
class BoostingRound:
    """A point of the boosting curve. `score` is the top-n score on the training photos."""

    number: int
    rounds: int
    score: float
    pseudoloss: float


Report = Step | Note | BoostingRound


class Progress:
    """A job's reports and controls. Its thread reports; any thread may pause, resume or cancel."""

    def __init__(self, listener: Callable[[Report], None] | None = None) -> None:
        self._listener = listener
        self._step = Step("", 0, None, "steps")
        self._changed = threading.Condition()
        self._paused = False
        self._cancelled = False

    def stage(self, name: str, total: int | None = None, unit: Unit = "steps") -> None:
        self._step = Step(name, 0, total, unit)
        self.report(self._step)

    def advance(self, steps: int = 1) -> None:
        step = self._step
        self._step = Step(step.stage, step.done + steps, step.total, step.unit)
        self.report(self._step)

    def note(self, text: str) -> None:
        self.report(Note(text))

    def report(self, report: Report) -> None:
        self.checkpoint()
        if self._listener is not None:
            self._listener(report)

    def silent(self) -> "Progress":
        """A side task's progress, which reports nothing but pauses and stops with this job."""
        return Progress(lambda report: self.checkpoint())

    def checkpoint(self) -> None:
        """Wait while paused; raise `Cancelled` once cancelled."""
        if not (self._paused or self._cancelled):
            return
        with self._changed:
            self._changed.wait_for(lambda: self._cancelled or not self._paused)
            if self._cancelled:
                raise Cancelled

    def pause(self) -> None:
        with self._changed:
            self._paused = True

    def resume(self) -> None:
        with self._changed:
            self._paused = False
            self._changed.notify_all()

    def cancel(self) -> None:
        with self._changed:
            self._cancelled = True
            self._changed.notify_all()
