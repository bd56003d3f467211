"""The top row: the job, the views, the search, Update words and the job's result."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QIcon, QPainter, QPaintEvent
from PySide6.QtWidgets import QMenu, QStackedWidget, QToolButton, QWidget

from patchword.gui.commands.actions import Actions
from patchword.gui.commands.definitions import PAGES
from patchword.gui.guide.bar import StepButton
from patchword.gui.guide.goals import GOALS
from patchword.gui.library.filter_menu import FilterButton
from patchword.gui.review.fields import Field
from patchword.gui.state.session import Session
from patchword.gui.theme import icon, tone
from patchword.gui.widgets.fields import add_choice
from patchword.gui.widgets.layouts import fill, hbox
from patchword.gui.widgets.painting import faded, paint_line
from patchword_core.library import quote
from patchword_core.vocabulary.hierarchy import levels

_TYPING_PAUSE_MS = 350
_PADDING, _ICON, _GAP = 10, 16, 6


class ToolBar(QWidget):
    """The top row. `filtered` carries the filter that the search or its menu asks for."""

    filtered = Signal(object)

    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self._session = session
        self.job = QToolButton(autoRaise=True)
        self.job.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.job.setToolTip("What you want from this folder. The window shows what leads there")
        self.job.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.jobs = QMenu(self.job)
        self._job_cell = QWidget()
        hbox(self.job, None, on=self._job_cell, margins=(8, 0, 0, 0))
        self.search = Field("Search", "search")
        self.search.setClearButtonEnabled(True)
        self.search.setMinimumWidth(140)
        self.search.setMaximumWidth(280)
        self.search.setToolTip(
            "Photos with all of these words, file or folder names, and years. "
            "OR takes either of two, and a minus leaves one out."
        )
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self.filter = FilterButton(session, actions)
        names = ("update", *(goal.result for goal in GOALS.values()))
        self.buttons = {name: StepButton(actions[name]) for name in names}
        self._results = QStackedWidget()
        for name in names[1:]:
            self._results.addWidget(self.buttons[name])
        self._results.setFixedSize(self.buttons["keywords"].sizeHint())
        tabs = (_PageTab(actions[f"view_{page}"]) for page in PAGES)
        row = hbox(
            (self._job_cell, 10_000), *tabs, 8, None, on=self, margins=(0, 0, 8, 0), spacing=0
        )
        fill(row, (self.search, 10), 2, self.filter, 10, self.buttons["update"], 8, self._results)
        self.job.clicked.connect(self._offer_jobs)
        self.filter.filtered.connect(self.filtered)
        self.search.textEdited.connect(lambda: self._typing.start())
        self._typing.timeout.connect(self._search)
        self.search.finished.connect(self._search)
        session.listing.filter_changed.connect(self._show_query)
        session.tracker.changed.connect(self._show_job)
        session.folder.switched.connect(self._show_job)

    def start_views_at(self, x: int) -> None:
        self._job_cell.setMaximumWidth(x)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(0, self.height() - 1, self.width(), 1, tone("faint"))

    def _search(self) -> None:
        self._typing.stop()
        now, query = self._session.listing.filter, self.search.text().strip()
        if query != now.query:
            self.filtered.emit(replace(now, query=query, word=None))

    def _show_query(self) -> None:
        if (query := self._session.listing.filter.query) != self.search.text().strip():
            self.search.setText(query)

    def _show_job(self) -> None:
        tracker, tree = self._session.tracker, self._session.folder.overview.tree
        goal = GOALS[tracker.goal]
        self.job.setText(f"{goal.name if tracker.chosen else 'Choose a job'} ▾")
        self.job.setIcon(icon(goal.icon if tracker.chosen else "help"))
        self._results.setCurrentWidget(self.buttons[goal.result])
        subjects = (one for one in tree if one.is_word and one.kind == "subject")
        commonest = max(subjects, key=lambda one: (one.accepted, one.photos), default=None)
        example = f": {quote(levels(commonest.word)[-1])}" if commonest else ""
        self.search.setPlaceholderText(goal.search_hint + example)

    def _offer_jobs(self) -> None:
        tracker, menu = self._session.tracker, self.jobs
        menu.clear()
        for key, goal in GOALS.items():
            add_choice(menu, goal.title, key == tracker.chosen, partial(tracker.choose, key))
        if tracker.skipped:
            menu.addSeparator()
            menu.addAction("Bring back skipped steps", tracker.bring_back_skipped)
        menu.popup(self.job.mapToGlobal(self.job.rect().bottomLeft()))


class _PageTab(QToolButton):
    def __init__(self, action: QAction) -> None:
        super().__init__()
        self.setDefaultAction(action)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        width = metrics.horizontalAdvance(self.text()) + _ICON + _GAP + 2 * _PADDING + 1
        return QSize(width, metrics.height() + 26)

    def paintEvent(self, event: QPaintEvent) -> None:
        inside = self.rect().adjusted(_PADDING, 0, -_PADDING, 0)
        mode = QIcon.Mode.Normal if self.isEnabled() else QIcon.Mode.Disabled
        with QPainter(self) as painter:
            if self.isEnabled() and (self.underMouse() or self.hasFocus()):
                painter.fillRect(self.rect(), faded(tone("accent"), 0.1))
            if self.isChecked():
                painter.fillRect(0, self.height() - 3, self.width(), 3, tone("accent"))
            self.icon().paint(painter, QRect(inside.left(), 0, _ICON, self.height()), mode=mode)
            text = inside.adjusted(_ICON + _GAP, 0, 0, 0)
            paint_line(painter, text, self.text(), self.palette().windowText().color())
