"""Training under way, as the wizard and both training dialogs show it."""

from PySide6.QtWidgets import QWidget

from patchword.gui.jobs.job import Job
from patchword.gui.training.charts import BoostingCurve
from patchword.gui.widgets.job_panel import JobPanel
from patchword.gui.widgets.layouts import vbox
from patchword.gui.widgets.text import Label

NOTHING_LOST = "Photos that have been looked at are remembered, so starting again is quicker."


class TrainingView(QWidget):
    """The stage, the time left and the boosting curve as it grows."""

    def __init__(self, job: Job, panel: JobPanel) -> None:
        super().__init__()
        self.panel = panel
        self.curve = BoostingCurve()
        self.note = Label(role="muted", wrap=True)
        vbox(self.panel, (self.curve, 1), self.note, on=self, margins=0, spacing=12)
        job.boosted.connect(self.curve.add)
        job.noted.connect(self.note.say)

    def clear(self) -> None:
        self.curve.clear()
        self.note.say("")
