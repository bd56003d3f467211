"""Driving the real window, and timing how long it goes without answering."""

import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TICK_MS = 4
STALL_TARGET_MS = 100
CPU_TIME_HELP = "for a busy machine: count no more time than the process has had on all its threads"


def now():
    return time.perf_counter(), time.process_time()


def since(start):
    wall, cpu = (end - begin for begin, end in zip(start, now(), strict=True))
    return min(wall, cpu) if "--cpu-time" in sys.argv else wall


class Stalls:
    """A fast timer that never stops, so that no stall falls between two measurements."""

    def __init__(self):
        from PySide6.QtCore import QTimer

        self._last, self._longest = now(), 0.0
        self._timer = QTimer(interval=TICK_MS)
        self._timer.timeout.connect(self.tick)
        self._timer.start()

    def tick(self):
        self._longest, self._last = max(self._longest, since(self._last)), now()

    def row(self, doing):
        """The longest wait between two ticks since the last row."""
        self.tick()
        longest, self._longest = self._longest, 0.0
        return f"Longest stall: {doing}", 1000 * longest, "ms", STALL_TARGET_MS


def run_loop(seconds, each_tick=lambda: None):
    """A true tick ends the loop early."""
    from PySide6.QtCore import QEventLoop, QTimer

    loop, timer, end = QEventLoop(), QTimer(interval=TICK_MS), time.perf_counter() + seconds

    def tick():
        if each_tick() or time.perf_counter() > end:
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    timer.stop()


def wait_for(condition, meanwhile=lambda: None):
    run_loop(900, lambda: meanwhile() or condition())
    if not condition():
        sys.exit("The window did not get there in a quarter of an hour.")


def rest():
    """Until no job is left, and what the last one brought is painted."""
    from patchword.gui.jobs.job import running_jobs

    wait_for(lambda: not running_jobs())
    run_loop(0.05)
    wait_for(lambda: not running_jobs())


def scrolling(grid):
    """A tick of fast wheel scrolling, with a drag of the scroll bar now and then."""
    bar, turns = grid.verticalScrollBar(), itertools.count()

    def scroll():
        step = bar.maximum() // 7 if next(turns) % 100 == 0 else 40
        bar.setValue((bar.value() + step) % max(bar.maximum(), 1))

    return scroll


def run_afresh(root):
    """This script's rows from a new process, which has a copy of the catalog and no cache."""
    with tempfile.TemporaryDirectory() as home:
        shutil.copytree(root / "home" / "data", Path(home, "data"))
        again = [sys.executable, *sys.argv, "--folder", str(root), "--started", str(time.time())]
        environment = os.environ | {"PATCHWORD_HOME": home}
        return json.loads(subprocess.check_output(again, env=environment))


def report(runs):
    """Print each row's median and range. False if a median misses its target."""
    met = True
    for rows in zip(*runs, strict=True):
        (title, _, unit, target), values = rows[0], [row[1] for row in rows]
        median = statistics.median(values)
        middle, low, high = (
            f"{value:.{2 if unit == 's' else 0}f}" for value in (median, min(values), max(values))
        )
        verdict = f"target {target}: {'met' if median <= target else 'MISSED'}" if target else ""
        met &= not target or median <= target
        print(f"{title:<60}{middle:>6} {unit:<3}{f'({low} to {high})':<18}{verdict}")
    return met
