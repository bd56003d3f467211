"""A job's reports on standard error: a live bar in a terminal, a line now and then in a log."""

import time
from collections.abc import Callable

from rich import progress as bars
from rich.console import Console
from rich.filesize import decimal

from patchword_core.progress import Note, Report, Step

_SECONDS_BEFORE_BAR = 0.2
_SECONDS_BETWEEN_LOG_LINES = 10.0


class ProgressDisplay:
    def __init__(self, tell: Callable[[str], None]) -> None:
        self._tell = tell
        self._bar = bars.Progress(
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.TextColumn("{task.fields[count]}", markup=False),
            bars.TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._task = self._bar.add_task("", count="")
        self._quiet_since = time.monotonic()

    def show(self, report: Report) -> None:
        if isinstance(report, Note):
            self._tell(report.text)
        elif isinstance(report, Step):
            if self._bar.console.is_interactive:
                self._draw(report)
            elif time.monotonic() - self._quiet_since > _SECONDS_BETWEEN_LOG_LINES:
                self._tell(f"{report.stage} {_count(report)}".rstrip())
                self._quiet_since = time.monotonic()

    def hide(self) -> None:
        """Make way for a line of text. The bar returns once the lines stop coming."""
        if self._bar.live.is_started:
            self._bar.stop()
        self._quiet_since = time.monotonic()

    def _draw(self, step: Step) -> None:
        if step.done == 0:
            self._bar.remove_task(self._task)
            self._task = self._bar.add_task(step.stage, total=step.total, count="")
        self._bar.update(self._task, completed=step.done, count=_count(step))
        # A stage that has just begun may be long and report nothing more.
        if step.done == 0 or time.monotonic() - self._quiet_since > _SECONDS_BEFORE_BAR:
            self._bar.start()


def _count(step: Step) -> str:
    written = decimal if step.unit == "bytes" else "{:,}".format
    if step.total is None:
        return written(step.done) if step.done else ""
    return f"{written(step.done)} of {written(step.total)}"
