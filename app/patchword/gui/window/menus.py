"""The menus, filled from the command records."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import (
    QMenu,
    QMenuBar,
)

from patchword.gui.commands.actions import Actions
from patchword.gui.commands.definitions import MENUS
from patchword.gui.state.recents import recent_folders
from patchword.gui.widgets import menu_text


def fill_menus(bar: QMenuBar, actions: Actions, open_folder: Callable[[Path], object]) -> None:
    for title, names in MENUS.items():
        menu = bar.addMenu(title)
        for name in names:
            if name:
                menu.addAction(actions[name])
            else:
                menu.addSeparator()
            if name == "open":
                recent = menu.addMenu("Open &recent")
                recent.aboutToShow.connect(lambda m=recent: _list_folders(m, open_folder))


def _list_folders(menu: QMenu, open_folder: Callable[[Path], object]) -> None:
    menu.clear()
    for folder in recent_folders():
        entry = menu.addAction(menu_text(str(folder)))
        entry.triggered.connect(lambda _=False, folder=folder: open_folder(folder))
    if menu.isEmpty():
        menu.addAction("No folders yet").setEnabled(False)
