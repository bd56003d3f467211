"""Fields for typing a word."""

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCompleter, QLineEdit, QListView

from patchword.gui.state.folder import OpenFolder
from patchword.gui.theme import icon
from patchword_core.vocabulary.matching import offers


class Field(QLineEdit):
    """A line to type in. `finished` asks for the keyboard to go back to the photos."""

    entered = Signal(str)
    stepped = Signal(int)
    finished = Signal()

    def __init__(self, placeholder: str, icon_name: str) -> None:
        super().__init__(placeholderText=placeholder)
        self.setAccessibleName(placeholder)
        self.addAction(icon(icon_name), QLineEdit.ActionPosition.LeadingPosition)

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
    """A field that finds the folder's words. Enter takes the highlighted row of its list.

    That is a word which the text begins, or else the row that makes a new word.
    """

    def __init__(self, folder: OpenFolder) -> None:
        super().__init__("Add a word (T)", "add")
        self._folder = folder
        self._words: list[str] = []
        self._rows = QStringListModel(self)
        self.choices = QCompleter(self._rows, self)
        self.choices.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.choices.setWidget(self)
        self.popup = QListView(uniformItemSizes=True)
        self.choices.setPopup(self.popup)
        self.popup.pressed.connect(lambda index: self._enter(self._words[index.row()]))
        self.textChanged.connect(self._offer)

    def submit(self, text: str) -> None:
        self._enter(self._words[max(self.popup.currentIndex().row(), 0)] if self._words else "")

    def _enter(self, word: str) -> None:
        self.clear()
        super().submit(word)

    def _offer(self, text: str) -> None:
        typed, vocabulary = " ".join(text.split()), self._folder.overview.vocabulary
        rows = offers(typed, vocabulary) if typed else {}
        self._words = list(rows.values())
        self._rows.setStringList(list(rows))
        if rows:
            self.choices.complete()
            self.popup.setCurrentIndex(self.popup.model().index(0, 0))
        else:
            self.popup.hide()
