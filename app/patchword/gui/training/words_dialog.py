"""The dialog in which the user chooses, renames and merges the words to learn."""

from typing import Any

from PySide6.QtCore import QItemSelectionModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QGridLayout, QLineEdit, QSpinBox, QTableView, QWidget

from patchword.gui.theme import tone
from patchword.gui.training.plan import Plan
from patchword.gui.training.samples import Samples
from patchword.gui.widgets.dialog import Dialog
from patchword.gui.widgets.fields import button
from patchword.gui.widgets.layouts import hbox
from patchword.gui.widgets.table import Column, Index, RecordModel, RecordTable
from patchword.gui.widgets.text import ElidedLabel, Label, native_keys
from patchword_core.phrasing import counted
from patchword_core.vocabulary.editor import WordEntry
from patchword_core.vocabulary.spelling import word_key

ENOUGH_EXAMPLES = 20
_INTRODUCTION = (
    "Untick words that you do not want, and merge those that mean the same. Events and places "
    f"can stay: training tells them from subjects. Aim for {ENOUGH_EXAMPLES} or more photos of "
    "each subject that matters to you. These choices are kept for the next training."
)


class WordsDialog(Dialog):
    """The vocabulary as a table to edit. Each change goes to the plan at once."""

    def __init__(self, plan: Plan, parent: QWidget) -> None:
        super().__init__("Choose the words to learn", _INTRODUCTION, parent)
        self._plan, self._editor = plan, plan.editor
        self.words = _WordRows()
        self.table = RecordTable(self.words, largest_first=1)
        self.table.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        triggers = QTableView.EditTrigger
        self.table.setEditTriggers(triggers.DoubleClicked | triggers.EditKeyPressed)
        self.search = QLineEdit(placeholderText="Find a word", clearButtonEnabled=True)
        self.leave_out = button("Leave out", self._toggle)
        self.rename = button("Rename", self._edit)
        self.merge = button("Merge", self._merge)
        self.merge.setToolTip(
            f"Select several with {native_keys('Ctrl')} or Shift. The commonest gives the name."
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
        grid.addLayout(hbox(self.leave_out, self.rename, self.merge, self.restore, None), 2, 0)
        grid.addWidget(self.shown_word, 0, 1)
        grid.addWidget(self.samples, 1, 1, 2, 1)
        grid.setColumnStretch(0, 3)
        grid.setColumnStretch(1, 2)
        self.body.addLayout(grid, 1)
        threshold = (Label("Learn words with at least"), self.least, Label("photos"))
        self.body.addLayout(hbox(*threshold, None, self.summary))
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
        """Keep the current cell in the word's column, where Space and F2 act."""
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


class _WordRows(RecordModel[WordEntry]):
    ticked = Signal(object, bool)
    renamed = Signal(object, str)

    def __init__(self) -> None:
        super().__init__(
            [
                Column("Word", lambda entry: entry.word, colour=self._ink),
                Column(
                    "Photos",
                    lambda entry: f"{len(entry.photos):,}",
                    lambda entry: len(entry.photos),
                    ems=5.5,
                    colour=self._ink,
                ),
                Column("Note", self.note, colour=self._note_ink),
            ]
        )
        self.min_count = 1

    def is_rare(self, entry: WordEntry) -> bool:
        return entry.included and len(entry.photos) < self.min_count

    def is_learned(self, entry: WordEntry) -> bool:
        return entry.included and not self.is_rare(entry)

    def note(self, entry: WordEntry) -> str:
        notes = []
        if not entry.included:
            notes.append("left out")
        elif self.is_rare(entry):
            notes.append("too rare to learn")
        elif len(entry.photos) < ENOUGH_EXAMPLES:
            notes.append("few examples")
        if entry.originals != [entry.word]:
            notes.append(f"was {' + '.join(entry.originals)}")
        return "; ".join(notes)

    def repaint(self) -> None:
        if self.rows:
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.rows) - 1, 2))

    def flags(self, index: Index) -> Qt.ItemFlag:
        own = Qt.ItemFlag.ItemIsUserCheckable | Qt.ItemFlag.ItemIsEditable
        return super().flags(index) | (own if index.column() == 0 else Qt.ItemFlag.NoItemFlags)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.CheckStateRole and index.column() == 0:
            included = self.rows[index.row()].included
            return Qt.CheckState.Checked if included else Qt.CheckState.Unchecked
        return super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        entry = self.rows[index.row()]
        if role == Qt.ItemDataRole.CheckStateRole:
            self.ticked.emit(entry, Qt.CheckState(value) == Qt.CheckState.Checked)
        elif (name := " ".join(value.split()).strip("| ")) and name != entry.word:
            self.renamed.emit(entry, name)
        return True

    def _ink(self, entry: WordEntry) -> QColor | None:
        return None if self.is_learned(entry) else tone("muted")

    def _note_ink(self, entry: WordEntry) -> QColor:
        return tone("warning" if self.is_rare(entry) else "muted")
