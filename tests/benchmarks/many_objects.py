"""How quickly the viewer draws a 24-megapixel photo with 2,000 objects.

    xvfb-run -a -s "-screen 0 1920x1200x24" python tests/benchmarks/many_objects.py

A frame is the CPU time of one repaint of the window's thread, after a step of zoom, pan or hover.
"""

import os
import tempfile
import time
from pathlib import Path

import measuring  # noqa: F401
import numpy as np
from editor import SIZE, Waiter, report
from PySide6.QtCore import QEvent, QPointF, Qt

from patchword_core.outlines.editing.edits import Editing
from support.drawing import Hand
from support.painted import BLACK, ObjectModel, annotate, paint
from support.window import User

COUNT = 2000


def frames(user):
    canvas, hand, times = user.canvas, Hand(user), []

    def timed(step, *arguments):
        start = time.thread_time()
        step(*arguments)
        canvas.repaint()
        times.append(time.thread_time() - start)

    for point in np.random.default_rng(0).random((20, 2)) * SIZE:
        timed(hand.send, QEvent.Type.MouseMove, point, Qt.MouseButton.NoButton)
    for _ in range(14):
        timed(canvas.zoom_by, 1.25)
        user.settle()
        for shift in (40, -40):
            canvas.camera.pan_by(QPointF(shift, shift))
            timed(canvas.zoom_by, 1)
    canvas.fit()
    return times


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PATCHWORD_HOME"] = f"{scratch}/home"
        folder = paint(Path(scratch) / "photos/a.jpg", BLACK, size=SIZE).parent
        corners = (np.random.default_rng(0).random((COUNT, 2)) * np.subtract(SIZE, 70)).astype(int)
        found = [(("fox", "boat")[n % 2], 0.9, (*at, 70, 60)) for n, at in enumerate(corners)]
        library = annotate(folder, ObjectModel(*found))
        user = User(Waiter())
        user.window.resize(1600, 1000)
        user.drop(folder)
        user.press("Return")
        for whose in ("The model's", "The user's"):
            assert len(user.canvas.objects.objects) == COUNT
            report(f"{whose} objects", frames(user))
            Editing(library, "a.jpg").accept_objects(library.photo("a.jpg").objects)
            user.session.photo.read_afresh()
            user.settle()
        user.quit()
