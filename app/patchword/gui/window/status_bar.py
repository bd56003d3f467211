"""The status bar."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QStatusBar, QToolButton

from patchword.gui.state.session import Session
from patchword.gui.theme import icon
from patchword.gui.widgets.job_panel import FractionBar
from patchword.gui.widgets.text import ElidedLabel, Label

_MESSAGE_MS = 12_000
_USUAL_SAVE_MS = 500


class StatusBar(QStatusBar):
    """The latest message on the left, and the work under way on the right."""

    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self.message = ElidedLabel(role="muted")
        self.activity = Label()
        self.bar = FractionBar()
        self.bar.setFixedWidth(160)
        self.pause, self.stop = _tool("pause", "Pause"), _tool("stop", "Stop")
        self._fading = QTimer(self, singleShot=True, interval=_MESSAGE_MS)
        self._patience = QTimer(self, singleShot=True, interval=_USUAL_SAVE_MS)
        self.setContentsMargins(10, 0, 6, 0)
        self.setFixedHeight(self.pause.sizeHint().height() + 6)
        self.addWidget(self.message, 1)
        for part in (self.activity, self.bar, self.pause, self.stop):
            self.addPermanentWidget(part)
        self._fading.timeout.connect(self.message.clear)
        self.pause.clicked.connect(session.batch.toggle_pause)
        self.stop.clicked.connect(session.batch.cancel)
        session.folder.switched.connect(self.message.clear)
        session.said.connect(self._say)
        session.decisions.saving.changed.connect(self._patience.start)
        session.decisions.saving.ended.connect(self._show_activity)
        self._patience.timeout.connect(self._show_activity)
        session.batch.changed.connect(self._show_activity)
        session.folder.activity_changed.connect(self._show_activity)
        self._show_activity()

    def _say(self, text: str) -> None:
        self.message.setText(text)
        self._fading.start()

    def _show_activity(self) -> None:
        folder, batch = self._session.folder, self._session.batch
        job = batch if batch.busy else folder.opening if folder.opening.busy else folder.reading
        for part in (self.bar, self.pause, self.stop):
            part.setVisible(batch.busy)
        paused = f"{self._session.batch_title} · paused"
        text = paused if batch.paused else job.status.text
        # Keys wait for a decision, which takes seconds on tens of thousands of photos.
        slow = self._session.decisions.saving.busy and not self._patience.isActive()
        self.activity.setText("Saving…" if slow else text)
        fraction = batch.status.fraction
        self.bar.show_fraction((fraction or 0.0) if batch.paused else fraction)
        self.pause.setText("Resume" if batch.paused else "Pause")
        self.pause.setIcon(icon("resume" if batch.paused else "pause"))


def _tool(icon_name: str, text: str) -> QToolButton:
    tool = QToolButton(autoRaise=True)
    tool.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    tool.setIcon(icon(icon_name))
    tool.setText(text)
    return tool
