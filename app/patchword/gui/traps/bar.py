"""The key for each species, which the row above a survey's bursts shows."""

from PySide6.QtCore import QModelIndex, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap, QResizeEvent
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem

from patchword.gui.commands.actions import Actions
from patchword.gui.state.session import Session
from patchword.gui.theme import text_on, tone
from patchword.gui.widgets.text import native_keys, tooltip
from patchword_core.vocabulary.hierarchy import short_names


class SpeciesKeys(QListWidget):
    """Each key with its word, in as many lines as they need. A click does what the key does."""

    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self._session, self._actions = session, actions
        self._commands: list[str] = []
        self.setAccessibleName("Keys for species")
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setWrapping(True)
        self.setSpacing(2)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAutoFillBackground(False)
        self.setIconSize(QSize(2 * self.fontMetrics().height(), self.fontMetrics().height() + 2))
        self.clicked.connect(self._press)
        session.bursts.keys_changed.connect(self._list)
        self._list()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _list(self) -> None:
        keys = self._session.bursts.keys
        names = short_names(list(keys.values()))
        self.clear()
        self._commands = ["nothing_here", *(f"species_{key}" for key in keys)]
        self.addItem(QListWidgetItem(self._keycap("X", None), "nothing here"))
        for key, word in keys.items():
            item = QListWidgetItem(self._keycap(key.replace("Shift+", "⇧"), word), names[word])
            shortcut = native_keys(key)
            item.setToolTip(tooltip(f"The burst shows “{word}”, and no other species ({shortcut})"))
            self.addItem(item)
        self._fit()

    def _keycap(self, key: str, word: str | None) -> QIcon:
        colour = self._session.folder.colour(word) if word else tone("faint")
        scale, face = self.devicePixelRatioF(), QRect(QPoint(), self.iconSize())
        pixmap = QPixmap(face.size() * scale)
        pixmap.setDevicePixelRatio(scale)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            painter.drawRoundedRect(face, 4, 4)
            painter.setPen(text_on(colour))
            painter.drawText(face, Qt.AlignmentFlag.AlignCenter, key)
        return QIcon(pixmap)

    def _fit(self) -> None:
        self.doItemsLayout()
        self.setFixedHeight(self.visualItemRect(self.item(self.count() - 1)).bottom() + 4)

    def _press(self, index: QModelIndex) -> None:
        self._actions[self._commands[index.row()]].trigger()
