"""Holds back keys that are pressed faster than the catalog answers."""

from collections import deque

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QWidget

from patchword.gui.state.session import Session

_Type = QEvent.Type


class TypeAhead(QObject):
    """An event filter that holds keys back until the last move or decision is on show.

    They are then played in order, so each acts on what the one before it left.
    """

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self.held: deque[QKeyEvent] = deque()
        self._session, self._window = session, window
        soon = QTimer(self, singleShot=True)
        soon.timeout.connect(self._play)
        session.photo.changed.connect(soon.start)
        session.decisions.saving.ended.connect(soon.start)
        session.bursts.catching_up.ended.connect(soon.start)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent):
            # A click would change what the held keys were meant for.
            clicks = (_Type.MouseButtonPress, _Type.MouseButtonDblClick)
            return bool(self.held) and event.type() in clicks
        if not (self.held or (self._behind() and event.type() != _Type.KeyRelease)):
            return False
        # Repeats do not pile up, or the photos would run on after the key is let go.
        if event.type() != _Type.ShortcutOverride and not (self.held and event.isAutoRepeat()):
            self.held.append(event.clone())
        event.accept()
        return True

    def _behind(self) -> bool:
        session = self._session
        return (
            session.photo.stale or session.decisions.saving.busy or session.bursts.catching_up.busy
        )

    def _play(self) -> None:
        # A message that has appeared meanwhile must not be answered, or passed, unseen.
        if QApplication.activeModalWidget():
            self.held.clear()
        if self.held and not self._behind():
            target = QApplication.activePopupWidget() or self._window.focusWidget()
            QApplication.sendEvent(target or self._window, self.held.popleft())
            QTimer.singleShot(0, self, self._play)
