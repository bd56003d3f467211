"""How quickly the editor answers on a 24-megapixel photo that a model has annotated.

    xvfb-run -a -s "-screen 0 1920x1200x24" python tests/benchmarks/editor.py

A frame is the time between two turns of the event loop, while the mouse moves in every turn.
Strokes follow each other without a pause, so saving and repainting the last one fall within them.
"""

import tempfile
import time
from pathlib import Path

import measuring  # noqa: F401
import numpy as np
from data_sets import Stores
from PIL import Image
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from patchword_core.demo import write_scenes
from patchword_core.options import TrainOptions
from patchword_core.workflows.annotate import annotate_folder
from patchword_core.workflows.train import train_model
from support.drawing import Hand
from support.window import User

SIZE = 6000, 4000


class Waiter:
    def waitUntil(self, condition, timeout):
        deadline = time.monotonic() + timeout / 1000
        while not condition():
            assert time.monotonic() < deadline, "the window did not answer"
            QApplication.processEvents()
            time.sleep(0.001)


def prepare(root):
    names = write_scenes(root / "train", range(24), captions=True, size=(240, 160))
    model = train_model(Stores(), [root / "train"], TrainOptions(features="classic")).model
    (root / "photos").mkdir()
    scene = np.asarray(Image.open(root / "train" / names[0]).resize(SIZE))
    grain = np.random.default_rng().integers(0, 8, scene.shape, np.uint8)
    Image.fromarray(np.minimum(scene, 247) + grain).save(root / "photos/large.jpg")
    list(annotate_folder(Stores(), root / "photos", model, workers=1))


def stroke_frames(hand, centre, reach):
    frames, last = [], time.perf_counter()
    for turn in range(6):
        angles = np.linspace(0, 6, 120) + turn
        points = centre + reach * (1 - turn / 8) * np.column_stack(
            [np.cos(angles), np.sin(2 * angles) / 2]
        )
        kinds = [QEvent.Type.MouseButtonPress, *[QEvent.Type.MouseMove] * 118]
        for kind, point in zip([*kinds, QEvent.Type.MouseButtonRelease], points, strict=True):
            hand.send(kind, point)
            QApplication.processEvents()
            time.sleep(0.004)
            frames.append(-last + (last := time.perf_counter()))
    hand.user.settle()
    return frames


def click_times(hand):
    user, times = hand.user, []
    tool = user.workspace.editor.clicks
    for point in np.random.default_rng(0).random((20, 2)) * SIZE:
        earlier, start = tool.answer, time.perf_counter()
        hand.drag(point, settle=False)
        user.wait(lambda earlier=earlier: tool.answer is not earlier)
        QApplication.processEvents()
        times.append(time.perf_counter() - start)
        user.press(*["Esc"] * (len(times) % 2 == 0))
    return times


def report(what, seconds):
    print(f"{what}: median {1000 * np.median(seconds):.0f} ms, worst {1000 * max(seconds):.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        prepare(Path(scratch))
        user = User(Waiter())
        hand = Hand(user)
        user.window.resize(1600, 1000)
        user.drop(Path(scratch) / "photos")
        user.choose_job("data-set")
        user.press("Return", "C")
        report("A click, until painted", click_times(hand))
        user.press("B")
        report("Brush frames, whole photo", stroke_frames(hand, np.divide(SIZE, 2), 2800))
        hand.zoom(np.divide(SIZE, 2), 8)
        report("Brush frames, zoomed in", stroke_frames(hand, np.divide(SIZE, 2), 400))
        user.press("E")
        report("Eraser frames, zoomed in", stroke_frames(hand, np.divide(SIZE, 2), 300))
        user.quit()
