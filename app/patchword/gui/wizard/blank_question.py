"""What the blank rows of a caption file mean."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QRadioButton

from patchword.gui.widgets.cards import Notice
from patchword_core.phrasing import counted


class BlankQuestion(Notice):
    """`answered` carries whether a blank means that nothing is there."""

    answered = Signal(bool)

    def __init__(self) -> None:
        super().__init__()
        self._unknown = QRadioButton("Not looked at yet")
        self._empty = QRadioButton("Nothing is there")
        self._unknown.setToolTip("They are left out of training.")
        self._empty.setToolTip("The model learns from them what empty looks like.")
        self._group = QButtonGroup(self)
        for choice in (self._unknown, self._empty):
            self._group.addButton(choice)
            self.line.addWidget(choice)
            choice.clicked.connect(lambda: self.answered.emit(self._empty.isChecked()))

    def ask(self, blanks: int, blank_is_empty: bool | None) -> None:
        """With None, neither answer is chosen yet."""
        question = (
            f"The captions list {counted(blanks, 'photo')} with no words. What does that mean?"
        )
        self.say(question if blanks else "", "warning" if blank_is_empty is None else "accent")
        self._group.setExclusive(False)
        self._empty.setChecked(blank_is_empty is True)
        self._unknown.setChecked(blank_is_empty is False)
        self._group.setExclusive(True)
