import gc
import weakref

from PySide6.QtCore import QObject

from patchword.gui.jobs import garbage
from patchword.gui.jobs.job import Job
from support.dialogs import settle


class Thing:
    pass


def test_a_result_is_freed_without_the_collector(qtbot):
    owner, seen = QObject(), []
    gc.disable()
    try:
        Job(owner).run(lambda _: Thing(), lambda result: seen.append(weakref.ref(result)))
        settle(qtbot)
        qtbot.waitUntil(lambda: seen[0]() is None)
    finally:
        gc.enable()


def test_old_garbage_waits_until_no_job_has_run_for_a_while(qtbot, monkeypatch):
    garbage.collect_only_new_garbage()
    owner, old = QObject(), Thing()
    old.itself, alive = old, weakref.ref(old)
    gc.collect(0)
    del old
    work = [[] for _ in range(1_000_000)]
    assert alive() is not None
    del work
    monkeypatch.setattr(garbage, "_REST_MS", 10)
    Job(owner).run(lambda _: None)
    qtbot.waitUntil(lambda: alive() is None)
