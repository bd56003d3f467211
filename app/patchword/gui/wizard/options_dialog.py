"""The features and the detail, each with the time that it would take."""

from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QGridLayout,
    QHBoxLayout,
    QRadioButton,
    QStyle,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from patchword.gui.dialogs.base import Dialog
from patchword.gui.dialogs.feature_choice import FEATURES
from patchword.gui.widgets import Label
from patchword.gui.wizard.advanced import Advanced
from patchword.gui.wizard.patch_preview import PatchPreview
from patchword.gui.wizard.plan import DETAILS, Plan, roughly
from patchword_core.training.times import DOWNLOAD_MEGABITS, Times

Value = TypeVar("Value")
_COLUMNS = ("Training", "1,000 more")
_ABOUT_TIMES = (
    "The times are estimates for this computer: to train on your photos, and to annotate a "
    "thousand more like them. They allow for photos seen before, and for any download at "
    f"{DOWNLOAD_MEGABITS} megabits a second."
)


class TimedOptions(QWidget, Generic[Value]):
    """Radio buttons, each with a line of explanation and its two times."""

    def __init__(
        self,
        heading: str,
        options: Mapping[Value, tuple[str, str]],
        choose: Callable[[Value], None],
    ) -> None:
        super().__init__()
        self._options = options
        self._rows: dict[Value, tuple[QRadioButton, Label, Label]] = {}
        grid, right = QGridLayout(self), Qt.AlignmentFlag.AlignRight
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(0)
        grid.setColumnStretch(0, 1)
        grid.setRowMinimumHeight(0, self.fontMetrics().height() + 8)
        grid.addWidget(Label(heading, role="heading"), 0, 0)
        for column, title in enumerate(_COLUMNS, 1):
            grid.addWidget(Label(title, role="muted"), 0, column, right)
            grid.setColumnMinimumWidth(column, self.fontMetrics().horizontalAdvance(title) + 14)
        indent = self.style().pixelMetric(QStyle.PixelMetric.PM_ExclusiveIndicatorWidth) + 6
        for number, (value, (title, explanation)) in enumerate(options.items()):
            radio, *times = self._rows[value] = QRadioButton(title), Label(), Label()
            radio.clicked.connect(lambda _=False, value=value: choose(value))
            note = Label(explanation, role="muted", wrap=True)
            note.setContentsMargins(indent, 0, 0, 6)
            grid.addWidget(radio, 2 * number + 1, 0)
            grid.addWidget(note, 2 * number + 2, 0, 1, 3)
            for column, label in enumerate(times, 1):
                grid.addWidget(label, 2 * number + 1, column, right)

    def present(
        self, chosen: Value, advised: Value | None, times_of: Callable[[Value], Times | None]
    ) -> None:
        for value, (radio, training, annotating) in self._rows.items():
            (title, explanation), times = self._options[value], times_of(value)
            radio.setText(title + " (recommended)" * (value == advised))
            radio.setChecked(value == chosen)
            training.setText(roughly(times.training) if times else "…")
            annotating.setText(roughly(times.annotating) if times else "…")
            spoken = f" Training: {training.text()}. A thousand more: {annotating.text()}."
            radio.setAccessibleDescription(explanation + spoken * bool(times))


class OptionsDialog(Dialog):
    """Each change goes to the plan."""

    def __init__(self, plan: Plan, parent: QWidget) -> None:
        reason = plan.recommendation.reason if plan.recommendation else ""
        super().__init__("Choose how to learn", reason, parent)
        self._plan = plan
        self.features = TimedOptions("How it looks at photos", FEATURES, plan.choose_features)
        self.detail = TimedOptions("How closely it looks", DETAILS, plan.choose_detail)
        middle = plan.examples[len(plan.examples) // 2]
        self.preview = PatchPreview(middle.folder / middle.file)
        self.advanced = Advanced(plan.options)

        choices, plain = QVBoxLayout(), QWidget()
        for part in (self.features, self.detail, Label(_ABOUT_TIMES, role="muted", wrap=True)):
            choices.addWidget(part)
        choices.addStretch(1)
        beside = QHBoxLayout(plain)
        beside.setSpacing(24)
        beside.addLayout(choices, 2)
        beside.addWidget(self.preview, 1)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(plain, "Accuracy and time")
        self.tabs.addTab(self.advanced, "Advanced")
        self.body.addWidget(self.tabs)
        self.close_button.setText("Done")
        self.resize(min(940, parent.width()), 0)
        plan.changed.connect(self._present)
        self.advanced.changed.connect(self._take_advanced)
        self.finished.connect(self._take_advanced)
        self._present()

    def _take_advanced(self) -> None:
        self._plan.set_advanced(self.advanced.options())

    def _present(self) -> None:
        now, advised, times = self._plan.options, self._plan.recommendation, self._plan.times
        self.features.present(
            now.features,
            advised.features if advised else None,
            lambda one: times.get((one, now.detail)),
        )
        self.detail.present(
            now.detail,
            advised.detail if advised else None,
            lambda one: times.get((now.features, one)),
        )
        self.preview.show_detail(now.detail)
