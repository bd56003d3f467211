"""Asks before SAM is downloaded, and shows the download."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QBoxLayout, QVBoxLayout, QWidget

from patchword.gui.dialogs.download_notice import DownloadNotice
from patchword.gui.jobs.job import Job
from patchword.gui.widgets import JobPanel
from patchword.gui.widgets.fields import button
from patchword_core.store.stores import Stores
from patchword_core.workflows.downloads import needed_for_clicks


class ClickDownload(QWidget):
    """`ready` says whether the weights are here. Shown only while they are wanted and are not."""

    ready = Signal(bool)

    def __init__(self, stores: Stores) -> None:
        super().__init__()
        self._stores, self._wanted = stores, False
        self.job = Job(self)
        self.notice = DownloadNotice(stores, needed_for_clicks)
        self.start = button("Download", self._start)
        self.notice.line.setDirection(QBoxLayout.Direction.TopToBottom)
        self.notice.line.setSpacing(6)
        self.notice.line.insertWidget(1, self.start)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.notice)
        layout.addWidget(JobPanel(self.job))
        self.notice.changed.connect(self._follow_notice)
        self.job.failed.connect(self.notice.complain)
        self.job.changed.connect(lambda: self.start.setEnabled(not self.job.busy))
        self.hide()

    def set_wanted(self, wanted: bool) -> None:
        if wanted != self._wanted:
            self._wanted = wanted
            if wanted:
                self.notice.refresh()
            else:
                self.hide()

    def _start(self) -> None:
        if (download := self.notice.download) is not None:
            self.job.run(
                lambda progress: download.fetch(self._stores, progress),
                lambda _: self.notice.refresh(),
                "Downloading",
            )

    def _follow_notice(self) -> None:
        download, is_here = self.notice.download, not self.notice.text()
        self.start.setVisible(download is not None)
        self.start.setText(f"Download {download.size_text}" if download else "")
        self.setVisible(self._wanted and not is_here)
        self.ready.emit(is_here)
