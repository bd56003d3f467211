"""The menu bar, the tool bar and the status bar."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QMenu,
    QMenuBar,
    QProgressBar,
    QSizePolicy,
    QStatusBar,
    QToolBar,
    QToolButton,
    QWidget,
)

from patchword.gui.actions import Actions
from patchword.gui.commands import MENUS
from patchword.gui.jobs import Status
from patchword.gui.review.fields import Field
from patchword.gui.state.recents import recent_folders
from patchword.gui.state.session import Session
from patchword.gui.theme import icon, tone
from patchword.gui.widgets import ElidedLabel, Label, menu_text, tooltip
from patchword_core.errors import PatchwordError
from patchword_core.workflows.preferences import recent_models

_TYPING_PAUSE_MS = 350
_MESSAGE_MS = 12_000
_BAR_STEPS = 1000
_LONGEST_MODEL_NAME = 150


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


class ToolBar(QToolBar):
    """`filtered` carries the filter that the search field asks for."""

    filtered = Signal(object)

    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__("Tools", movable=False)
        self._session, self._actions = session, actions
        self.setObjectName("tools")
        self.toggleViewAction().setVisible(False)
        self.setIconSize(QSize(18, 18))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.model = QToolButton()
        self.model.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.model.setIcon(icon("model"))
        self.models = QMenu(self.model, toolTipsVisible=True)
        self.search = Field("Search: tiger grass -water", "search")
        self.search.setClearButtonEnabled(True)
        self.search.setMinimumWidth(140)
        self.search.setMaximumWidth(300)
        self.search.setToolTip("Photos with all of these words. A minus leaves a word out.")
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._lay_out()
        self.model.clicked.connect(self._offer_models)
        self.search.textEdited.connect(lambda: self._typing.start())
        self._typing.timeout.connect(self._search)
        self.search.finished.connect(self._search)
        session.listing.filter_changed.connect(self._show_query)
        session.model.changed.connect(self._show_model)
        self._show_model()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(0, self.height() - 1, self.width(), 1, tone("faint"))

    def _lay_out(self) -> None:
        actions = self._actions
        actions["open"].setIconText("Open")
        self.addActions(actions.named("open", "train", "suggest"))
        self.addSeparator()
        self.addWidget(self.model)
        self.addActions(actions.named("annotate", "train_again"))
        self.addSeparator()
        self.addActions(actions.named("keywords", "export"))
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(gap)
        self.search.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.addWidget(self.search)
        self.setContentsMargins(4, 2, 6, 2)

    def _search(self) -> None:
        self._typing.stop()
        now, query = self._session.listing.filter, self.search.text().strip()
        if query != now.query:
            self.filtered.emit(replace(now, query=query, word=None))

    def _show_query(self) -> None:
        if (query := self._session.listing.filter.query) != self.search.text().strip():
            self.search.setText(query)

    def _show_model(self) -> None:
        model = self._session.model
        name = "Opening…" if model.loading.busy else model.path.stem if model.path else "No model"
        name = self.fontMetrics().elidedText(
            name, Qt.TextElideMode.ElideMiddle, _LONGEST_MODEL_NAME
        )
        self.model.setText(f"{menu_text(name)} ▾")
        self.model.setToolTip(tooltip(f"Model: {model.path}" if model.path else "Choose a model"))

    def _offer_models(self) -> None:
        self.models.clear()
        try:
            recent = recent_models()
        except PatchwordError as error:
            recent = []
            self._session.said.emit(str(error))
        for path in recent:
            entry = self.models.addAction(menu_text(path.stem))
            entry.setToolTip(tooltip(str(path)))
            entry.setCheckable(True)
            entry.setChecked(path == self._session.model.path)
            entry.triggered.connect(lambda _=False, path=path: self._session.choose_model(path))
        self.models.addSeparator()
        self.models.addActions(self._actions.named("choose_model", "quality"))
        self.models.popup(self.model.mapToGlobal(self.model.rect().bottomLeft()))


class StatusBar(QStatusBar):
    """The latest message on the left, and the work under way on the right."""

    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self._reading = ""
        self.message = ElidedLabel(role="muted")
        self.activity = Label()
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedSize(160, 10)
        self.pause, self.stop = _tool("pause", "Pause"), _tool("stop", "Stop")
        self._fading = QTimer(self, singleShot=True, interval=_MESSAGE_MS)
        self.setContentsMargins(10, 0, 6, 0)
        self.setFixedHeight(self.pause.sizeHint().height() + 6)
        self.addWidget(self.message, 1)
        for part in (self.activity, self.bar, self.pause, self.stop):
            self.addPermanentWidget(part)
        self._fading.timeout.connect(self.message.clear)
        self.pause.clicked.connect(session.batch.toggle_pause)
        self.stop.clicked.connect(session.batch.stop)
        session.folder.switched.connect(self.message.clear)
        session.said.connect(self._say)
        session.batch.changed.connect(self._show_activity)
        session.folder.activity_changed.connect(self._show_activity)
        session.folder.reading.progressed.connect(self._show_reading)
        self._show_activity()

    def _say(self, text: str) -> None:
        self.message.setText(text)
        self._fading.start()

    def _show_reading(self, status: Status) -> None:
        self._reading = status.text
        self._show_activity()

    def _show_activity(self) -> None:
        folder, batch = self._session.folder, self._session.batch
        job = batch.job
        if not folder.reading.busy:
            self._reading = ""
        for part in (self.bar, self.pause, self.stop):
            part.setVisible(job is not None)
        if job is None:
            self.activity.setText("Opening the folder…" if folder.opening.busy else self._reading)
            return
        status = job.status
        if job.paused:
            self.activity.setText(f"{batch.title} · paused")
        else:
            self.activity.setText(status.text if status else f"{batch.title}…")
        fraction = status.fraction if status else None
        self.bar.setRange(0, 0 if fraction is None and not job.paused else _BAR_STEPS)
        self.bar.setValue(round((fraction or 0) * _BAR_STEPS))
        self.pause.setText("Resume" if job.paused else "Pause")
        self.pause.setIcon(icon("resume" if job.paused else "pause"))


def _tool(sign: str, text: str) -> QToolButton:
    tool = QToolButton(autoRaise=True)
    tool.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    tool.setIcon(icon(sign))
    tool.setText(text)
    return tool
