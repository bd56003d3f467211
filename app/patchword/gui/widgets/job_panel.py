"""A running job's stage, bar and time left."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QGridLayout, QProgressBar, QWidget

from patchword.gui.widgets.text import ElidedLabel, Label

if TYPE_CHECKING:
    from patchword.gui.jobs.job import Job

_BAR_STEPS = 1000


class FractionBar(QProgressBar):
    def __init__(self) -> None:
        super().__init__(textVisible=False)
        self.setFixedHeight(10)

    def show_fraction(self, fraction: float | None) -> None:
        """Fill the bar this far. None shows that work goes on, but not how far it is."""
        self.setRange(0, 0 if fraction is None else _BAR_STEPS)
        self.setValue(round((fraction or 0) * _BAR_STEPS))


class JobPanel(QWidget):
    """A job's stage, bar and time left, which are visible while it runs."""

    def __init__(self, job: "Job") -> None:
        super().__init__()
        self._job = job
        self.stage = ElidedLabel()
        self.detail = Label(role="muted")
        self.bar = FractionBar()
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.stage, 0, 0)
        layout.addWidget(self.detail, 0, 1)
        layout.addWidget(self.bar, 1, 0, 1, 2)
        layout.setColumnStretch(0, 1)
        job.changed.connect(self._show_status)
        self.hide()

    def _show_status(self) -> None:
        status = self._job.status
        self.stage.setText(status.stage or "Starting")
        self.detail.setText(status.detail)
        self.bar.show_fraction(status.fraction)
        self.setVisible(self._job.busy)
