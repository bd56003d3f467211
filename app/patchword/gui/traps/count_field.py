"""The field for the greatest number of a species that a photo or a burst shows at once."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QSpinBox, QWidget

from patchword.gui.state.session import Session
from patchword.gui.widgets.layouts import hbox
from patchword.gui.widgets.text import ElidedLabel, Label
from patchword_core.library.traps.sightings import CountedBy
from patchword_core.limits import MAX_INDIVIDUALS

_SOURCES: dict[CountedBy | None, str] = {
    "user": "yours",
    "caption": "label file",
    "outlines": "outlined",
    "model": "suggested",
}


class CountField(QWidget):
    """The current burst's count of one word. Setting it accepts the word for `files`."""

    finished = Signal()

    def __init__(self, session: Session, files: Callable[[], Sequence[str]]) -> None:
        super().__init__()
        self._session, self._files = session, files
        self._marked: str | None = None
        self._word: str | None = None
        self.title, self.source = ElidedLabel(), Label(role="muted")
        self.number = QSpinBox(maximum=MAX_INDIVIDUALS)
        self.number.setKeyboardTracking(False)
        self.number.setSpecialValueText("?")
        self.number.setAccessibleName("The greatest number seen at once")
        self.number.setToolTip("The greatest number seen at once (+ and −). Enter confirms it.")
        self.number.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.number.setMaximumWidth(4 * self.fontMetrics().height())
        hbox((self.title, 1), self.source, self.number, on=self, margins=(8, 0, 0, 0))
        self.number.valueChanged.connect(self._save)
        self.number.lineEdit().returnPressed.connect(self._confirm)
        session.bursts.changed.connect(self._update)
        self.hide()

    def mark(self, word: str | None) -> None:
        """Count this word, if the burst has it, in place of its first."""
        self._marked = word
        self._update()

    def _update(self) -> None:
        burst = self._session.bursts.current
        words = [one.word for one in burst.words] if burst else []
        self._word = self._marked if self._marked in words else next(iter(words), None)
        counted = burst.counts.get(self._word or "") if burst else None
        self.setVisible(self._word is not None)
        self.title.setText(f"Count of {self._session.folder.short(self._word or '')}")
        self.source.setText(_SOURCES[counted.counted_by] if counted else "")
        with QSignalBlocker(self.number):
            self.number.setValue((counted and counted.individuals) or 0)

    def step(self, step: int) -> None:
        self.number.setValue(self.number.value() + step)

    def _save(self) -> None:
        if self._word is not None:
            self._session.decisions.count(self._files(), self._word, self.number.value())

    def _confirm(self) -> None:
        self.number.interpretText()
        self._save()
        self.finished.emit()
