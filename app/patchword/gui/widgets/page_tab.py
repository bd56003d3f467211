"""One of the tabs above the middle of the window."""

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QAction, QIcon, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolButton

from patchword.gui.theme import tone
from patchword.gui.widgets.painting import faded, paint_line

_PADDING, _ICON, _GAP = 10, 16, 6


class PageTab(QToolButton):
    def __init__(self, action: QAction) -> None:
        super().__init__()
        self.setDefaultAction(action)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        width = metrics.horizontalAdvance(self.text()) + _ICON + _GAP + 2 * _PADDING + 1
        return QSize(width, metrics.height() + 20)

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
