"""Lets the window's thread have Python's lock to itself for a moment.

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


def give_way() -> None:
    """For other threads, between two pieces of work."""
    if not _clear.is_set():
        _clear.wait(_LONGEST_WAIT_SECONDS)


class _Imports:
    """A finder that finds nothing. It makes each module of a job's import a piece of work."""

    @staticmethod
    def find_spec(*_: object) -> None:
        if threading.current_thread() is not threading.main_thread():
            give_way()


def make_imports_give_way() -> None:
    if _Imports not in sys.meta_path:
        sys.meta_path.insert(0, _Imports)


@contextmanager
def right_of_way() -> Iterator[None]:
    claim = _claim()
    try:
        yield
    finally:
        _give_up(claim)


def right_of_way_until_painted() -> None:
    """For a change that is painted after its handler has returned, however long that takes."""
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
