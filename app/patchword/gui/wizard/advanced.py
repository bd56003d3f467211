"""The options that few people need, with the papers' own settings."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QGridLayout, QSpinBox, QWidget

from patchword.gui.widgets import Label
from patchword.gui.widgets.fields import AutomaticNumber, Dropdown, Options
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


def _form(heading: str, fields: dict[str, QWidget]) -> QFormLayout:
    form = QFormLayout(horizontalSpacing=12, verticalSpacing=8)
    form.addRow(Label(heading, role="heading"))
    for title, field in fields.items():
        form.addRow(title, field)
    return form


class Advanced(QWidget):
    """`changed` follows the fields that alter the time that training takes."""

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
