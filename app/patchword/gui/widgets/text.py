"""Labels, tooltips and menu texts that never read markup, and amounts as text."""

import html
from datetime import UTC, datetime, timedelta
from typing import Literal

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFont, QKeySequence, QPainter, QPaintEvent, QPalette, QResizeEvent
from PySide6.QtWidgets import QFrame, QLabel, QScrollArea, QWidget

from patchword.gui.theme import tone

Role = Literal["body", "title", "heading", "muted", "bad", "warning", "good"]
_SCALES = {"title": 1.5, "heading": 1.0}
_LONG_TOOLTIP = 70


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
    """A one-line label that is elided with "…", and then shows its whole text as a tooltip."""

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


class ScrollingLabel(QScrollArea):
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


def tooltip(text: str) -> str:
    """The text escaped as HTML, because a tooltip would otherwise guess whether it is HTML."""
    spacing = "pre-wrap" if max(map(len, text.split("\n"))) > _LONG_TOOLTIP else "pre"
    return f'<p style="white-space:{spacing}">{html.escape(text)}</p>' if text else ""


def menu_text(text: str) -> str:
    """The text escaped for menus and buttons, where "&" marks a shortcut and a tab a column."""
    return text.replace("&", "&&").replace("\t", " ")


def native_keys(keys: str) -> str:
    """Keys such as "Ctrl+K", or "Ctrl" alone, as this system writes them: macOS has ⌘K."""
    if keys in ("Ctrl", "Shift"):
        return native_keys(f"{keys}+A").removesuffix("A").removesuffix("+")
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)


def percent(share: float) -> str:
    """The share as a percentage. Only a whole share reads 100%."""
    return f"{share if share > 1 - 1e-6 else min(share, 0.99):.0%}"


def size_text(size: int) -> str:
    if size >= 10**9:
        return f"{size / 10**9:.1f} GB"
    return f"{size / 10**6:.0f} MB" if size >= 10**6 else f"{-(-size // 10**3)} kB"


def moment(captured: float | None) -> str:
    """A capture time by the camera's clock."""
    if captured is None:
        return "No date"
    return f"{datetime.fromtimestamp(0, UTC) + timedelta(seconds=captured):%Y-%m-%d %H:%M:%S}"
