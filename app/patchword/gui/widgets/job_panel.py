"""A running job's stage, bar and time left."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QGridLayout, QProgressBar, QWidget

from patchword.gui.widgets.labels import ElidedLabel, Label

if TYPE_CHECKING:
    from patchword.gui.jobs.job import Job
    from patchword.gui.jobs.status import Status

_BAR_STEPS = 1000


class FractionBar(QProgressBar):
    def __init__(self) -> None:
        super().__init__(textVisible=False)
        self.setFixedHeight(10)

    def show_fraction(self, fraction: float | None) -> None:
        """None shows that work goes on, but not how far it is."""
        self.setRange(0, 0 if fraction is None else _BAR_STEPS)
        self.setValue(round((fraction or 0) * _BAR_STEPS))


class JobPanel(QWidget):
    """Visible while the job that it follows runs."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.stage = ElidedLabel()
        self.detail = Label(role="muted")
        self.bar = FractionBar()
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.stage, 0, 0)
        layout.addWidget(self.detail, 0, 1)
        layout.addWidget(self.bar, 1, 0, 1, 2)
        layout.setColumnStretch(0, 1)
        self.hide()

    def follow(self, job: "Job", stage: str = "Starting") -> None:
        self._job = job
        self.stage.setText(stage)
        self.detail.clear()
        self.bar.show_fraction(None)
        job.progressed.connect(self._show_status)
        job.ended.connect(self._hide_if_idle)
        self.show()

    def _show_status(self, status: "Status") -> None:
        self.stage.setText(status.stage)
        self.detail.setText(status.detail)
        self.bar.show_fraction(status.fraction)

    def _hide_if_idle(self) -> None:
        # A job's result may already have started the next job.
        self.setVisible(self._job.running)
