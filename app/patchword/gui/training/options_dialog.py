"""The dialog of training's options: the features and the detail with their times, and the rest."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Generic, TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QFormLayout,
    QGridLayout,
    QRadioButton,
    QSpinBox,
    QStyle,
    QTabWidget,
    QWidget,
)

from patchword.gui.training.plan import DETAILS, FEATURES, Plan
from patchword.gui.widgets.dialog import Dialog
from patchword.gui.widgets.fields import AutomaticNumber, Dropdown, Options
from patchword.gui.widgets.layouts import vbox
from patchword.gui.widgets.text import Label
from patchword_core.options import (
    MAX_CONCEPTS,
    MAX_ROUNDS,
    MAX_SEGMENTS,
    Background,
    EdgeMeasure,
    Form,
    Graph,
    GroupBy,
    Segmenter,
    TrainOptions,
    Vote,
)
from patchword_core.phrasing import roughly
from patchword_core.training.times import DOWNLOAD_MEGABITS, Times

Value = TypeVar("Value")
_COLUMNS = ("Training", "1,000 more")
_ABOUT_TIMES = (
    "The times are estimates for this computer: to train on your photos, and to annotate a "
    "thousand more like them. They allow for photos seen before, and for any download at "
    f"{DOWNLOAD_MEGABITS} megabits a second. Times for a network that has not been used "
    "here are rough guesses."
)
_BACKGROUNDS: dict[Background, tuple[str, str]] = {
    "auto": ("Let Patchword tell", "It judges by how much of each photo the words account for."),
    "no": ("Nearly everything in the photo", "Such as “cow, grass, sky”. Every part gets a word."),
    "yes": ("Only the subject", "Such as “airplane”. The rest of the photo is background."),
}
_FORMS: dict[Form, str] = {"default": "Improved", "paper": "As in the paper"}
_SEGMENTERS: dict[Segmenter, str] = {"ncut": "Spectral", "skimage": "scikit-image's"}
_VOTES: dict[Vote | None, str] = {None: "Automatic", "sum": "Sum of probabilities", "rank": "Rank"}
_MEASURES: dict[EdgeMeasure, str] = {
    "cooccurrence": "Co-occurrence",
    "mutual-information": "Mutual information",
}
_GRAPHS: dict[Graph, str] = {"tree": "Spanning tree", "dense": "Dense"}
_GROUPS: dict[GroupBy, str] = {
    "auto": "Scenes, found by looks",
    "folder": "Each folder",
    "day": "Each day",
    "none": "Each photo alone",
}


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
    """The options of training. Each change goes to the plan."""

    def __init__(self, plan: Plan, parent: QWidget) -> None:
        reason = plan.recommendation.reason if plan.recommendation else ""
        super().__init__("Choose how to learn", reason, parent)
        self._plan = plan
        self.features = TimedOptions("How it looks at photos", FEATURES, plan.choose_features)
        self.detail = TimedOptions("How closely it looks", DETAILS, plan.choose_detail)
        self.advanced = Advanced(plan.options)

        about, plain = Label(_ABOUT_TIMES, role="muted", wrap=True), QWidget()
        vbox(self.features, self.detail, about, None, on=plain, spacing=24)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(plain, "Accuracy and time")
        self.tabs.addTab(self.advanced, "Advanced")
        self.body.addWidget(self.tabs)
        self.close_button.setText("Done")
        self.resize(min(780, parent.width()), 0)
        plan.changed.connect(self._present)
        self.advanced.changed.connect(self._take_advanced)
        self.finished.connect(self._take_advanced)
        self._present()

    def _take_advanced(self) -> None:
        self._plan.set_advanced(self.advanced.options())

    def _present(self) -> None:
        now, advised, times = self._plan.options, self._plan.recommendation, self._plan.times
        detail = now.detail or "normal"
        self.features.present(
            now.features,
            advised.features if advised else None,
            lambda one: times.get((one, detail)),
        )
        self.detail.present(
            detail,
            advised.detail if advised else None,
            lambda one: times.get((now.features, one)),
        )


class Advanced(QWidget):
    """The papers' own settings. `changed` follows the fields that alter training's time."""

    changed = Signal()

    def __init__(self, options: TrainOptions) -> None:
        super().__init__()
        self._given = options
        self.background: Options[Background] = Options(_BACKGROUNDS, options.background)
        self.group_by = Dropdown(_GROUPS, options.group_by)
        self.seed = QSpinBox(maximum=2**31 - 1, value=options.seed)
        self.segments = AutomaticNumber(1, MAX_SEGMENTS, options.segments)
        self.segmenter = Dropdown(_SEGMENTERS, options.segmenter)
        self.boosting = Dropdown(_FORMS, options.boosting)
        self.concepts = AutomaticNumber(2, MAX_CONCEPTS, options.concepts)
        self.rounds = AutomaticNumber(1, MAX_ROUNDS, options.rounds)
        self.vote = Dropdown(_VOTES, options.vote)
        self.crf = Dropdown(_FORMS, options.crf)
        self.edge_measure = Dropdown(_MEASURES, options.edge_measure)
        self.graph = Dropdown(_GRAPHS, options.graph)

        captions = _form("What your captions name", {})
        captions.addRow(self.background)
        measuring: dict[str, QWidget] = {
            "Held out together": self.group_by,
            "Random seed": self.seed,
        }
        segments: dict[str, QWidget] = {
            "Segments in a photo": self.segments,
            "Normalized cut": self.segmenter,
            "Boosting": self.boosting,
            "Concepts": self.concepts,
            "Rounds": self.rounds,
            "Blobs' vote": self.vote,
        }
        tree: dict[str, QWidget] = {
            "Potentials": self.crf,
            "Edge weight": self.edge_measure,
            "Graph": self.graph,
        }
        grid = QGridLayout(self)
        grid.setHorizontalSpacing(28)
        grid.addLayout(captions, 0, 0)
        grid.addLayout(_form("Measuring the model", measuring), 0, 1)
        grid.addLayout(_form("MLBoost names the regions", segments), 1, 0)
        grid.addLayout(_form("The tree CRF chooses the words", tree), 1, 1)
        grid.setRowStretch(2, 1)
        self.background.changed.connect(self.changed)
        self.segments.editingFinished.connect(self.changed)
        self.segmenter.activated.connect(self.changed)

    def options(self) -> TrainOptions:
        return replace(
            self._given,
            background=self.background.value(),
            group_by=self.group_by.value(),
            seed=self.seed.value(),
            segments=self.segments.number(),
            segmenter=self.segmenter.value(),
            boosting=self.boosting.value(),
            concepts=self.concepts.number(),
            rounds=self.rounds.number(),
            vote=self.vote.value(),
            crf=self.crf.value(),
            edge_measure=self.edge_measure.value(),
            graph=self.graph.value(),
        )


def _form(heading: str, fields: dict[str, QWidget]) -> QFormLayout:
    form = QFormLayout(horizontalSpacing=12, verticalSpacing=8)
    form.addRow(Label(heading, role="heading"))
    for title, field in fields.items():
        form.addRow(title, field)
    return form
