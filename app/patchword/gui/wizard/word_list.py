"""The vocabulary as table rows, with a tick to include each word and a name to edit."""

from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor

from patchword.gui.theme import tone
from patchword.gui.widgets.table import Column, Index, RecordModel
from patchword_core.vocabulary.editor import WordEntry

ENOUGH_EXAMPLES = 20


class WordChoiceList(RecordModel[WordEntry]):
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
