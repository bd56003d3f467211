"""The buttons of the editor's modes, beside the photo."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget

from patchword.gui.commands.actions import Actions
from patchword.gui.editor.editor import Editor


class ToolStrip(QWidget):
    def __init__(self, editor: Editor, actions: Actions) -> None:
        super().__init__()
        self._editor, self._actions = editor, actions
        self._tools = {"look": None, **editor.tools}
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 2, 0, 0)
        column.setSpacing(2)
        for name in self._tools:
            button = actions.tool(f"tool_{name}")
            button.setIconSize(QSize(22, 22))
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            column.addWidget(button)
        column.addStretch()
        editor.changed.connect(self._mark_tool)
        self._mark_tool()

    def _mark_tool(self) -> None:
        for name, tool in self._tools.items():
            self._actions[f"tool_{name}"].setChecked(tool is self._editor.tool)
