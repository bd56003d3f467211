"""The tool bar, with the choice of model and the search field."""

from dataclasses import replace

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from patchword.gui.commands.actions import Actions
from patchword.gui.review.fields import Field
from patchword.gui.state.session import Session
from patchword.gui.theme import icon, tone
from patchword.gui.widgets.text import menu_text, tooltip
from patchword_core.errors import PatchwordError

_TYPING_PAUSE_MS = 350
_MODEL_NAME_EMS = 6.5


class ToolBar(QToolBar):
    """The main tool bar. `filtered` carries the filter that the search field asks for."""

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
        # The model's name changes while the user works, and must not move the buttons beside it.
        self._name_width = round(_MODEL_NAME_EMS * self.fontMetrics().height())
        self.model.setFixedWidth(self._name_width + 50)
        self.models = QMenu(self.model, toolTipsVisible=True)
        self.search = Field("Search: cow -water", "search")
        self.search.setClearButtonEnabled(True)
        self.search.setMinimumWidth(140)
        self.search.setMaximumWidth(300)
        self.search.setToolTip(
            "Photos with all of these words, file or folder names, and years. "
            "OR takes either of two, and a minus leaves one out."
        )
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
        name = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, self._name_width)
        self.model.setText(f"{menu_text(name)} ▾")
        self.model.setToolTip(tooltip(f"Model: {model.path}" if model.path else "Choose a model"))

    def _offer_models(self) -> None:
        self.models.clear()
        try:
            recent = self._session.stores.settings.recent_models()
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
