import multiprocessing
import os
import shutil
import subprocess
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from patchword.gui.jobs.job import running_jobs
from patchword_core.extraction.stages import Stages
from patchword_core.library import Library
from patchword_core.store.stores import Stores
from support.cli import PATCHWORD
from support.window import PATIENCE_MS


class Gate:
    def __init__(self):
        self.reached, self.opened = threading.Event(), threading.Event()

    def wait(self):
        self.reached.set()
        self.opened.wait(PATIENCE_MS / 1000)


@pytest.fixture
def gates(user, monkeypatch):
    """A run waits at its first photo, and again once its first results are stored."""
    at_photo = {1: Gate(), 20: Gate()}
    threads, describe = [], Stages.__call__

    def gated(stages, image, *patches):
        threads.append(threading.current_thread())
        # The open photo is described on another thread, which must pass.
        if threads[-1] is threads[0] and (gate := at_photo.get(threads.count(threads[0]))):
            gate.wait()
        return describe(stages, image, *patches)

    monkeypatch.setattr(Stages, "__call__", gated)
    yield at_photo.values()
    for gate in at_photo.values():
        gate.opened.set()


@pytest.fixture
def annotating(user, trained):
    """A run under way on photos whose features are not in the cache."""

    def start(workers=1):
        Stores().settings.remember_workers(workers)
        user.drop(trained.training_folder)
        user.drop(trained.model_path)
        user.press("Ctrl+R")
        return user

    return start


def annotated(user):
    return user.session.folder.overview.summary.annotated


def test_a_run_pauses_serves_the_open_photo_shows_results_and_stops(annotating, gates):
    start, midway = gates
    user = annotating()
    status = user.window.status
    user.wait(start.reached.is_set)
    user.click(status.pause)
    start.opened.set()
    assert (status.pause.text(), annotated(user) < 32) == ("Resume", True)
    user.press("End", "Return")
    assert user.session.batch.paused
    assert user.canvas.overlay is not None, "the last photo did not wait for its turn"

    before = annotated(user)
    user.click(status.pause)
    user.wait(midway.reached.is_set)
    user.wait(lambda: annotated(user) > before)
    assert user.session.batch.busy, "results appear before the end"
    user.click(status.stop)
    midway.opened.set()
    user.finish_batch()
    assert before < annotated(user) < 48
    assert status.message.text().startswith("Stopped")
    assert user.window.commands["update"].isEnabled()


def test_closing_during_a_run_stops_its_workers_and_loses_no_decision(annotating, trained):
    others = set(multiprocessing.active_children())
    user = annotating(workers=2)
    user.wait(lambda: set(multiprocessing.active_children()) - others)
    user.press("Ctrl+A", "T")
    user.type("last minute")
    QTest.keyClick(user.inspector.field, Qt.Key.Key_Return)
    assert user.session.batch.busy
    assert user.window.close()
    assert (running_jobs(), set(multiprocessing.active_children()) - others) == ([], set())
    assert len(Library(Stores(), trained.training_folder).search("last minute").files) == 48


def test_a_dead_worker_is_reported_and_the_window_lives_on(annotating):
    others = set(multiprocessing.active_children())
    user = annotating(workers=2)
    user.wait(lambda: len(set(multiprocessing.active_children()) - others) == 2)
    worker, _ = set(multiprocessing.active_children()) - others
    worker.terminate()
    user.finish_batch()
    assert "worker process stopped" in user.dismiss()
    assert user.window.commands["update"].isEnabled()


@pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)
def test_the_command_opens_a_real_window_that_takes_real_keys(reviewer, scenes, qtbot):
    file = reviewer.session.listing.current
    reviewer.window.close()
    xvfb = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp"]
    with subprocess.Popen(xvfb, stdout=subprocess.PIPE, text=True) as server:
        display = {"DISPLAY": f":{server.stdout.readline().strip()}", "QT_QPA_PLATFORM": "xcb"}
        environment = os.environ | display
        start = [*PATCHWORD, scenes]
        window = subprocess.Popen(start, env=environment, stderr=subprocess.PIPE, text=True)

        def xdotool(*arguments):
            subprocess.run(["xdotool", *arguments], env=environment, check=True, timeout=60)

        def keys_reject_a_word():
            # Keys are lost until the window is ready, so each try starts again from the grid.
            xdotool("key", "--delay", "150", "Escape", "Home", "Return", "Delete")
            return bool(Library(Stores(), scenes).photo(file).rejected)

        try:
            xdotool(
                "search", "--sync", "--onlyvisible", "--name", "^scenes", "windowfocus", "--sync"
            )
            qtbot.waitUntil(keys_reject_a_word, timeout=PATIENCE_MS)
            xdotool("keydown", "ctrl", "keydown", "q")
            assert "Traceback" not in window.communicate(timeout=30)[1]
            assert window.returncode == 0
        finally:
            window.kill()
            server.terminate()
