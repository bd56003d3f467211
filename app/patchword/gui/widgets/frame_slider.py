"""The slider that moves through a clip's sampled frames."""

from bisect import bisect_right
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QPushButton, QSlider, QWidget

from patchword.gui.jobs.job import Job
from patchword.gui.widgets.layouts import hbox
from patchword.gui.widgets.text import Label
from patchword_core.folder.thumbnails import frame_times


class FrameSlider(QWidget):
    """A slider that starts on a clip's best frame. It is hidden for a still picture.

    `frame_time` is the frame to show, as `display_image` takes it, and `moved` follows a change.
    """

    moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.frame_time: float | None = None
        self._best: float | None = None
        self._times: list[float] = []
        self._listing = Job(self)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Frame")
        self.slider.setPageStep(1)
        self.slider.setTickPosition(QSlider.TickPosition.TicksBelow)
        self.position, self.back = Label(role="muted"), QPushButton("Best frame")
        self.position.setMinimumWidth(self.fontMetrics().horizontalAdvance("00 of 00 · 0:00.0 "))
        self.back.setToolTip("The frame that the regions are of")
        # A click leaves the keyboard with the photo.
        for control in (self.slider, self.back):
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        hbox((self.slider, 1), self.position, self.back, on=self, margins=(8, 0, 8, 0))
        self.slider.valueChanged.connect(self._move)
        self.back.clicked.connect(lambda: self.slider.setValue(self._best_position()))
        self.hide()

    @property
    def is_on_best(self) -> bool:
        return self.frame_time == self._best

    def show_photo(self, path: Path, best: float | None) -> None:
        """Start on the frame at `best`, or with None on the poster, which `note_shown` places."""
        self.frame_time = self._best = best
        self._listing.run(lambda _: frame_times(path), self._take)
        self._times = []
        self.setEnabled(False)

    def note_shown(self, frame_time: float | None) -> None:
        if self._best is None and self.frame_time is None:
            self.frame_time = self._best = frame_time
            if self._times:
                self._take(self._times)

    def _take(self, times: list[float]) -> None:
        self._times = times
        self.setVisible(len(times) > 1)
        self.setEnabled(self._best is not None)
        if times:
            with QSignalBlocker(self.slider):
                self.slider.setRange(0, len(times) - 1)
                self.slider.setValue(self._best_position())
            self._describe()

    def _best_position(self) -> int:
        return max(bisect_right(self._times, self._best or 0) - 1, 0)

    def _move(self, position: int) -> None:
        is_best = position == self._best_position()
        self.frame_time = self._best if is_best else self._times[position]
        self._describe()
        self.moved.emit()

    def _describe(self) -> None:
        minutes, seconds = divmod(round(self.frame_time or 0, 1), 60)
        place = f"{self.slider.value() + 1} of {len(self._times)}"
        self.position.setText(f"{place} · {minutes:.0f}:{seconds:04.1f}")
        self.back.setEnabled(not self.is_on_best)
