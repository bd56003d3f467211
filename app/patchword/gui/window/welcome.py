"""What the window shows while no folder is open."""

from pathlib import Path

from PySide6.QtCore import QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFont, QPainter, QPaintEvent, QPen, QShowEvent
from PySide6.QtWidgets import QAbstractButton, QLabel, QVBoxLayout, QWidget

from patchword.gui.commands.actions import Actions
from patchword.gui.guide.goals import GOALS, GoalText
from patchword.gui.state.recents import recent_folders
from patchword.gui.theme import app_icon, icon, tone
from patchword.gui.widgets.layouts import hbox, vbox
from patchword.gui.widgets.painting import paint_line
from patchword.gui.widgets.rows import RowList
from patchword.gui.widgets.text import Label

_OTHER_WAYS = {"open": "Just open a folder…", "train": "Train a model…", "demo": "Try the demo"}
_RECENT_SHOWN = 5


class _GoalCard(QAbstractButton):
    def __init__(self, goal: GoalText) -> None:
        super().__init__()
        self.setText(goal.title)
        self.setIcon(icon(goal.icon))
        self.setAccessibleDescription(goal.explanation)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        line = self.fontMetrics().height()
        self.setFixedSize(15 * line, 10 * line)

    def paintEvent(self, event: QPaintEvent) -> None:
        line = self.fontMetrics().height()
        lit = self.underMouse() or self.hasFocus()
        inside = self.rect().adjusted(line, line + 2, -line, -line // 2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(tone("accent"), 2) if lit else QPen(tone("faint"), 1))
            painter.setBrush(self.palette().window() if self.isDown() else self.palette().base())
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1.5, 1.5, -1.5, -1.5), 10, 10)
            self.icon().paint(painter, QRect(inside.topLeft(), QSize(2 * line, 2 * line)))
            painter.setPen(tone("muted"))
            text = inside.adjusted(0, round(4.4 * line), 0, 0)
            painter.drawText(text, Qt.TextFlag.TextWordWrap, self.accessibleDescription())
            font = self.font()
            font.setWeight(QFont.Weight.DemiBold)
            font.setPointSizeF(font.pointSizeF() * 1.12)
            painter.setFont(font)
            title = QRect(inside.left(), inside.top() + round(2.6 * line), inside.width(), line + 8)
            paint_line(painter, title, self.text(), self.palette().text().color())


class RecentList(RowList[Path]):
    def describe(self, row: Path) -> str:
        return str(row)

    def is_marked(self, row: Path) -> bool:
        return False

    def paint_row(self, painter: QPainter, area: QRect, row: Path) -> None:
        icon("open").paint(painter, QRect(area.left(), area.top(), 16, area.height()))
        name = QRect(area.left() + 24, area.top(), area.width() * 2 // 5, area.height())
        paint_line(painter, name, row.name or str(row), self.palette().text().color())
        place = QRect(name.topRight(), area.bottomRight()).adjusted(12, 0, 0, 0)
        paint_line(painter, place, str(row.parent), tone("muted"), right=True)


class Welcome(QWidget):
    goal_chosen = Signal(str)

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self.cards = {key: _GoalCard(goal) for key, goal in GOALS.items()}
        self.recent = RecentList("Recent folders")
        self._recent_title = Label("Recent folders", role="heading")
        self._recent_title.setContentsMargins(8, 0, 0, 0)
        cards = hbox(spacing=14)
        for goal, card in self.cards.items():
            card.clicked.connect(lambda _=False, goal=goal: self.goal_chosen.emit(goal))
            cards.addWidget(card)
        others = [actions.button(name) for name in _OTHER_WAYS]
        for other, text in zip(others, _OTHER_WAYS.values(), strict=True):
            other.setText(text)
        drop = Label(
            "No captions are needed to start. You can also drop a folder here.", role="muted"
        )
        column = vbox((None, 3), self._masthead(), 22, cards, 10, hbox(None, *others, None), 4)
        column.addWidget(drop, alignment=Qt.AlignmentFlag.AlignHCenter)
        column.addSpacing(16)
        column.addWidget(self._recent_title)
        column.addWidget(self.recent)
        column.addStretch(4)
        hbox(None, column, None, on=self)

    def list_recent(self) -> None:
        folders = recent_folders()[:_RECENT_SHOWN]
        self.recent.set_rows(folders)
        self.recent.setFixedHeight(self.recent.row_height * len(folders))
        for part in (self.recent, self._recent_title):
            part.setVisible(bool(folders))

    def showEvent(self, event: QShowEvent) -> None:
        self.list_recent()

    def _masthead(self) -> QVBoxLayout:
        sign = QLabel()
        sign.setPixmap(app_icon().pixmap(QSize(64, 64), self.devicePixelRatioF()))
        name = Label("Patchword", role="title")
        font = name.font()
        font.setPointSizeF(font.pointSizeF() * 1.4)
        name.setFont(font)
        motto = Label(
            "Learns your words, finds them in your photos, and shows where.", role="muted"
        )
        masthead = QVBoxLayout()
        for part in (sign, name, motto):
            masthead.addWidget(part, alignment=Qt.AlignmentFlag.AlignHCenter)
        return masthead
