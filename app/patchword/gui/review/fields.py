"""Fields for typing a word."""

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QCompleter, QLineEdit

from patchword.gui.state.folder import OpenFolder
from patchword.gui.theme import icon


class Field(QLineEdit):
    """A line to type in. `finished` asks for the keyboard to go back to the photos."""

    entered = Signal(str)
    stepped = Signal(int)
    finished = Signal()

    def __init__(self, placeholder: str, sign: str) -> None:
        super().__init__(placeholderText=placeholder)
        self.setAccessibleName(placeholder)
        self.addAction(icon(sign), QLineEdit.ActionPosition.LeadingPosition)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.submit(self.text())
        elif event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.stepped.emit(1 if event.key() == Qt.Key.Key_Down else -1)
        elif event.key() == Qt.Key.Key_Escape:
            self.clear()
            self.finished.emit()
        else:
            super().keyPressEvent(event)

    def submit(self, text: str) -> None:
        self.entered.emit(" ".join(text.split()))
        self.finished.emit()


class WordField(Field):
    """A field that completes from the folder's words.

    Enter takes the highlighted one, or else what is typed.
    """

    def __init__(self, folder: OpenFolder) -> None:
        super().__init__("Add a word (T)", "add")
        self._folder = folder
        self._vocabulary = QStringListModel(self)
        self.choices = QCompleter(self._vocabulary, self)
        self.choices.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.choices.setFilterMode(Qt.MatchFlag.MatchContains)
        self.setCompleter(self.choices)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._vocabulary.setStringList(self._folder.overview.vocabulary)
        super().focusInEvent(event)

    def submit(self, text: str) -> None:
        # Left open, the list would write its highlighted word back into the emptied field.
        if (popup := self.choices.popup()) is not None:
            popup.hide()
        self.clear()
        super().submit(text)
