"""Message boxes and file choosers. They hold plain text, and never block the event loop."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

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


def choose_folder(
    parent: QWidget, title: str, then: Callable[[Path], object], start: Path | None = None
) -> None:
    dialog = _dialog(parent, title, then, start)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.open()


def choose_file(
    parent: QWidget,
    title: str,
    kinds: str,
    then: Callable[[Path], object],
    start: Path | None = None,
) -> None:
    dialog = _dialog(parent, title, then, start)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.setNameFilters([kinds, "All files (*)"])
    dialog.open()


def choose_destination(
    parent: QWidget,
    title: str,
    kinds: Mapping[str, str],
    then: Callable[[Path], object],
    proposed: Path,
    *,
    ask_to_replace: bool = True,
) -> None:
    """Ask where to save a file. `kinds` maps each kind's name to its suffix, such as ".svg"."""
    suffixes = {f"{name} (*{suffix})": suffix for name, suffix in kinds.items()}
    dialog = _dialog(parent, title, then, proposed.parent)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite, not ask_to_replace)
    dialog.setNameFilters(list(suffixes))
    dialog.setDefaultSuffix(next(iter(kinds.values())))
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(suffixes[kind]))
    dialog.selectFile(proposed.name)
    dialog.open()


def _tell(box: QMessageBox, icon: QMessageBox.Icon) -> QMessageBox:
    box.setIcon(icon)
    box.addButton(QMessageBox.StandardButton.Ok)
    return present(box)


def _dialog(
    parent: QWidget, title: str, then: Callable[[Path], object], start: Path | None
) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(start or ""))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.fileSelected.connect(lambda name: then(Path(name)))
    return dialog
