"""How quickly the window opens a large folder, and how well it keeps answering.

    xvfb-run -a python tests/benchmarks/window.py --photos 20000
    xvfb-run -a python tests/benchmarks/window.py --photos 10000 100000 --open-only

The photos are distinct crops of demo scenes. Every one has a stored prediction, taken in turn from
a real model's predictions for the scenes. The window runs in a fresh process with no thumbnails
cached, and annotates with that real model on all cores. Each figure is the median of several
such processes. Exits 1 if one misses its target.
"""

import argparse
import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path

from measuring import peak_megabytes

from patchword_core.catalog.stores import Stores
from support.made_up import MadeUpDescriber

SCENES = 48
TICK_MS = 4
TARGETS_HOLD_UP_TO = 20_000


@dataclass(frozen=True)
class Glance(MadeUpDescriber):
    key = "glance"
    max_side = 32

    def describe(self, image):
        return {"pixel": image.pixels[0, 0]}


class Replay:
    describer = Glance()

    def __init__(self, lexicon, predictions):
        self.lexicon = replace(lexicon, id="replay")
        self._predictions = itertools.cycle(predictions)

    def predict(self, features):
        return [next(self._predictions) for _ in features]


def prepare(root, photos):
    from PIL import Image

    from patchword_core.demo import write_scenes
    from patchword_core.model.options import TrainOptions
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
    for _ in annotate_folder(Stores(), root / "photos", Replay(training.model.lexicon, real)):
        pass


def run_loop(seconds, each_tick=lambda: None):
    """The longest wait between two ticks of a fast timer, in ms. A true tick ends the loop."""
    from PySide6.QtCore import QEventLoop, QTimer

    loop, timer, ticks = QEventLoop(), QTimer(interval=TICK_MS), [time.perf_counter()]

    def tick():
        ticks.append(time.perf_counter())
        if each_tick() or ticks[-1] - ticks[0] > seconds:
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    timer.stop()
    return 1000 * max(later - earlier for earlier, later in itertools.pairwise(ticks))


def wait_for(condition):
    stall = run_loop(600, condition)
    if not condition():
        sys.exit("The window did not get there in ten minutes.")
    return stall


def measure_opening(window, started):
    session, thumbnails = window.session, window.workspace.thumbnails
    yield "Window on screen, from process start", time.time() - started, "s", None

    def first_thumbnails():
        files = session.listing.files[:12]
        return files and not any(thumbnails.image(file).isNull() for file in files)

    stall = wait_for(first_thumbnails)
    yield "First 12 thumbnails, from process start", time.time() - started, "s", 2
    stall = max(stall, wait_for(lambda: session.folder.surveyed))
    yield "Every photo's words, from process start", time.time() - started, "s", None
    yield "Longest stall while opening", stall, "ms", None


def measure_use(window, seconds):
    from PySide6.QtCore import QPointF, Qt
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    session, workspace = window.session, window.workspace
    bar, turns = workspace.library.grid.verticalScrollBar(), itertools.count()

    def scroll():
        """Fast wheel scrolling, with a drag of the scroll bar now and then."""
        step = bar.maximum() // 7 if next(turns) % 100 == 0 else 40
        bar.setValue((bar.value() + step) % bar.maximum())

    def slowest_click():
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

    yield "Longest stall while scrolling", run_loop(seconds, scroll), "ms", 100
    yield "Slowest segment click, until painted", slowest_click(), "ms", 50
    wait_for(lambda: session.model.path and not session.folder.reading.busy)
    window.commands["annotate"].trigger()
    yield "Longest stall while annotating", run_loop(seconds), "ms", 100
    yield "Longest stall while scrolling and annotating", run_loop(seconds, scroll), "ms", 100
    if not session.batch.busy:
        sys.exit("The run ended before the measurement did: use more photos.")


def measure(options):
    from patchword.gui.launch import show_main_window, start_application

    app = start_application()
    window = show_main_window(options.folder / "photos", options.folder / "model.patchword")
    app.processEvents()
    rows = list(measure_opening(window, options.started))
    if not options.open_only:
        rows += measure_use(window, options.seconds)
    rows.append(("Peak memory of the window's process", peak_megabytes(), "MB", 1000))
    window.close()
    print(json.dumps(rows))


def run_afresh(root):
    """Each run starts from the same catalog, which annotating would change."""
    with tempfile.TemporaryDirectory() as home:
        shutil.copytree(root / "home" / "data", Path(home, "data"))
        again = [sys.executable, *sys.argv, "--folder", str(root), "--started", str(time.time())]
        environment = os.environ | {"PATCHWORD_HOME": home}
        return json.loads(subprocess.check_output(again, env=environment))


def report(photos, runs):
    """Print each measure's median and range, and return the medians and whether all are met."""
    print(f"{photos:,} photos")
    medians, met = {}, True
    for rows in zip(*runs, strict=True):
        (title, _, unit, target), values = rows[0], [row[1] for row in rows]
        median = medians[title] = statistics.median(values)
        middle, low, high = (
            f"{value:.{2 if unit == 's' else 0}f}" for value in (median, min(values), max(values))
        )
        target = target if photos <= TARGETS_HOLD_UP_TO else None
        verdict = f"target {target}: {'met' if median <= target else 'MISSED'}" if target else ""
        met &= not target or median <= target
        print(f"  {title:<48}{middle:>6} {unit:<3}{f'({low} to {high})':<18}{verdict}")
    return medians, met


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--photos", type=int, nargs="+", default=[20_000])
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=10, help="length of each timed activity")
    parser.add_argument("--open-only", action="store_true", help="time only the opening")
    parser.add_argument("--folder", type=Path, help="keep the photos here, for later runs")
    parser.add_argument("--started", type=float, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.started:
        return measure(options)
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        for photos in options.photos:
            root = ((options.folder or Path(scratch)) / str(photos)).resolve()
            if not root.exists():
                os.environ["PATCHWORD_HOME"] = str(root / "home")
                prepare(root, photos)
            results.append(report(photos, [run_afresh(root) for _ in range(options.runs)]))
    (smallest, _), (largest, _) = results[0], results[-1]
    for title in largest if len(results) > 1 else ():
        print(f"{title:<50}{largest[title] / smallest[title]:>6.1f} times")
    return not all(met for _, met in results)


if __name__ == "__main__":
    sys.exit(main())
