"""The frame that the wizard's pages share, and the list of steps beside them."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QRect, QRectF, Qt
from PySide6.QtGui import QIcon, QPainter, QPaintEvent
from PySide6.QtWidgets import QWizardPage

from patchword.gui.theme import icon, tone
from patchword.gui.widgets.cards import Card
from patchword.gui.widgets.layouts import vbox
from patchword.gui.widgets.text import Label


class Page(QWizardPage):
    """A wizard page that draws its own title, since QWizard's differ by system and read markup."""

    def __init__(self, step: str, heading: str, introduction: str) -> None:
        super().__init__()
        self.step = step
        self.setAccessibleName(heading)
        self.column = vbox(Label(heading, role="title"), on=self, margins=(8, 8, 4, 4), spacing=8)
        self.introduction = Label(introduction, role="muted", wrap=True)
        self.introduction.setContentsMargins(0, 0, 0, 6)
        self.column.addWidget(self.introduction)
        self.introduction.setVisible(bool(introduction))


class Steps(Card):
    def __init__(self, names: Sequence[str]) -> None:
        super().__init__()
        self._names = names
        self._current = 0
        self.setFixedWidth(max(map(self.fontMetrics().horizontalAdvance, names)) + 80)

    def set_current(self, step: int) -> None:
        self._current = step
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        side, palette = self.fontMetrics().height() + 8, self.palette()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            font = self.font()
            for step, name in enumerate(self._names):
                disc = QRect(14, 16 + step * (side + 18), side, side)
                reached = step <= self._current
                painter.setPen(palette.highlight().color() if reached else tone("faint"))
                painter.setBrush(palette.highlight() if reached else palette.base())
                if step:
                    middle = QRectF(disc).center().x()
                    painter.drawLine(QLineF(middle, disc.top() - 15, middle, disc.top() - 3))
                painter.drawEllipse(disc)
                font.setBold(step == self._current)
                painter.setFont(font)
                painter.setPen(palette.highlightedText().color() if reached else tone("muted"))
                if step < self._current:
                    tick = disc.adjusted(5, 5, -5, -5)
                    icon("accept").paint(painter, tick, mode=QIcon.Mode.Selected)
                else:
                    painter.drawText(disc, Qt.AlignmentFlag.AlignCenter, str(step + 1))
                painter.setPen(palette.text().color() if reached else tone("muted"))
                beside = QRect(disc.right() + 10, disc.top(), self.width(), side)
                painter.drawText(beside, Qt.AlignmentFlag.AlignVCenter, name)
