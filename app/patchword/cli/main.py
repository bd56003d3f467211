"""The entry point. It imports next to nothing, so that even an early Ctrl+C is quiet."""

import multiprocessing
import signal
import sys
import threading
from collections.abc import Sequence
from typing import NoReturn

INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> NoReturn:
    try:
        multiprocessing.freeze_support()
        _unwind_when_terminated()
        from patchword.cli.dispatch import run

        run(list(sys.argv[1:] if argv is None else argv))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


def _unwind_when_terminated() -> None:
    """By default these signals end Python on the spot, and its temporary files stay."""
    if threading.current_thread() is not threading.main_thread():
        return
    for name in ("SIGTERM", "SIGHUP"):
        # Windows has no SIGHUP, and under `nohup` it is ignored and must stay so.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda received, _: sys.exit(128 + received))
