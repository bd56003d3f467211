"""The second page: training."""

from collections.abc import Callable

from PySide6.QtCore import Signal

from patchword.gui.dialogs.training_view import NOTHING_LOST, TrainingView
from patchword.gui.jobs.job import Job, Work
from patchword.gui.widgets import JobPanel
from patchword.gui.widgets.cards import Notice
from patchword.gui.widgets.fields import button
from patchword.gui.wizard.page import Page


class ProgressPage(Page):
    trained = Signal(object)

    def __init__(self, make_work: Callable[[], Work[object]]) -> None:
        super().__init__(
            "Training",
            "Learning your words",
            "Each photo is cut into regions, and Patchword works out which word goes with which.",
        )
        self._make_work = make_work
        self.job = Job(self)
        self.view = TrainingView(self.job, JobPanel(self.job))
        self.notice = Notice()
        self.again = button("Start again", self.initializePage)
        self.notice.line.addWidget(self.again)
        self.column.addWidget(self.notice)
        self.column.addWidget(self.view, 1)
        self.job.failed.connect(self.notice.complain)
        self.job.cancelled.connect(self._report_stop)

    def initializePage(self) -> None:
        self.notice.say("")
        self.view.clear()
        self.job.run(self._make_work(), self.trained.emit)

    def cleanupPage(self) -> None:
        self.job.drop()

    def isComplete(self) -> bool:
        """The wizard moves on by itself once there is a model."""
        return False

    def _report_stop(self) -> None:
        self.notice.say(f"Training was cancelled. {NOTHING_LOST}")
