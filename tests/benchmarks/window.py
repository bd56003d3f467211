"""How quickly the window opens a large folder, and how well it keeps answering.

    xvfb-run -a python tests/benchmarks/window.py --photos 20000
    xvfb-run -a python tests/benchmarks/window.py --photos 100000 --open-only

The photos are distinct crops of demo scenes. Every one has a stored prediction, taken in turn from
a real model's predictions for the scenes. The window runs in a fresh process with no thumbnails
cached, and annotates with that real model on all cores. Exits 1 if a target is missed.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path

SCENES = 48
TICK_MS = 4


@dataclass(frozen=True)
class Glance:
    key = "glance"
    max_side = 32

    def prepare(self, progress):
        pass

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

    from patchword_core.workflows.annotate import annotate_folder
    from patchword_core.workflows.demo_scenes import write_scenes
    from patchword_core.workflows.options import TrainOptions
    from patchword_core.workflows.train import save_training, train_model

    names = write_scenes(root / "train", range(SCENES), captions=True, size=(560, 420))
    training = train_model([root / "train"], TrainOptions(features="classic"))
    save_training(training, root / "model.patchword")
    scenes = [Image.open(root / "train" / name).convert("RGB") for name in names]
    for number in range(photos):
        top, left = divmod(number // SCENES, 80)
        path = root / "photos" / f"{number // 1000:03}" / f"{number:06}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        scenes[number % SCENES].crop((left, top, left + 480, top + 360)).save(path, quality=70)
    real = [photo.prediction() for photo in annotate_folder(root / "train", training.model)]
    for _ in annotate_folder(root / "photos", Replay(training.model.lexicon, real)):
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
            workspace.show_photo()
            wait_for(lambda: canvas.overlay is not None and canvas.image.width() > 320)
            run_loop(0.1)
            for shape in canvas.overlay.regions.shapes:
                point = canvas.camera.transform.map(QPointF(*shape.anchors[0])).toPoint()
                start = time.perf_counter()
                QTest.mouseClick(canvas, Qt.MouseButton.LeftButton, pos=point)
                QApplication.processEvents()
                times.append(time.perf_counter() - start)
                assert workspace.inspector.region.bars.isVisible()
                run_loop(0.02)
        workspace.show_thumbnails()
        return 1000 * max(times)

    yield "Longest stall while scrolling", run_loop(seconds, scroll), "ms", 100
    yield "Slowest segment click, until painted", slowest_click(), "ms", 50
    wait_for(lambda: session.model.model and not session.folder.reading.busy)
    window.commands["annotate"].trigger()
    yield "Longest stall while annotating", run_loop(seconds), "ms", 100
    yield "Longest stall while scrolling and annotating", run_loop(seconds, scroll), "ms", 100
    if session.batch.job is None:
        sys.exit("The run ended before the measurement did: use more photos.")


def peak_megabytes():
    import psutil

    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset / 1e6
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def measure(options):
    from patchword.gui.launch import show_main_window, start_application

    app = start_application()
    window = show_main_window(options.folder / "photos", options.folder / "model.patchword")
    app.processEvents()
    rows = list(measure_opening(window, options.started))
    if not options.open_only:
        rows += measure_use(window, options.seconds)
    rows.append(("Peak memory of the window's process", peak_megabytes(), "MB", 1000))
    print(f"{len(window.session.listing.files):,} photos, on Qt's {app.platformName()} platform")
    window.close()
    for title, value, unit, target in rows:
        verdict = f"target {target}: {'met' if value <= target else 'MISSED'}" if target else ""
        print(f"{title:<48}{value:>8.{2 if unit == 's' else 0}f} {unit:<3} {verdict}")
    return any(target and value > target for _, value, _, target in rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--photos", type=int, default=20_000)
    parser.add_argument("--seconds", type=float, default=10, help="length of each timed activity")
    parser.add_argument("--open-only", action="store_true", help="time only the opening")
    parser.add_argument("--folder", type=Path, help="keep the photos here, for later runs")
    parser.add_argument("--started", type=float, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.started:
        return measure(options)
    with tempfile.TemporaryDirectory() as scratch:
        root = (options.folder or Path(scratch)).resolve()
        os.environ["PATCHWORD_HOME"] = str(root / "home")
        if not (root / "photos").exists():
            prepare(root, options.photos)
        from patchword_core.workflows.cache import clear_cache

        clear_cache()
        again = [*sys.argv, "--folder", str(root), "--started", str(time.time())]
        return subprocess.run([sys.executable, *again], check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
