"""Draws on the photo in the window, with mouse events."""

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from support.window import LEFT, PLAIN

RIGHT, SHIFT = Qt.MouseButton.RightButton, Qt.KeyboardModifier.ShiftModifier


class Hand:
    """Points are (x, y) in pixels of the upright photo."""

    def __init__(self, user):
        self.user = user
        if user.workspace.editor.tool is None and not user.session.tracker.about_regions:
            user.choose_job("data-set")

    def send(self, kind, point, button=LEFT, held=PLAIN):
        canvas, none = self.user.canvas, Qt.MouseButton.NoButton
        at = canvas.camera.pixel_transform.map(QPointF(*map(float, point)))
        changed = none if kind == QEvent.Type.MouseMove else button
        down = none if kind == QEvent.Type.MouseButtonRelease else button
        event = QMouseEvent(kind, at, canvas.mapToGlobal(at), changed, down, held)
        QApplication.sendEvent(canvas, event)

    def drag(self, *points, button=LEFT, held=PLAIN, settle=True):
        self.send(QEvent.Type.MouseButtonPress, points[0], button, held)
        for point in points[1:]:
            self.send(QEvent.Type.MouseMove, point, button, held)
        self.send(QEvent.Type.MouseButtonRelease, points[-1], button, held)
        if settle:
            self.user.settle()

    def zoom(self, point, notches):
        canvas = self.user.canvas
        at = canvas.camera.pixel_transform.map(QPointF(*map(float, point)))
        self.user.turn_wheel(canvas, at, notches)
