"""Asking for files and folders without blocking the event loop."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget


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
    """`kinds` maps each kind of file's name to its suffix, such as ".svg"."""
    suffixes = {f"{name} (*{suffix})": suffix for name, suffix in kinds.items()}
    dialog = _dialog(parent, title, then, proposed.parent)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite, not ask_to_replace)
    dialog.setNameFilters(list(suffixes))
    dialog.setDefaultSuffix(next(iter(kinds.values())))
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(suffixes[kind]))
    dialog.selectFile(proposed.name)
    dialog.open()


def _dialog(
    parent: QWidget, title: str, then: Callable[[Path], object], start: Path | None
) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(start or ""))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.fileSelected.connect(lambda name: then(Path(name)))
    return dialog
