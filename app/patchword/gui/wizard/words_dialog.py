"""Which words to learn."""

from PySide6.QtCore import QItemSelectionModel, QModelIndex, Qt
from PySide6.QtWidgets import QGridLayout, QLineEdit, QSpinBox, QTableView, QWidget

from patchword.gui.dialogs.base import Dialog
from patchword.gui.widgets import ElidedLabel, Label
from patchword.gui.widgets.fields import button, row
from patchword.gui.widgets.table import RecordTable
from patchword.gui.wizard.plan import Plan
from patchword.gui.wizard.samples import Samples
from patchword.gui.wizard.word_list import ENOUGH_EXAMPLES, WordChoiceList
from patchword_core.phrasing import counted
from patchword_core.vocabulary.editor import WordEntry
from patchword_core.vocabulary.spelling import word_key

_INTRODUCTION = (
    "Untick words that cannot be seen in a photo, such as a year or a photographer, and merge "
    f"those that mean the same. Aim for {ENOUGH_EXAMPLES} or more photos of each word that matters "
    "to you. These choices are kept for the next training."
)


class WordsDialog(Dialog):
    """Each change goes to the plan at once."""

    def __init__(self, plan: Plan, parent: QWidget) -> None:
        super().__init__("Choose the words to learn", _INTRODUCTION, parent)
        self._plan, self._editor = plan, plan.editor
        self.words = WordChoiceList()
        self.table = RecordTable(self.words, largest_first=1)
        self.table.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        triggers = QTableView.EditTrigger
        self.table.setEditTriggers(triggers.DoubleClicked | triggers.EditKeyPressed)
        self.search = QLineEdit(placeholderText="Find a word", clearButtonEnabled=True)
        self.leave_out = button("Leave out", self._toggle)
        self.rename = button("Rename", self._edit)
        self.merge = button("Merge", self._merge)
        self.merge.setToolTip(
            "Select several words with Ctrl or Shift. The commonest gives the name."
        )
        self.restore = button("Restore", self._restore)
        self.restore.setToolTip("Take back a rename or a merge")
        self.least = QSpinBox(minimum=1, maximum=100_000, value=plan.min_count)
        self.shown_word = ElidedLabel(role="heading")
        self.samples = Samples(plan.stores, columns=2, most=8)
        self.summary = Label()

        grid = QGridLayout()
        grid.setHorizontalSpacing(14)
        grid.addWidget(self.search, 0, 0)
        grid.addWidget(self.table, 1, 0)
        grid.addLayout(row(self.leave_out, self.rename, self.merge, self.restore, None), 2, 0)
        grid.addWidget(self.shown_word, 0, 1)
        grid.addWidget(self.samples, 1, 1, 2, 1)
        grid.setColumnStretch(0, 3)
        grid.setColumnStretch(1, 2)
        self.body.addLayout(grid, 1)
        threshold = (Label("Learn words with at least"), self.least, Label("photos"))
        self.body.addLayout(row(*threshold, None, self.summary))
        self.close_button.setText("Done")
        self.resize(parent.size() * 0.94)

        self.search.textChanged.connect(lambda: self._list())
        self.table.picked.connect(self._show_selection)
        self.table.selectionModel().currentChanged.connect(self._keep_to_the_word)
        self.least.valueChanged.connect(plan.set_min_count)
        self.least.valueChanged.connect(self._recount)
        self.finished.connect(plan.advise)
        self.words.ticked.connect(self._tick)
        # Queued, because the rows must not be replaced while the editor is still closing.
        self.words.renamed.connect(self._rename_one, Qt.ConnectionType.QueuedConnection)
        self._list()
        self._recount()

    def _keep_to_the_word(self, current: QModelIndex) -> None:
        """Space and F2 act on the current cell, wherever in the row the click was."""
        if current.column() > 0:
            stay = QItemSelectionModel.SelectionFlag.NoUpdate
            self.table.selectionModel().setCurrentIndex(current.siblingAtColumn(0), stay)

    def _list(self, current: str | None = None) -> None:
        wanted = word_key(self.search.text())
        self.words.set_rows(
            entry
            for entry in self._editor.entries
            if not wanted or any(wanted in word_key(w) for w in (entry.word, *entry.originals))
        )
        self.table.select(lambda entry: current in (None, entry.word, *entry.originals))
        self._show_selection()

    def _show_selection(self) -> None:
        selected = self.table.selected()
        self.leave_out.setEnabled(bool(selected))
        left_out = bool(selected) and not any(entry.included for entry in selected)
        self.leave_out.setText("Include" if left_out else "Leave out")
        self.rename.setEnabled(len(selected) == 1)
        self.merge.setEnabled(len(selected) > 1)
        self.restore.setEnabled(any(entry.originals != [entry.word] for entry in selected))
        photos = sorted(selected[0].photos) if selected else []
        self.shown_word.setText(f"Photos with “{selected[0].word}”" if selected else "")
        self.samples.show_some([self._plan.examples[photo] for photo in photos])

    def _recount(self) -> None:
        self.words.min_count = self.least.value()
        self.words.repaint()
        entries = self._editor.entries
        learned = sum(map(self.words.is_learned, entries))
        if objection := self._plan.objection():
            self.summary.say(objection, "bad")
        else:
            parts = [f"{counted(learned, 'word')} to learn"]
            if rare := sum(map(self.words.is_rare, entries)):
                parts.append(f"{rare:,} too rare")
            if left_out := len(entries) - learned - rare:
                parts.append(f"{left_out:,} left out")
            self.summary.say(" · ".join(parts), "body")

    def _changed(self) -> None:
        self._recount()
        self._show_selection()
        self._plan.save_words()

    def _tick(self, entry: WordEntry, included: bool) -> None:
        self._editor.include([entry], included)
        self._changed()

    def _toggle(self) -> None:
        selected = self.table.selected()
        self._editor.include(selected, not any(entry.included for entry in selected))
        self._changed()

    def _edit(self) -> None:
        self.table.edit(self.table.selectionModel().selectedRows()[0])

    def _rename_one(self, entry: WordEntry, name: str) -> None:
        self._name([entry], name)

    def _merge(self) -> None:
        selected = self.table.selected()
        self._name(selected, max(selected, key=lambda entry: len(entry.photos)).word)

    def _name(self, entries: list[WordEntry], name: str) -> None:
        self._editor.rename(entries, name)
        self._list(name)
        self._changed()

    def _restore(self) -> None:
        selected = self.table.selected()
        self._editor.restore(selected)
        self._list(selected[0].originals[0])
        self._changed()
