"""How quickly the window opens a large folder, and how well it keeps answering.

    xvfb-run -a python tests/benchmarks/window.py [--photos 100000] [--folder DIR]

The photos are distinct crops of demo scenes. Every one has a stored prediction, taken in turn from
a real model's predictions for the scenes. The window runs in a fresh process with no thumbnails
or captions cached, and annotates with that real model on all cores. Each figure is the median of
several such processes. Exits 1 if one misses its target.
"""

import argparse
import itertools
import json
import os
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path

from measuring import in_own_process, peak_megabytes
from stalls import CPU_TIME_HELP, Stalls, report, rest, run_afresh, run_loop, scrolling, wait_for

from patchword_core.store.stores import Stores
from support.made_up import MadeUpDescriber

SCENES = 48


@dataclass(frozen=True)
class Glance(MadeUpDescriber):
    key = "glance"
    max_side = 32

    def describe(self, image):
        return {"pixel": image.pixels[0, 0]}


class Replay:
    extractor = Glance()

    def __init__(self, lexicon, predictions):
        self.lexicon = replace(lexicon, id="replay")
        self._predictions = itertools.cycle(predictions)

    def predict(self, features):
        return [next(self._predictions) for _ in features]


def prepare(root, photos):
    from PIL import Image

    from patchword_core.demo import write_scenes
    from patchword_core.options import TrainOptions
    from patchword_core.workflows.annotate import annotate_folder
    from patchword_core.workflows.train import save_training, train_model

    names = write_scenes(root / "train", range(SCENES), captions=True, size=(560, 420))
    training = train_model(Stores(), [root / "train"], TrainOptions(features="classic"))
    save_training(Stores(), training, root / "model.patchword")
    scenes = [Image.open(root / "train" / name).convert("RGB") for name in names]
    for number in range(photos):
        top, left = divmod(number // SCENES, 80)
        path = root / "photos" / f"{number // 1000:03}" / f"{number:06}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        scenes[number % SCENES].crop((left, top, left + 480, top + 360)).save(path, quality=70)
    real = [
        photo.prediction() for photo in annotate_folder(Stores(), root / "train", training.model)
    ]
    for _ in annotate_folder(
        Stores(), root / "photos", Replay(training.model.lexicon, real), workers=1
    ):
        pass


def measure_opening(window, stalls, started):
    session, thumbnails = window.session, window.session.thumbnails
    yield "Window on screen, from process start", time.time() - started, "s", None

    def first_thumbnails():
        files = session.listing.files[:12]
        return files and not any(thumbnails.image(file).isNull() for file in files)

    wait_for(first_thumbnails)
    yield "First 12 thumbnails, from process start", time.time() - started, "s", None
    wait_for(lambda: session.folder.surveyed)
    yield "Every photo's words, from process start", time.time() - started, "s", None
    run_loop(0.2)
    yield stalls.row("opening")


def slowest_click(window):
    from PySide6.QtCore import QPointF, Qt
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    session, workspace = window.session, window.workspace
    canvas, times = workspace.viewer.canvas, []
    for row in range(5):
        session.listing.go_to(row)
        wait_for(lambda: not session.photo.stale)
        workspace.show_photo()
        wait_for(lambda: canvas.overlay is not None and canvas.image.width() > 320)
        run_loop(0.1)
        for shape in canvas.overlay.segments.shapes:
            point = canvas.camera.transform.map(QPointF(*shape.anchors[0])).toPoint()
            start = time.perf_counter()
            QTest.mouseClick(canvas, Qt.MouseButton.LeftButton, pos=point)
            QApplication.processEvents()
            times.append(time.perf_counter() - start)
            assert workspace.inspector.segment.bars.isVisible()
            run_loop(0.02)
    workspace.show_thumbnails()
    return 1000 * max(times)


def measure_use(window, stalls, seconds):
    session, scroll = window.session, scrolling(window.workspace.library.grid)
    run_loop(seconds, scroll)
    yield stalls.row("scrolling, as captions are read")
    yield "Slowest segment click, until painted", slowest_click(window), "ms", 50
    yield stalls.row("opening photos and clicking")
    rest()
    yield stalls.row("reading the rest of the captions")
    library = session.folder.library
    window.commands["refresh"].trigger()
    wait_for(lambda: session.folder.library is not library and session.folder.surveyed)
    rest()
    yield stalls.row("opening again, with captions cached")
    window.commands["update"].trigger()
    wait_for(lambda: session.folder.overview.lexicon.id == session.model.lexicon.id, scroll)
    yield stalls.row("scrolling, until the model's first results")
    run_loop(seconds)
    yield stalls.row("annotating")
    run_loop(seconds, scroll)
    yield stalls.row("scrolling and annotating")
    if not session.batch.busy:
        sys.exit("The run ended before the measurement did: use more photos.")


def measure(options):
    from patchword.gui.launch import show_main_window, start_application

    app = start_application()
    window = show_main_window(options.folder / "photos", options.folder / "model.patchword")
    app.processEvents()
    stalls = Stalls()
    rows = list(measure_opening(window, stalls, options.started))
    if not options.open_only:
        rows += measure_use(window, stalls, options.seconds)
    rows.append(("Peak memory of the window's process", peak_megabytes(), "MB", 800))
    window.close()
    print(json.dumps(rows))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--photos", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=10, help="length of each timed activity")
    parser.add_argument("--open-only", action="store_true", help="time only the opening")
    parser.add_argument("--folder", type=Path, help="keep the photos here, for later runs")
    parser.add_argument("--cpu-time", action="store_true", help=CPU_TIME_HELP)
    parser.add_argument("--started", type=float, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.started:
        return measure(options)
    with tempfile.TemporaryDirectory() as scratch:
        root = ((options.folder or Path(scratch)) / str(options.photos)).resolve()
        if not root.exists():
            os.environ["PATCHWORD_HOME"] = str(root / "home")
            in_own_process(prepare, root, options.photos)
        return not report([run_afresh(root) for _ in range(options.runs)])


if __name__ == "__main__":
    sys.exit(main())
