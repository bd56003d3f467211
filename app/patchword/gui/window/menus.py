"""The menu bar, which follows the folder's job."""

from functools import partial

from PySide6.QtWidgets import QMenu, QMenuBar

from patchword.gui.commands.actions import Actions
from patchword.gui.commands.definitions import MENUS
from patchword.gui.guide.goals import GOALS
from patchword.gui.state.recents import recent_folders
from patchword.gui.state.session import Session
from patchword.gui.widgets.fields import add_choice
from patchword.gui.widgets.text import menu_text, tooltip
from patchword_core.errors import PatchwordError

_TABLES = [name for goal in GOALS.values() for name in goal.tables]


class MenuBar(QMenuBar):
    """The menus. A job's own tables are under File, and the other jobs' under Advanced."""

    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self._session, self._actions = session, actions
        self.folders = QMenu("Open &recent", self)
        self.models = QMenu("&Model", self, toolTipsVisible=True)
        self.folders.aboutToShow.connect(self._list_folders)
        self.models.aboutToShow.connect(self._list_models)
        self.menus = {title: self.addMenu(title) for title in MENUS}
        self._tables: tuple[str, ...] | None = None

    def follow(self, has_tools: bool) -> None:
        self.menus["&Outline"].menuAction().setVisible(has_tools)
        if (own := GOALS[self._session.tracker.goal].tables) == self._tables:
            return
        self._tables = own
        groups = {
            "recent": [self.folders.menuAction()],
            "models": [self.models.menuAction()],
            "own tables": self._actions.named(*own),
            "other tables": self._actions.named(*(name for name in _TABLES if name not in own)),
        }
        for title, menu in self.menus.items():
            menu.clear()
            for name in MENUS[title]:
                if name:
                    menu.addActions(groups[name] if name in groups else [self._actions[name]])
                else:
                    menu.addSeparator()

    def _list_folders(self) -> None:
        self.folders.clear()
        for folder in recent_folders():
            self.folders.addAction(menu_text(str(folder)), partial(self._session.open, folder))
        if self.folders.isEmpty():
            self.folders.addAction("No folders yet").setEnabled(False)

    def _list_models(self) -> None:
        session, menu = self._session, self.models
        menu.clear()
        try:
            recent = session.stores.settings.recent_models()
        except PatchwordError as error:
            recent = []
            session.said.emit(str(error))
        for path in recent:
            choose = partial(session.choose_model, path)
            entry = add_choice(menu, path.stem, path == session.model.path, choose)
            entry.setToolTip(tooltip(str(path)))
        menu.addSeparator()
        menu.addAction(self._actions["choose_model"])
