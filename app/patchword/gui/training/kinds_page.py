"""The wizard's page on which the user sees each word's kind, and corrects it."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QGridLayout, QTableView

from patchword.gui.theme import tone
from patchword.gui.training.page import Page
from patchword.gui.training.plan import Plan
from patchword.gui.training.samples import Samples
from patchword.gui.widgets.cards import Notice
from patchword.gui.widgets.fields import button
from patchword.gui.widgets.layouts import hbox
from patchword.gui.widgets.table import Column, RecordModel, RecordTable
from patchword.gui.widgets.text import ElidedLabel, Label
from patchword.gui.words.changes import KIND_MEANINGS
from patchword_core.training.kinds import WordKind
from patchword_core.vocabulary.hierarchy import short_names
from patchword_core.vocabulary.kinds import KINDS, Kind


class KindsPage(Page):
    """Corrections go to the plan at once. One that changes the subjects calls for a new model."""

    outdated = Signal()

    def __init__(self, plan: Plan) -> None:
        super().__init__(
            "Kinds",
            "Which words can be seen?",
            "Subjects are learned from their looks. Events are suggested by when a photo was "
            "taken, places by where, and other words not at all. A place that you visited only "
            "once can pass for an event. Select any word that is wrong, and give it its kind.",
        )
        self._plan = plan
        self._corrected: dict[str, Kind] = {}
        self._names: Mapping[str, str] = {}
        self._was_seen = False
        self.words = RecordModel[WordKind](
            [
                Column("Word", lambda one: self._names[one.word], ems=9),
                Column("Kind", lambda one: self._kind(one).capitalize(), ems=4.5),
                Column(
                    "Photos",
                    lambda one: f"{len(one.examples):,}",
                    lambda one: len(one.examples),
                    ems=5,
                ),
                Column("Why", self._why, colour=self._ink),
            ]
        )
        self.table = RecordTable(self.words)
        self.table.setAccessibleName("The words and their kinds")
        self.table.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.buttons = {
            kind: button(f"&{kind.capitalize()}", partial(self._correct, kind)) for kind in KINDS
        }
        for kind, each in self.buttons.items():
            each.setToolTip(KIND_MEANINGS[kind].capitalize())
        self.shown_word = ElidedLabel(role="heading")
        self.samples = Samples(plan.stores, columns=2, most=6)
        grid = QGridLayout()
        grid.setHorizontalSpacing(14)
        grid.addWidget(self.table, 0, 0, 2, 1)
        grid.addLayout(hbox(Label("Make it"), *self.buttons.values(), None), 2, 0)
        grid.addWidget(self.shown_word, 0, 1)
        grid.addWidget(self.samples, 1, 1, 2, 1)
        grid.setRowStretch(1, 1)
        grid.setColumnStretch(0, 2)
        grid.setColumnStretch(1, 1)
        self.column.addLayout(grid, 1)
        self.stale = Notice(tint="warning")
        self.stale.line.addWidget(button("Train with these kinds", self.outdated.emit))
        self.column.addWidget(self.stale)
        self.table.picked.connect(self._show_selection)

    @property
    def is_needed(self) -> bool:
        """Whether there is anything to look at, and the user has not just done so."""
        return not self._was_seen and any(one.needs_a_look for one in self.words.rows)

    def show_kinds(self, kinds: Sequence[WordKind]) -> None:
        self._was_seen, self._corrected = self._changes_subjects(), {}
        self._names = short_names([one.word for one in kinds])
        self.words.set_rows(
            sorted(kinds, key=lambda one: (not one.needs_a_look, one.kind != "subject", one.kind))
        )
        self.table.select(lambda _: True)
        self._offer_training()

    def isComplete(self) -> bool:
        return not self._changes_subjects()

    def _kind(self, one: WordKind) -> Kind:
        return self._corrected.get(one.word, one.kind)

    def _why(self, one: WordKind) -> str:
        return "You chose this" if one.word in self._corrected else one.why

    def _ink(self, one: WordKind) -> QColor:
        is_doubtful = one.grounds == "undecided" and one.word not in self._corrected
        return tone("warning" if is_doubtful else "muted")

    def _changes_subjects(self) -> bool:
        rows = self.words.rows
        return any((one.kind == "subject") != (self._kind(one) == "subject") for one in rows)

    def _correct(self, kind: Kind) -> None:
        for one in self.table.selected():
            self._corrected[one.word] = kind
            self._plan.editor.set_kind(one.word, kind)
        self._plan.save_words()
        self.table.viewport().update()
        self._offer_training()

    def _offer_training(self) -> None:
        text = "That changes which words the model must learn." * self._changes_subjects()
        self.stale.say(text, "warning")
        self.completeChanged.emit()

    def _show_selection(self) -> None:
        selected = self.table.selected()
        for each in self.buttons.values():
            each.setEnabled(bool(selected))
        self.shown_word.setText(f"Photos with “{selected[0].word}”" if selected else "")
        self.samples.show_some(selected[0].examples if selected else ())
