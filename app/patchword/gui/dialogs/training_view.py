"""Training under way, as the wizard and both training dialogs show it."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from patchword.gui.jobs.job import Job
from patchword.gui.widgets import JobPanel, Label
from patchword.gui.widgets.charts import BoostingCurve

NOTHING_LOST = "Photos that have been looked at are remembered, so starting again is quicker."


class TrainingView(QWidget):
    """The stage, the time left and the boosting curve as it grows."""

    def __init__(self, job: Job, panel: JobPanel) -> None:
        super().__init__()
        self.panel = panel
        self.curve = BoostingCurve()
        self.note = Label(role="muted", wrap=True)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(12)
        column.addWidget(self.panel)
        column.addWidget(self.curve, 1)
        column.addWidget(self.note)
        job.boosted.connect(self.curve.add)
        job.noted.connect(self.note.say)

    def clear(self) -> None:
        self.curve.clear()
        self.note.say("")
