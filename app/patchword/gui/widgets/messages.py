"""Message boxes that hold plain text and never block the event loop."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QMessageBox, QWidget

from patchword.gui.widgets.text import menu_text


def message_box(parent: QWidget | None, title: str, text: str) -> QMessageBox:
    box = QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setWindowTitle(title)
    box.setText(text)
    box.setIcon(QMessageBox.Icon.Question)
    return box


def show_error(parent: QWidget | None, title: str, text: str) -> QMessageBox:
    return _tell(message_box(parent, title, text), QMessageBox.Icon.Warning)


def show_info(parent: QWidget | None, title: str, text: str) -> QMessageBox:
    return _tell(message_box(parent, title, text), QMessageBox.Icon.Information)


def confirm(
    parent: QWidget | None, title: str, text: str, action: str, then: Callable[[], object]
) -> QMessageBox:
    """Ask before something that is hard to take back. `action` names the button that does it."""
    box = message_box(parent, title, text)
    agree = box.addButton(menu_text(action), QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    agree.clicked.connect(lambda: then())
    return present(box)


def present(box: QMessageBox) -> QMessageBox:
    # The style's stock button icons clash with the project's own.
    for button in box.buttons():
        button.setIcon(QIcon())
    box.open()
    return box


def _tell(box: QMessageBox, icon: QMessageBox.Icon) -> QMessageBox:
    box.setIcon(icon)
    box.addButton(QMessageBox.StandardButton.Ok)
    return present(box)
