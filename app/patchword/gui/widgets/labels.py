"""Labels that never read markup."""

from typing import Literal

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFont, QPainter, QPaintEvent, QPalette, QResizeEvent
from PySide6.QtWidgets import QFrame, QLabel, QScrollArea, QWidget

from patchword.gui.theme import tone
from patchword.gui.widgets.text import tooltip

Role = Literal["body", "title", "heading", "muted", "bad", "warning", "good"]
_SCALES = {"title": 1.5, "heading": 1.0}


class Label(QLabel):
    def __init__(
        self,
        text: str = "",
        parent: QWidget | None = None,
        *,
        role: Role = "body",
        wrap: bool = False,
    ) -> None:
        super().__init__(parent)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wrap)
        self.setText(text)
        self._role = role
        if role in _SCALES:
            font = self.font()
            font.setPointSizeF(font.pointSizeF() * _SCALES[role])
            font.setWeight(QFont.Weight.DemiBold)
            self.setFont(font)

    def say(self, text: str, role: Role | None = None) -> None:
        """Show `text`, in another tone if given. With no text the label takes no room."""
        self._role = role or self._role
        self.setText(text)
        self.setVisible(bool(text))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        self._take_tone()
        super().paintEvent(event)

    def _take_tone(self) -> None:
        # Looked up at each paint, so that the colour follows a switch between light and dark.
        # Either setter asks for another paint, so neither may be called without need.
        role, ink = self._role, QPalette.ColorRole.WindowText
        if role != "body" and role != "title" and role != "heading":
            ink = QPalette.ColorRole.BrightText
            if self.palette().color(ink) != tone(role):
                palette = QPalette()
                palette.setColor(ink, tone(role))
                self.setPalette(palette)
        if self.foregroundRole() != ink:
            self.setForegroundRole(ink)


class ElidedLabel(Label):
    """One line that gives way with "…", and then shows all of its text as a tooltip."""

    def minimumSizeHint(self) -> QSize:
        return QSize(self.fontMetrics().averageCharWidth() * 4, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        self._take_tone()
        room = self.contentsRect()
        shown = self.text()
        if self.fontMetrics().horizontalAdvance(shown) > room.width():
            shown = self.fontMetrics().elidedText(shown, Qt.TextElideMode.ElideMiddle, room.width())
            self.setToolTip(tooltip(self.text()))
        else:
            self.setToolTip("")
        with QPainter(self) as painter:
            painter.setPen(self.palette().color(self.foregroundRole()))
            painter.drawText(room, self.alignment() | Qt.TextFlag.TextSingleLine, shown)


class Passage(QScrollArea):
    """Wrapped text that takes the room it needs up to `most_lines`, and then scrolls."""

    def __init__(self, most_lines: int, role: Role = "body") -> None:
        super().__init__(widgetResizable=True)
        self._most_lines = most_lines
        self._label = Label(role=role, wrap=True)
        self.setWidget(self._label)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def say(self, text: str) -> None:
        self._label.setText(text)
        self.setVisible(bool(text))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        most = self._most_lines * self.fontMetrics().lineSpacing()
        self.setFixedHeight(min(most, max(0, self._label.heightForWidth(self.width()))))
