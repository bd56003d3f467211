import errno
import threading
import time

import pytest
from PySide6.QtCore import QObject
from shiboken6 import delete

from patchword.gui.jobs.job import Job, Pace, running_jobs, stop_all_jobs
from patchword_core.errors import PatchwordError
from patchword_core.progress import BoostingRound, Step
from patchword_core.remedies import Remedy
from support.dialogs import settle


@pytest.fixture
def owner(qapp):
    return QObject()


def endings(job):
    heard = []
    job.failed.connect(lambda message: heard.append(("failed", message)))
    job.cancelled.connect(lambda: heard.append("cancelled"))
    job.ended.connect(lambda: heard.append("ended"))
    return heard


def endless(progress):
    progress.stage("Counting")
    while True:
        progress.advance()
        time.sleep(0.001)


def test_work_runs_elsewhere_and_its_result_arrives_on_the_windows_thread(qtbot, owner):
    threads = []
    Job(owner).run(
        lambda _: threading.current_thread(),
        lambda other: threads.extend([other, threading.current_thread()]),
    )
    settle(qtbot)
    assert [thread is threading.main_thread() for thread in threads] == [False, True]


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (PatchwordError("Use ", Remedy.WORD_COLUMN), "“Word columns” in Caption options"),
        (OSError(errno.ENOSPC, "No space left on device"), "No space left on device"),
        (MemoryError(), "out of memory"),
        (KeyError("x"), "unexpected error"),
    ],
)
def test_a_failure_ends_the_job_once_with_a_message(qtbot, owner, error, said):
    def work(progress):
        raise error

    job = Job(owner)
    heard = endings(job)
    job.run(work)
    settle(qtbot)
    (ending, message), last = heard
    assert (ending, last) == ("failed", "ended")
    assert said in message


def test_steps_are_thinned_out_but_no_note_or_round_is_lost(qtbot, owner):
    def work(progress):
        progress.stage("Counting", 20_000)
        progress.note("Half a league")
        progress.report(BoostingRound(1, 1, 0.5, 0.1))
        for _ in range(20_000):
            progress.advance()

    job, texts, others = Job(owner), [], []
    job.changed.connect(lambda: texts.append(job.status.text))
    job.noted.connect(others.append)
    job.boosted.connect(others.append)
    job.run(work)
    settle(qtbot)
    assert others == ["Half a league", BoostingRound(1, 1, 0.5, 0.1)]
    assert len(texts) < 1000
    assert "Counting · 20,000 of 20,000" in texts


def test_pause_holds_the_work_and_a_paused_job_can_be_cancelled(qtbot, owner):
    job, steps = Job(owner), []
    heard = endings(job)

    def work(progress):
        while True:
            progress.checkpoint()
            steps.append(time.sleep(0.001))

    job.run(work)
    job.toggle_pause()
    before = len(steps)
    qtbot.wait(150)
    assert len(steps) <= before + 1
    job.toggle_pause()
    qtbot.waitUntil(lambda: len(steps) > before + 1)
    job.toggle_pause()
    job.cancel()
    settle(qtbot)
    assert heard == ["cancelled", "ended"]


@pytest.mark.parametrize(
    ("way", "kept"), [("run", [3]), ("run_next", [0, 3]), ("add", [0, 1, 2, 3])]
)
def test_which_of_several_requests_are_answered(qtbot, owner, way, kept):
    job, results = Job(owner), []
    for number in range(4):
        getattr(job, way)(lambda _, number=number: number, results.append)
    settle(qtbot)
    assert results == kept


def test_closing_stops_all_work_but_finishes_every_save(owner):
    job, saved = Job(owner), []
    job.run(endless)
    for number in range(3):
        job.save(lambda _, number=number: saved.append(number))
    assert stop_all_jobs()
    assert (saved, running_jobs()) == ([0, 1, 2], [])


def test_a_job_whose_owner_is_gone_stops_and_says_nothing(qtbot, owner):
    job, saved = Job(owner), []
    heard = endings(job)
    job.run(endless)
    job.save(lambda _: saved.append(True), heard.append)
    delete(owner)
    settle(qtbot)
    assert (heard, saved) == ([], [True])


def test_time_left_follows_the_recent_pace_not_the_cached_start():
    pace = Pace()
    assert pace.status(Step("Annotating", 0, 9310, "photos"), 0).seconds_left is None
    for second in range(1, 60):
        status = pace.status(Step("Annotating", 5000 + 5 * second, 9310, "photos"), second)
    assert status.text == "Annotating · 5,295 of 9,310 · 13 min left"
    download = pace.status(Step("Downloading", 12 * 10**6, 88 * 10**6, "bytes"), 61)
    assert download.text == "Downloading · 12 MB of 88 MB"
