"""Turns command records into the actions that menus, buttons and keys share."""

from collections.abc import Callable, Mapping, Set

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QLineEdit,
    QPushButton,
    QTabBar,
    QToolButton,
    QWidget,
)

from patchword.gui.commands.definitions import COMMANDS, Command
from patchword.gui.theme import icon
from patchword.gui.widgets.rows import RowList
from patchword.gui.widgets.text import native_keys

_MENU_ROLES = {
    "preferences": QAction.MenuRole.PreferencesRole,
    "quit": QAction.MenuRole.QuitRole,
    "about": QAction.MenuRole.AboutRole,
}
_TOOL_KEYS = {key for each in COMMANDS.values() if "outlining" in each.needs for key in each.keys}
# While a tool is in hand, its keys mean nothing else.
_YIELD_TO_TOOLS = {
    name
    for name, each in COMMANDS.items()
    if "outlining" not in each.needs and _TOOL_KEYS.intersection(each.keys)
}
_CHORDS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier


class Actions(QObject):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._actions = {name: _action(name, command, self) for name, command in COMMANDS.items()}
        self._facts: Set[str] | None = None
        window.addActions(list(self._actions.values()))

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def named(self, *names: str) -> list[QAction]:
        return [self[name] for name in names]

    def bind(self, handlers: Mapping[str, Callable[[], object]]) -> None:
        for name, handler in handlers.items():
            self[name].triggered.connect(lambda _=False, handler=handler: handler())

    def enable_for(self, facts: Set[str]) -> None:
        if facts == self._facts:
            return
        self._facts = facts
        for name, command in COMMANDS.items():
            yields = "outlining" in facts and name in _YIELD_TO_TOOLS
            self[name].setEnabled(facts >= set(command.needs.split()) and not yields)
        # X is also Lightroom's reject flag, which an archivist presses out of habit.
        self["nothing_here"].setShortcuts([QKeySequence("X")] if "survey" in facts else [])

    def button(self, name: str) -> QPushButton:
        return ActionButton(self[name])

    def tool(self, name: str) -> QToolButton:
        tool = QToolButton(autoRaise=True)
        tool.setDefaultAction(self[name])
        return tool


class ActionButton(QPushButton):
    """A push button for an action. A click on it leaves the keyboard with the photos."""

    def __init__(self, action: QAction) -> None:
        super().__init__(action.icon(), action.iconText())
        self.setToolTip(action.toolTip())
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setEnabled(action.isEnabled())
        self.clicked.connect(action.trigger)
        action.enabledChanged.connect(self.setEnabled)


def belongs_to_widget(widget: QWidget | None, event: QKeyEvent) -> bool:
    """Whether the focused control has a use for this key, which is then no shortcut."""
    controls = (QLineEdit, QAbstractButton, QAbstractSlider, QTabBar, RowList)
    function_key = Qt.Key.Key_F1 <= event.key() <= Qt.Key.Key_F12
    if event.key() == Qt.Key.Key_Escape:
        return isinstance(widget, QLineEdit)
    return isinstance(widget, controls) and not function_key and not event.modifiers() & _CHORDS


def _action(name: str, command: Command, parent: QObject) -> QAction:
    action = QAction(command.text, parent)
    if command.icon:
        action.setIcon(icon(command.icon))
    action.setIconText(command.short or command.text.replace("&", ""))
    # The number pad's Enter is another key to Qt.
    keys = [*command.keys, *(k.replace("Return", "Enter") for k in command.keys if "Return" in k)]
    action.setShortcuts([QKeySequence(key) for key in keys])
    action.setCheckable(command.checkable)
    action.setAutoRepeat(command.repeats)
    action.setMenuRole(_MENU_ROLES.get(name, QAction.MenuRole.NoRole))
    hint = command.hint or command.title
    action.setToolTip(f"{hint} ({native_keys(command.keys[0])})" if command.keys else hint)
    return action
