"""The bar that shows the goal and the next step."""

from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QActionGroup, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QToolButton, QWidget

from patchword.gui.commands.actions import Actions
from patchword.gui.guide.goals import GOALS, GoalTracker
from patchword.gui.guide.routes import Advice
from patchword.gui.widgets.layouts import hbox
from patchword.gui.widgets.painting import faded
from patchword.gui.widgets.text import Label, tooltip

_LONGEST_LABEL = "Learn from the outlines"


class _StepButton(QPushButton):
    """The window's one filled button. A click leaves the keyboard with the photos."""

    def __init__(self) -> None:
        super().__init__()
        metrics, policy = self.fontMetrics(), self.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.setSizePolicy(policy)
        self.setMinimumSize(metrics.horizontalAdvance(_LONGEST_LABEL) + 24, metrics.height() + 14)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Ignore the second click, which would take a step that the user has not seen."""

    def paintEvent(self, event: QPaintEvent) -> None:
        palette = self.palette()
        shade = 130 if self.isDown() else 112 if self.underMouse() else 100
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1 if self.isEnabled() else 0.45)
            painter.setPen(QPen(palette.text(), 2) if self.hasFocus() else Qt.PenStyle.NoPen)
            painter.setBrush(palette.highlight().color().darker(shade))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 5, 5)
            painter.setPen(palette.highlightedText().color())
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self.text())


class StepBar(QWidget):
    """The goal and the next step. Its size is fixed, so that nothing below it moves."""

    def __init__(self, tracker: GoalTracker, actions: Actions) -> None:
        super().__init__()
        self._tracker, self._actions = tracker, actions
        self.advice = Advice("")
        self.goal = QToolButton(autoRaise=True)
        self.goal.setToolTip("What you want from this folder. The suggested steps lead there")
        self.goal.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        names = (f"{goal.name} ▾" for goal in GOALS.values())
        self.goal.setFixedWidth(max(map(self.fontMetrics().horizontalAdvance, names)) + 18)
        self.menu = QMenu(self.goal)
        self.skip = self.menu.addAction("Skip this step", self._skip)
        self.bring_back = self.menu.addAction(
            "Bring back skipped steps", tracker.bring_back_skipped
        )
        self.menu.addSeparator()
        self._goals = QActionGroup(self)
        for key, goal in GOALS.items():
            entry = self.menu.addAction(goal.title, partial(tracker.choose, key))
            entry.setCheckable(True)
            self._goals.addAction(entry)
        self.text = Label(wrap=True)
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.button = _StepButton()
        hbox(self.goal, (self.text, 1), self.button, on=self, margins=(4, 0, 8, 0), spacing=8)
        self.setAccessibleName("The next step")
        self.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 10)
        self.goal.clicked.connect(self._offer_goals)
        self.button.clicked.connect(lambda: actions[self.advice.command].trigger())

    def give(self, advice: Advice) -> None:
        self.goal.setText(f"{GOALS[self._tracker.goal].name} ▾")
        self.bring_back.setEnabled(bool(self._tracker.skipped))
        action = self._actions[advice.command] if advice.command else None
        self.button.setEnabled(action is not None and action.isEnabled())
        if advice == self.advice:
            return
        self.advice = advice
        self.text.setText(advice.text)
        self.text.setToolTip(tooltip(advice.text))
        self.skip.setEnabled(bool(advice.skipped_as))
        self.button.setVisible(action is not None)
        if action is not None:
            self.button.setText(advice.label or action.iconText())
            self.button.setToolTip(action.toolTip())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            painter.fillRect(self.rect(), faded(self.palette().highlight().color(), 0.14))

    def _skip(self) -> None:
        self._tracker.skip(self.advice.skipped_as)

    def _offer_goals(self) -> None:
        self._goals.actions()[list(GOALS).index(self._tracker.goal)].setChecked(True)
        self.menu.popup(self.goal.mapToGlobal(self.goal.rect().bottomLeft()))
