"""The status bar."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QStatusBar,
    QToolButton,
)

from patchword.gui.jobs.status import Status
from patchword.gui.state.session import Session
from patchword.gui.theme import icon
from patchword.gui.widgets import ElidedLabel, Label
from patchword.gui.widgets.job_panel import FractionBar

_MESSAGE_MS = 12_000


class StatusBar(QStatusBar):
    """The latest message on the left, and the work under way on the right."""

    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self._reading = ""
        self.message = ElidedLabel(role="muted")
        self.activity = Label()
        self.bar = FractionBar()
        self.bar.setFixedWidth(160)
        self.pause, self.stop = _tool("pause", "Pause"), _tool("stop", "Stop")
        self._fading = QTimer(self, singleShot=True, interval=_MESSAGE_MS)
        self.setContentsMargins(10, 0, 6, 0)
        self.setFixedHeight(self.pause.sizeHint().height() + 6)
        self.addWidget(self.message, 1)
        for part in (self.activity, self.bar, self.pause, self.stop):
            self.addPermanentWidget(part)
        self._fading.timeout.connect(self.message.clear)
        self.pause.clicked.connect(session.batch.toggle_pause)
        self.stop.clicked.connect(session.batch.stop)
        session.folder.switched.connect(self.message.clear)
        session.said.connect(self._say)
        session.batch.changed.connect(self._show_activity)
        session.folder.activity_changed.connect(self._show_activity)
        session.folder.reading.progressed.connect(self._show_reading)
        self._show_activity()

    def _say(self, text: str) -> None:
        self.message.setText(text)
        self._fading.start()

    def _show_reading(self, status: Status) -> None:
        self._reading = status.text
        self._show_activity()

    def _show_activity(self) -> None:
        folder, batch = self._session.folder, self._session.batch
        job = batch.job
        if not folder.reading.busy:
            self._reading = ""
        for part in (self.bar, self.pause, self.stop):
            part.setVisible(job is not None)
        if job is None:
            self.activity.setText("Opening the folder…" if folder.opening.busy else self._reading)
            return
        status = job.status
        if job.paused:
            self.activity.setText(f"{batch.title} · paused")
        else:
            self.activity.setText(status.text if status else f"{batch.title}…")
        fraction = status.fraction if status else None
        self.bar.show_fraction((fraction or 0.0) if job.paused else fraction)
        self.pause.setText("Resume" if job.paused else "Pause")
        self.pause.setIcon(icon("resume" if job.paused else "pause"))


def _tool(sign: str, text: str) -> QToolButton:
    tool = QToolButton(autoRaise=True)
    tool.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    tool.setIcon(icon(sign))
    tool.setText(text)
    return tool
