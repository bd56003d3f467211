"""The window: its parts put together, and what it remembers."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QDialog, QMainWindow, QMessageBox, QStackedWidget, QWidget

from patchword.gui.commands.actions import Actions, belongs_to_widget
from patchword.gui.commands.dialog_commands import DialogCommands
from patchword.gui.commands.navigation import Navigation
from patchword.gui.commands.type_ahead import TypeAhead
from patchword.gui.guide.bar import StepBar
from patchword.gui.guide.commands import StepCommands
from patchword.gui.guide.steps import next_step
from patchword.gui.guide.tutorial import Tutorial
from patchword.gui.jobs.priority import ui_priority
from patchword.gui.review.new_photos import NewPhotos
from patchword.gui.state.session import Session
from patchword.gui.state.settings import settings
from patchword.gui.widgets.layouts import vbox
from patchword.gui.widgets.prompts import show_error, show_info
from patchword.gui.widgets.text import menu_text
from patchword.gui.window.maintenance import CatalogMaintenance
from patchword.gui.window.menus import MenuBar
from patchword.gui.window.status_bar import StatusBar
from patchword.gui.window.toolbar import ToolBar
from patchword.gui.window.welcome import Welcome
from patchword.gui.window.workspace import Workspace
from patchword.gui.words.finding import Finding
from patchword_core.store.stores import Stores

_FIRST_SIZE = QSize(1360, 840)


class MainWindow(QMainWindow):
    def __init__(self, stores: Stores) -> None:
        super().__init__()
        self.session = session = Session(stores, self)
        self.commands = Actions(self)
        self.welcome = Welcome(self.commands)
        self.workspace = Workspace(session, self.commands)
        self.tools = ToolBar(session, self.commands)
        self.next_step = StepBar(session, self.commands, self.tools.buttons)
        self.menus = MenuBar(session, self.commands)
        self.status = StatusBar(session)
        self.dialog_commands = DialogCommands(session, self)
        self._navigation = Navigation(session, self.workspace, self.commands)
        self._finding = Finding(session, self.workspace)
        self.new_photos = NewPhotos(session, self.workspace)
        self._tutorial = Tutorial(session, self.workspace)
        self._steps = StepCommands(session, self.workspace, self.next_step)
        self.type_ahead = TypeAhead(session, self)
        self.maintenance = CatalogMaintenance(session, self)
        self._screens = QStackedWidget()
        self._screens.addWidget(self.welcome)
        self._folder_screen = QWidget()
        rows = self.tools, self.next_step, (self.workspace, 1)
        vbox(*rows, on=self._folder_screen, margins=0, spacing=0)
        self._screens.addWidget(self._folder_screen)
        self.setCentralWidget(self._screens)
        self.setMenuBar(self.menus)
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self._connect()
        self._restore_layout()
        self._show_folder()

    def complain(self, title: str, text: str) -> None:
        """Show an error, in the status bar if a box is open: one cause can fail many things."""
        if not any(box.isVisible() for box in self.findChildren(QMessageBox)):
            show_error(self, title, text)
        else:
            self.session.said.emit(text)

    def event(self, event: QEvent) -> bool:
        if (
            event.type() == QEvent.Type.ShortcutOverride
            and isinstance(event, QKeyEvent)
            and belongs_to_widget(self.focusWidget(), event)
        ):
            event.accept()
            return True
        if event.type() == QEvent.Type.UpdateRequest:
            with ui_priority():
                return super().event(event)
        return super().event(event)

    def showEvent(self, event: QShowEvent) -> None:
        self.windowHandle().installEventFilter(self.type_ahead)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if paths:
            self.dialog_commands.open_path(paths[0])

    def closeEvent(self, event: QCloseEvent) -> None:
        # The wizard stays open, and asks, if it holds a model that is not saved.
        if not all(dialog.close() for dialog in self.findChildren(QDialog) if dialog.isVisible()):
            event.ignore()
            return
        settings().setValue("layout/window", self.saveGeometry())
        settings().setValue("layout/panels", self.workspace.saveState())
        self.hide()
        self.session.shut_down()

    def _connect(self) -> None:
        session = self.session
        self.commands.bind(self._navigation.handlers() | self.dialog_commands.handlers())
        self.commands.bind(self._finding.handlers() | self._steps.handlers())
        self.commands.bind(self.new_photos.handlers())
        self.commands.bind(
            {
                "refresh": session.reopen,
                "close": session.folder.close,
                "quit": self.close,
                "find": self._start_search,
                "demo": session.run_demo,
                "tutorial": self._tutorial.take_step,
                "check_catalog": self.maintenance.check,
            }
        )
        self.welcome.goal_chosen.connect(self.dialog_commands.start_job)
        self.commands["tidy"].triggered.connect(session.tracker.note_tidying)
        self.welcome.recent.chosen.connect(session.open)
        self.tools.filtered.connect(self.workspace.narrow)
        self.tools.search.finished.connect(self.workspace.focus_page)
        self.workspace.sidebar.resized.connect(self.tools.start_views_at)
        self.workspace.sidebar.resized.connect(self.next_step.start_text_at)
        session.failed.connect(self.complain)
        session.decisions.refused.connect(session.said)
        session.folder.noticed.connect(partial(show_info, self, "About this folder"))
        session.folder.switched.connect(self._show_folder)
        for signal in (
            session.folder.updated,
            session.folder.activity_changed,
            session.tracker.changed,
            session.listing.filter_changed,
            session.listing.listed,
            session.listing.selection.selectionChanged,
            session.photo.changed,
            session.photo.focus_changed,
            session.model.changed,
            session.updater.changed,
            session.batch.changed,
            session.decisions.saved,
            self.workspace.page_changed,
            self.workspace.editor.changed,
            self.workspace.editor.learning.changed,
            self._tutorial.changed,
            self.new_photos.changed,
        ):
            signal.connect(self._update_commands)

    def _restore_layout(self) -> None:
        window, panels = (settings().value(f"layout/{part}") for part in ("window", "panels"))
        if not (isinstance(window, QByteArray) and self.restoreGeometry(window)):
            self.resize(self.screen().availableSize().boundedTo(_FIRST_SIZE))
        if isinstance(panels, QByteArray):
            self.workspace.restoreState(panels)

    def _show_folder(self) -> None:
        folder = self.session.path
        self._screens.setCurrentWidget(self._folder_screen if folder else self.welcome)
        # Qt would take "[*]" for the place of its "modified" mark.
        name = (folder.name or str(folder)).replace("[*]", "[*][*]") if folder else ""
        self.setWindowTitle(f"{name} – Patchword" if folder else "Patchword")
        if folder is None:
            self.welcome.setFocus()
        else:
            self.workspace.focus_page()
        self._update_commands()

    def _start_search(self) -> None:
        self.tools.search.setFocus()
        self.tools.search.selectAll()

    def _update_commands(self) -> None:
        commands, decisions = self.commands, self.session.decisions
        facts = self._navigation.facts()
        commands.enable_for(facts)
        self.menus.follow("tools" in facts)
        self.workspace.viewer.tool_strip.setVisible("tools" in facts)
        advice = self._tutorial.advice(facts) or self.new_photos.advice(facts)
        self.next_step.give(advice or next_step(self.session, facts), facts)
        commands["download"].setVisible("online" in facts)
        commands["heat"].setChecked(self.session.photo.heat_word is not None)
        for name, step in (("undo", decisions.undo_label), ("redo", decisions.redo_label)):
            commands[name].setText(f"&{name.capitalize()}: {menu_text(step)}".removesuffix(": "))
