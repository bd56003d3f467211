"""Gives the window's thread priority: jobs pause briefly while it needs Python's lock.

A frame takes and drops the lock hundreds of times. Beside a few busy threads, it would wait for
the lock each time.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from PySide6.QtCore import QTimer

_LONGEST_WAIT_SECONDS = 0.1
# A new layout is painted in a second round of events.
_AFTER_PAINTING_MS = 10
_clear = threading.Event()
_clear.set()
_claims: set[object] = set()


def yield_to_ui() -> None:
    """Wait briefly if the window has priority. Jobs call this between pieces of work."""
    if not _clear.is_set():
        _clear.wait(_LONGEST_WAIT_SECONDS)


class _Imports:
    """An import hook that finds nothing, and has a job yield before each module it imports."""

    @staticmethod
    def find_spec(*_: object) -> None:
        if threading.current_thread() is not threading.main_thread():
            yield_to_ui()


def make_imports_yield() -> None:
    if _Imports not in sys.meta_path:
        sys.meta_path.insert(0, _Imports)


@contextmanager
def ui_priority() -> Iterator[None]:
    claim = _claim()
    try:
        yield
    finally:
        _give_up(claim)


def ui_priority_until_painted() -> None:
    """Give the window priority until the current handler's change has been painted."""
    end = partial(_give_up, _claim())
    QTimer.singleShot(0, lambda: QTimer.singleShot(_AFTER_PAINTING_MS, end))


def _claim() -> object:
    _claims.add(claim := object())
    _clear.clear()
    return claim


def _give_up(claim: object) -> None:
    _claims.remove(claim)
    if not _claims:
        _clear.set()
