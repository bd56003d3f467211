"""The one row above the photos: what is on show, what to do next, and the buttons for it."""

from collections.abc import Mapping, Set

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QAction, QBrush, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QWidget

from patchword.gui.commands.actions import ActionButton, Actions
from patchword.gui.commands.definitions import COMMANDS, Place
from patchword.gui.guide.goals import GOALS
from patchword.gui.guide.routes import Advice
from patchword.gui.guide.steps import button_labels, on_show, page_buttons
from patchword.gui.state.session import Session
from patchword.gui.theme import tone
from patchword.gui.traps.bar import SpeciesKeys
from patchword.gui.widgets.layouts import fill, hbox, vbox
from patchword.gui.widgets.text import ElidedLabel, Label, tooltip

# Each place is as wide as this text, whatever it holds.
_PLACES: dict[Place, str] = {
    "accept": "Accept 88",
    "reject": "These are empty",
    "page": "Accept those in view",
}
_MARGIN = 16


class StepButton(ActionButton):
    """A command's button, which is filled while it is the step to take."""

    def __init__(self, action: QAction) -> None:
        super().__init__(action)
        self.is_lit = False
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(metrics.horizontalAdvance(self.text()) + 26, metrics.height() + 14)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def light(self, is_lit: bool) -> None:
        if is_lit != self.is_lit:
            self.is_lit = is_lit
            self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Ignore the second click, which would act on photos that the user has not seen."""

    def paintEvent(self, event: QPaintEvent) -> None:
        palette, is_lit = self.palette(), self.is_lit and self.isEnabled()
        face = palette.highlight() if is_lit else palette.button()
        ink = palette.highlightedText() if is_lit else palette.buttonText()
        edge = QPen(face if is_lit else tone("faint"), 1)
        shade = 125 if self.isDown() else 108 if self.underMouse() and self.isEnabled() else 100
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(palette.text(), 2) if self.hasFocus() else edge)
            painter.setBrush(face.color().darker(shade) if self.isEnabled() else QBrush())
            if not self.isFlat() or self.underMouse() or self.hasFocus():
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(1.5, 1.5, -1.5, -1.5), 5, 5)
            painter.setPen(ink.color() if self.isEnabled() and not self.isFlat() else tone("muted"))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self.text())


class StepBar(QWidget):
    """The row above the photos. It has room for two lines, so that nothing below it moves.

    A button serves one command for good, in that command's `place`. The places keep their room
    when they are empty, so a click that is repeated can never become a different decision.
    """

    def __init__(self, session: Session, actions: Actions, top_row: Mapping[str, StepButton]):
        super().__init__()
        self._session, self._actions, self._top_row = session, actions, top_row
        self.advice = Advice("")
        self.buttons: dict[str, StepButton] = {}
        self.title, self.detail = ElidedLabel(role="heading"), ElidedLabel(role="muted")
        self.heading = QWidget()
        vbox(None, self.title, self.detail, None, on=self.heading, margins=0, spacing=0)
        self.text = Label(wrap=True)
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.heading.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 4)
        self.keys = SpeciesKeys(session, actions)
        self._places: dict[Place, QHBoxLayout] = {"step": hbox()}
        row = hbox((self.heading, 10_000), on=self, margins=(_MARGIN, 3, 8, 3), spacing=8)
        fill(row, (self.text, 100), (self.keys, 100), self._places["step"], None)
        self._rooms = {place: QWidget() for place in _PLACES}
        for place, room in self._rooms.items():
            room.setFixedWidth(self.fontMetrics().horizontalAdvance(_PLACES[place]) + 26)
            self._places[place] = hbox(on=room, margins=0)
            row.addWidget(room)
        self.setAccessibleName("The next step")

    def start_text_at(self, x: int) -> None:
        self.heading.setMaximumWidth(max(x - _MARGIN - 4, 0))

    def give(self, advice: Advice, facts: Set[str]) -> None:
        self.advice, text, labels = advice, advice.text, button_labels(self._session)
        title, detail = on_show(self._session, facts)
        self.title.setText(title)
        self.detail.setText(detail)
        self.keys.setVisible(advice.species_keys)
        self.text.setVisible(not advice.species_keys)
        # Bursts are decided whole or by their keys, which need the room.
        for place in ("accept", "reject"):
            self._rooms[place].setVisible(not advice.species_keys)
        if text != self.text.text():
            self.text.setText(text)
            self.text.setToolTip(tooltip(text))
            self.text.setMaximumWidth(self.fontMetrics().horizontalAdvance(text) + 6)
        in_top_row = ("update", GOALS[self._session.tracker.goal].result)
        wanted = [advice.command, *advice.others, *page_buttons(self._session, facts)]
        wanted += ["skip"] * bool(advice.skipped_as)
        self._show([name for name in wanted if name and name not in in_top_row])
        for name, button in self.buttons.items():
            label = advice.label if name == advice.command else ""
            button.setText(label or labels.get(name) or self._actions[name].iconText())
            button.light(name == advice.command)
        for name, button in self._top_row.items():
            button.light(name == advice.command and name in in_top_row)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            painter.fillRect(0, self.height() - 1, self.width(), 1, tone("faint"))

    def _show(self, names: list[str]) -> None:
        for name in names:
            if name not in self.buttons:
                self.buttons[name] = StepButton(self._actions[name])
                self.buttons[name].setFlat(name == "skip")
                place = COMMANDS[name].place
                fellows = [n for n in COMMANDS if n in self.buttons and COMMANDS[n].place == place]
                self._places[place].insertWidget(fellows.index(name), self.buttons[name])
        for name, button in self.buttons.items():
            button.setVisible(name in names)
