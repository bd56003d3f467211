"""Step 4: plain choices, with the papers' settings under Advanced."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QFormLayout,
    QHBoxLayout,
    QSizePolicy,
    QSpinBox,
    QToolButton,
    QWidget,
    QWizard,
)

from patchword.gui.dialogs.feature_choice import FeatureChoice
from patchword.gui.theme import icon
from patchword.gui.widgets import Label
from patchword.gui.widgets.cards import Card
from patchword.gui.widgets.fields import AutomaticNumber, Dropdown, row
from patchword.gui.wizard.page import Page
from patchword.gui.wizard.words_page import WordsPage
from patchword_core.catalog.stores import Stores
from patchword_core.model.options import (
    MAX_CONCEPTS,
    MAX_ROUNDS,
    MAX_SEGMENTS,
    EdgeMeasure,
    Form,
    Graph,
    GroupBy,
    Segmenter,
    TrainOptions,
    Vote,
)

_USUAL = TrainOptions()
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


class OptionsPage(Page):
    def __init__(self, stores: Stores, words: WordsPage) -> None:
        super().__init__("Options", "Choose how to learn", "")
        self._words = words
        self.features = FeatureChoice(stores)
        self.segments = AutomaticNumber(1, MAX_SEGMENTS)
        self.boosting = Dropdown(_FORMS, _USUAL.boosting)
        self.concepts = AutomaticNumber(2, MAX_CONCEPTS)
        self.rounds = AutomaticNumber(1, MAX_ROUNDS)
        self.vote = Dropdown(_VOTES, _USUAL.vote)
        self.crf = Dropdown(_FORMS, _USUAL.crf)
        self.edge_measure = Dropdown(_MEASURES, _USUAL.edge_measure)
        self.graph = Dropdown(_GRAPHS, _USUAL.graph)
        self.segmenter = Dropdown(_SEGMENTERS, _USUAL.segmenter)
        self.group_by = Dropdown(_GROUPS, _USUAL.group_by)
        self.seed = QSpinBox(maximum=2**31 - 1, value=_USUAL.seed)

        self.advanced = Card()
        self.advanced.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        forms = QHBoxLayout(self.advanced)
        forms.setContentsMargins(12, 10, 12, 10)
        forms.setSpacing(28)
        segments: dict[str, QWidget] = {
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
            "Held out together": self.group_by,
            "Random seed": self.seed,
        }
        forms.addLayout(_form("MLBoost names the regions", segments), 1)
        forms.addLayout(_form("The tree CRF chooses the words", tree), 1)
        self.disclosure = QToolButton(autoRaise=True)
        self.disclosure.setText("Advanced")
        self.disclosure.setCheckable(True)
        self.disclosure.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.disclosure.toggled.connect(self._disclose)

        hint = Label("The pieces that a photo is cut into before they are named.", role="muted")
        self.column.addWidget(self.features)
        self.column.addSpacing(10)
        self.column.addLayout(
            row(Label("Segments in a photo", role="heading"), self.segments, hint, None)
        )
        self.column.addSpacing(6)
        self.column.addLayout(row(self.disclosure, None))
        self.column.addWidget(self.advanced)
        self.column.addStretch(1)
        self.features.changed.connect(self._name_button)
        self._name_button()
        self._disclose(False)

    def initializePage(self) -> None:
        self.introduction.say(
            f"Ready to learn {self._words.extent()}. The defaults suit most collections."
        )

    def options(self) -> TrainOptions:
        return TrainOptions(
            features=self.features.kinds.value(),
            min_count=self._words.min_count(),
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
            group_by=self.group_by.value(),
        )

    def _disclose(self, shown: bool) -> None:
        self.advanced.setVisible(shown)
        self.disclosure.setIcon(icon("expanded" if shown else "next"))

    def _name_button(self) -> None:
        self.setButtonText(
            QWizard.WizardButton.NextButton, self.features.notice.button_text("Train")
        )
