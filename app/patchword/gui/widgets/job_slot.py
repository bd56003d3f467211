"""Ties a job's life to the widget that wants its result."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject

from patchword.gui.jobs.job import Job


class JobSlot:
    """Holds one job at a time. The job is abandoned when it is replaced or its owner is deleted."""

    def __init__(self, owner: QObject) -> None:
        self._job: Job | None = None
        owner.destroyed.connect(lambda: self.abandon())

    @property
    def busy(self) -> bool:
        return self._job is not None and self._job.running

    def run(
        self,
        job: Job,
        done: Callable[[Any], object] | None = None,
        failed: Callable[[str], object] | None = None,
    ) -> Job:
        self.abandon()
        self._job = job
        if done is not None:
            job.done.connect(done)
        if failed is not None:
            job.failed.connect(failed)
        return job.start()

    def cancel(self) -> None:
        if self._job is not None:
            self._job.cancel()

    def abandon(self) -> None:
        if self._job is not None and self._job.running:
            self._job.abandon()
        self._job = None
