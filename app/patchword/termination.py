"""Ending in good order when the system asks for it."""

import signal
import threading
from collections.abc import Callable


def on_termination(handler: Callable[[int, object], object]) -> None:
    """Call `handler` on SIGTERM and SIGHUP, which would end Python with no cleaning up."""
    if threading.current_thread() is not threading.main_thread():
        return
    for name in ("SIGTERM", "SIGHUP"):
        # Windows has no SIGHUP, and under `nohup` it is ignored and must stay so.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, handler)
