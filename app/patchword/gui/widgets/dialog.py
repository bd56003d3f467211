"""What every dialog has: a heading, a body, a job with its bar, a notice and buttons."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPushButton, QVBoxLayout, QWidget

from patchword.gui.jobs.job import Job
from patchword.gui.widgets.cards import Notice
from patchword.gui.widgets.fields import button
from patchword.gui.widgets.job_panel import JobPanel
from patchword.gui.widgets.layouts import fill, hbox, vbox
from patchword.gui.widgets.text import Label

# The rest is for the title bar and a margin.
_OF_THE_SCREEN = 0.9


class Dialog(QDialog):
    def __init__(self, title: str, introduction: str, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.job = Job(self)
        self.introduction = Label(introduction, role="muted", wrap=True)
        self.body = QVBoxLayout()
        self.notice = Notice()
        self.job_panel = JobPanel(self.job)
        self.buttons = QDialogButtonBox()
        self.close_button = button("Close", self.reject)
        self.buttons.addButton(self.close_button, QDialogButtonBox.ButtonRole.RejectRole)
        self.introduction.setVisible(bool(introduction))
        self._footer = hbox((self.buttons, 1), spacing=10)
        self._column = vbox(on=self, margins=(20, 16, 20, 16), spacing=10)
        fill(self._column, Label(title, role="title"), self.introduction, (self.body, 1))
        fill(self._column, self.notice, self.job_panel, self._footer)
        self.job.failed.connect(self.notice.complain)
        self.job.changed.connect(self.update_controls)

    def add_main_button(self, text: str, act: Callable[[], object]) -> QPushButton:
        main = button(text, act)
        self.buttons.addButton(main, QDialogButtonBox.ButtonRole.AcceptRole)
        main.setDefault(True)
        return main

    def add_side(self, side: QPushButton) -> None:
        self._footer.insertWidget(self._footer.count() - 1, side)

    def update_controls(self) -> None:
        """Enable and name the controls. Called whenever the job starts, advances or ends."""

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show and not event.spontaneous():
            self.resize(self.size().boundedTo(self.screen().availableSize() * _OF_THE_SCREEN))
        # Qt does not make a window taller when its wrapped text needs more lines.
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Show):
            needed = self._column.totalMinimumHeightForWidth(self.width())
            if needed > self.height():
                self.resize(self.width(), needed)
        return super().event(event)

    def done(self, result: int) -> None:
        self.job.drop()
        super().done(result)
