"""Keeps Python's garbage collector from holding the window up.

A collection holds Python's lock throughout, and one that looks at all of a large folder's objects
takes a third of a second. So only new objects are collected as work goes on, and the rest at rest.
"""

import gc
from functools import cache

from PySide6.QtCore import QCoreApplication, QTimer

_NEW_OBJECTS = 5000
_NEVER = 2**30
_REST_MS = 60_000


def collect_only_new_garbage() -> None:
    gc.set_threshold(_NEW_OBJECTS, _NEVER, _NEVER)


def note_work(*, under_way: bool) -> None:
    """Note whether a job is running. After a minute with none, all garbage is collected."""
    if under_way:
        _timer().stop()
    else:
        _timer().start(_REST_MS)


@cache
def _timer() -> QTimer:
    timer = QTimer(QCoreApplication.instance(), singleShot=True)
    timer.timeout.connect(lambda: gc.collect())
    return timer
