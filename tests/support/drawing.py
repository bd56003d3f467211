"""Draws on the photo in the window, and stands in for SAM where only its surroundings matter."""

import threading

import numpy as np
from PIL import Image
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from support.window import LEFT, PLAIN

RIGHT, SHIFT = Qt.MouseButton.RightButton, Qt.KeyboardModifier.ShiftModifier


class Hand:
    """Points are (x, y) in pixels of the upright photo."""

    def __init__(self, user):
        self.user = user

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


class ColourSam:
    """Takes the pixels that have the colour under a click. Encodes once `gate` is open."""

    def __init__(self):
        self.gate, self.boxes = threading.Event(), []
        self.gate.set()

    def encode(self, pixels, box):
        assert self.gate.wait(30)
        self.boxes.append(box)
        return np.asarray(Image.fromarray(pixels).resize((256, 256), box=box), float)

    def decode(self, colours, points, earlier):
        inside = np.zeros((256, 256), bool)
        if points[-1].role == 3:
            (left, top, _), (right, bottom, _) = points[-2:]
            points = [((left + right) / 2, (top + bottom) / 2, 1), *points[:-2]]
        for x, y, role in points:
            alike = np.abs(colours - colours[int(y * 256), int(x * 256)]).sum(axis=2) < 120
            inside = inside | alike if role else inside & ~alike
        return np.tile(np.where(inside, 9, -9).astype(np.float32), (4, 1, 1)), np.ones(4, "f")
