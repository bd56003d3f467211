"""Boxed figures and notices."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from patchword.gui.theme import tone
from patchword.gui.theme.palettes import Tone
from patchword.gui.widgets.layouts import fill, hbox, vbox
from patchword.gui.widgets.painting import faded
from patchword.gui.widgets.text import Label, Role


class Card(QWidget):
    """A rounded box: plain, or tinted with a tone."""

    tint: Tone | None = None

    def paintEvent(self, event: QPaintEvent) -> None:
        edge, fill = tone(self.tint or "faint"), self.palette().base().color()
        if self.tint:
            edge, fill = faded(edge, 0.5), faded(edge, 0.09)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(edge)
            painter.setBrush(fill)
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)


class Notice(Card):
    """A few sentences that the user should not miss. Hidden while it has none."""

    def __init__(self, text: str = "", tint: Tone = "accent") -> None:
        super().__init__()
        self._label = Label(wrap=True)
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.line = hbox((self._label, 1), on=self, margins=(12, 8, 12, 8), spacing=12)
        self._label.setText(text)
        self.tint = tint
        if not text:
            self.hide()

    def text(self) -> str:
        return self._label.text()

    def say(self, text: str, tint: Tone = "accent") -> None:
        self.tint = tint
        self._label.setText(text)
        self.setVisible(bool(text))
        self.update()

    def complain(self, text: str) -> None:
        self.say(text, "bad")


class Figure(NamedTuple):
    value: str
    meaning: str
    aside: str = ""
    aside_role: Role = "muted"


class Figures(QWidget):
    """A row of headline numbers."""

    def __init__(self, figures: Sequence[Figure]) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        cards = hbox(on=self, margins=0, spacing=8)
        for figure in figures:
            card = Card()
            column = vbox(on=card, margins=(12, 7, 8, 8), spacing=1)
            fill(column, Label(figure.value, role="title"), Label(figure.meaning))
            if figure.aside:
                column.addWidget(Label(figure.aside, role=figure.aside_role))
            cards.addWidget(card, 1)
