import errno
import itertools
import threading
import time

import pytest
from PySide6.QtCore import QObject
from shiboken6 import delete

from patchword.gui.jobs.job import Job, running_jobs, stop_all_jobs
from patchword.gui.jobs.status import Pace
from patchword.gui.widgets.job_slot import JobSlot
from patchword_core.errors import PatchwordError
from patchword_core.progress import BoostingRound, Step
from support.dialogs import settle


def endings(job):
    heard = []
    job.done.connect(lambda result: heard.append(("done", result)))
    job.failed.connect(lambda message: heard.append(("failed", message)))
    job.cancelled.connect(lambda: heard.append("cancelled"))
    job.ended.connect(lambda: heard.append("ended"))
    return heard


def endless(progress):
    progress.stage("Counting")
    for number in itertools.count():
        progress.advance()
        time.sleep(0.001)
        yield number


def test_work_runs_elsewhere_and_its_result_arrives_on_the_windows_thread(qtbot):
    job, threads = Job(lambda progress: threading.current_thread()), []
    job.done.connect(lambda worker: threads.extend([worker, threading.current_thread()]))
    job.start()
    settle(qtbot)
    assert [thread is threading.main_thread() for thread in threads] == [False, True]


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (PatchwordError("Choose with --word-column."), "“Word columns” in Caption options"),
        (OSError(errno.ENOSPC, "No space left on device"), "No space left on device"),
        (MemoryError(), "out of memory"),
        (KeyError("x"), "unexpected error"),
    ],
)
def test_a_failure_ends_the_job_once_with_a_message(qtbot, error, said):
    def work(progress):
        raise error

    job = Job(work)
    heard = endings(job)
    job.start()
    settle(qtbot)
    (ending, message), last = heard
    assert (ending, last) == ("failed", "ended")
    assert said in message


def test_steps_are_thinned_out_but_no_item_note_or_round_is_lost(qtbot):
    def work(progress):
        progress.stage("Counting", 20_000)
        progress.note("Half a league")
        progress.report(BoostingRound(1, 1, 0.5, 0.1))
        for number in range(20_000):
            progress.advance()
            yield number

    job, statuses, items, others = Job.streaming(work), [], [], []
    job.progressed.connect(statuses.append)
    job.produced.connect(lambda batch: items.extend(batch))
    job.noted.connect(others.append)
    job.boosted.connect(others.append)
    job.start()
    settle(qtbot)
    assert items == list(range(20_000))
    assert others == ["Half a league", BoostingRound(1, 1, 0.5, 0.1)]
    assert len(statuses) < 1000
    assert statuses[-1].text == "Counting · 20,000 of 20,000"


def test_pause_holds_the_work_and_a_paused_job_can_be_cancelled(qtbot):
    job, items = Job.streaming(endless), []
    heard = endings(job)
    job.produced.connect(lambda batch: items.extend(batch))
    job.pause()
    job.start()
    qtbot.wait(250)
    assert not items
    job.resume()
    qtbot.waitUntil(lambda: bool(items))
    job.pause()
    job.cancel()
    settle(qtbot)
    assert heard == ["cancelled", "ended"]


def test_closing_stops_every_job_and_each_ends_once(qtbot):
    before = threading.active_count()
    heard = [endings(Job.streaming(endless).start()) for _ in range(3)]
    assert stop_all_jobs()
    qtbot.wait(20)
    assert heard == [["cancelled", "ended"]] * 3
    assert not running_jobs()
    assert threading.active_count() <= before


def test_a_replaced_job_and_one_whose_owner_is_gone_say_nothing(qtbot):
    owner = QObject()
    slot = JobSlot(owner)
    heard = [endings(slot.run(Job(lambda progress: 1))), endings(slot.run(Job.streaming(endless)))]
    delete(owner)
    settle(qtbot)
    assert heard == [[], []]


def test_time_left_follows_the_recent_pace_not_the_cached_start():
    pace = Pace()
    assert pace.status(Step("Annotating", 0, 9310, "photos"), 0).seconds_left is None
    for second in range(1, 60):
        status = pace.status(Step("Annotating", 5000 + 5 * second, 9310, "photos"), second)
    assert status.text == "Annotating · 5,295 of 9,310 · 13 min left"
    download = pace.status(Step("Downloading", 12 * 10**6, 88 * 10**6, "bytes"), 61)
    assert download.text == "Downloading · 12 MB of 88 MB"
