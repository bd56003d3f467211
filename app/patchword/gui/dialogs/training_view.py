"""What the three ways to train have in common."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from patchword.gui.dialogs.download_notice import DownloadNotice
from patchword.gui.jobs import Job
from patchword.gui.widgets import JobPanel, Label
from patchword.gui.widgets.charts import BoostingCurve
from patchword.gui.widgets.fields import Options
from patchword_core.workflows.downloads import needed_for_training
from patchword_core.workflows.options import FeatureKind

NOTHING_LOST = "Photos that have been looked at are remembered, so starting again is quicker."
_FEATURES: dict[FeatureKind, tuple[str, str]] = {
    "deep": (
        "Accurate (recommended)",
        "Sees shapes and objects through a pretrained network, which runs on this computer.",
    ),
    "best": (
        "Most accurate, three times slower",
        "Adds a large network that knows English words, which helps those with few examples.",
    ),
    "classic": (
        "Colour and texture only",
        "Needs no download. On everyday photos it gets about half as many words right.",
    ),
}


class FeatureChoice(QWidget):
    """The kind of features, with the download that the choice needs."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.kinds: Options[FeatureKind] = Options(_FEATURES, "deep")
        self.notice = DownloadNotice(lambda: needed_for_training(self.kinds.value()))
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(Label("How it looks at photos", role="heading"))
        column.addWidget(self.kinds)
        column.addWidget(self.notice)
        self.kinds.changed.connect(self.notice.refresh)
        self.notice.changed.connect(self.changed)
        self.notice.refresh()


class TrainingView(QWidget):
    """The stage, the time left and the boosting curve as it grows."""

    def __init__(self) -> None:
        super().__init__()
        self.panel = JobPanel()
        self.curve = BoostingCurve()
        self.note = Label(role="muted", wrap=True)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(12)
        column.addWidget(self.panel)
        column.addWidget(self.curve, 1)
        column.addWidget(self.note)

    def follow(self, job: Job) -> None:
        self.curve.clear()
        self.note.say("")
        self.panel.follow(job)
        job.boosted.connect(self.curve.add)
        job.noted.connect(self.note.say)
